//go:build unix

package libreoffice

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStuckConversionIsKilledWithItsChildren(t *testing.T) {
	bin, temporary := t.TempDir(), t.TempDir()
	pipe := filepath.Join(bin, "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	script := "#!/bin/sh\nsleep 600 >'" + pipe + "' &\nwait\n"
	require.NoError(t, os.WriteFile(filepath.Join(bin, "soffice"), []byte(script), 0o700))
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	t.Setenv("TMPDIR", temporary)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error)
	go func() {
		_, err := ToXLSX(ctx, XLS, nil, 1)
		result <- err
	}()
	child, err := os.Open(pipe) // returns once the child runs
	require.NoError(t, err)
	defer child.Close()
	cancel()
	assert.ErrorIs(t, <-result, context.Canceled)
	_, err = io.ReadAll(child) // returns once the child is dead
	assert.NoError(t, err)
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}
