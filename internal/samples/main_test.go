package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/table"
)

const stale = "run `go run ./internal/samples`"

func TestTheDiagramIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/machine.md")
	require.NoError(t, err)
	want, err := withDiagram(page)
	require.NoError(t, err)
	require.Equal(t, string(want), string(page), stale)
}

// Cells are compared and not bytes, since compression differs between releases of Go.
func TestTheWorkbooksAreCurrent(t *testing.T) {
	fresh := t.TempDir()
	require.NoError(t, writeWorkbooks(fresh))
	for _, name := range []string{"Config.xlsx", "testdata/invoices.xlsx", "examples/payables/Config.xlsx"} {
		require.Equal(t, cells(t, filepath.Join(fresh, name)), cells(t, filepath.Join("../..", name)), stale)
	}
}

func cells(t *testing.T, path string) map[string][]table.Row {
	book, err := table.Open(path)
	require.NoError(t, err)
	sheets := map[string][]table.Row{}
	for _, name := range book.Sheets() {
		read, err := book.Table(table.Options{Sheet: name, TotalsRows: "include"})
		require.NoError(t, err)
		sheets[name] = read.Rows
	}
	return sheets
}
