package batch_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/table"
)

func readLines(t *testing.T, hiddenRows ...int) *batch.Sheet {
	f := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"No", "Vendor", "Amount"}, "A2": {"A", "Acme", 10}, "A3": {"B", "Brix", 7},
		"A4": {"A", "Apex", "five"}, "A5": {"B", "Brix", 1},
	} {
		require.NoError(t, f.SetSheetRow("Sheet1", cell, &row))
	}
	for _, row := range hiddenRows {
		require.NoError(t, f.SetRowVisible("Sheet1", row, false))
	}
	path := filepath.Join(t.TempDir(), "in.xlsx")
	require.NoError(t, f.SaveAs(path))
	s, err := batch.ReadSheet(path, table.Options{GroupRows: true, HiddenRows: "skip"}, "No")
	require.NoError(t, err)
	s.Identify(nil, nil)
	return s
}

func TestCheckListsTheBadCellsOfLines(t *testing.T) {
	type invoice struct {
		No, Vendor string
		Lines      []struct{ Amount int } `col:",lines"`
	}
	s := readLines(t)
	fatal, cells := s.Check(invoice{})
	require.NoError(t, fatal)
	require.Len(t, cells, 2)
	assert.Contains(t, cells[0].Error(), "cell C4 (Amount)")
	assert.Contains(t, cells[1].Error(), "cell B4 (Vendor): the lines of this item differ")

	fatal, _ = s.Check(struct {
		Lines []struct{ Price int } `col:",lines"`
	}{})
	assert.ErrorContains(t, fatal, `no column "Price"`)
}

func TestAFilterMayHideAnItemButNotSomeOfItsLines(t *testing.T) {
	assert.NoError(t, readLines(t, 3, 5).CheckLines())
	assert.ErrorContains(t, readLines(t, 5).CheckLines(), "hidden and others are not: row 5 (B)")
}
