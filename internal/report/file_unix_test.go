//go:build unix

package report

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestWriteBackKeepsOwnerAndPermissions(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.csv")
	require.NoError(t, os.WriteFile(path, []byte("Id,Net\nA,5\n"), 0o600))
	require.NoError(t, os.Chmod(path, 0o664))
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(path, 1234, 5678))
	}
	hasAttribute := unix.Setxattr(path, "user.label", []byte("finance"), 0) == nil // not on every file system
	before := must(os.Stat(path)).Sys().(*syscall.Stat_t)

	require.NoError(t, writeBack(path, outcomes...))
	after := must(os.Stat(path)).Sys().(*syscall.Stat_t)
	assert.Equal(t, []any{before.Uid, before.Gid, before.Mode}, []any{after.Uid, after.Gid, after.Mode})
	if hasAttribute {
		label := make([]byte, 20)
		assert.Equal(t, "finance", string(label[:must(unix.Getxattr(path, "user.label", label))]))
	}
}
