package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

func TestDispatcherAndPerformer(t *testing.T) {
	dir := t.TempDir()
	orders, err := filepath.Abs("../dispatcher/orders.json")
	require.NoError(t, err)
	t.Setenv("REFRAME_STORE", "")
	run := func(program string, args ...string) string {
		cmd := exec.Command(testenv.Build(t, "./examples/"+program), args...)
		cmd.Dir = dir
		out, err := cmd.Output()
		require.NoError(t, err, "%s", out)
		return string(out)
	}

	assert.Equal(t, "Added 4 of 4 orders.\n", run("dispatcher", orders))
	assert.Contains(t, run("performer", "--json"), `"success":3,"business":1`)
	assert.Equal(t, "Added 0 of 4 orders.\n", run("dispatcher", orders))
	assert.Contains(t, run("performer", "--json"), `"success":0,"business":0`)

	var confirmed []string
	for line := range strings.Lines(run("performer", "items", "list", "--queue", "confirmations", "--json")) {
		var item struct{ Data struct{ To string } }
		require.NoError(t, json.Unmarshal([]byte(line), &item))
		confirmed = append(confirmed, item.Data.To)
	}
	assert.Equal(t, []string{"depot@cedar.example", "buying@alder.example", "office@birch.example"}, confirmed, "the express order goes first")
	booked, err := os.ReadDir(filepath.Join(dir, bookings))
	require.NoError(t, err)
	assert.Len(t, booked, 3)
}
