package jobs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/table"
)

// book writes in.xlsx with these rows, after edit has had its way.
func (o *office) book(rows [][]any, options excelize.Options, edit func(*excelize.File)) {
	f := excelize.NewFile()
	for i, row := range rows {
		cell, err := excelize.CoordinatesToCellName(1, i+1)
		require.NoError(o.t, err)
		require.NoError(o.t, f.SetSheetRow("Sheet1", cell, &row))
	}
	edit(f)
	require.NoError(o.t, f.SaveAs(o.path("in.xlsx"), options))
}

func TestLayouts(t *testing.T) {
	inOffice(t, "rows that are passed over", func(t *testing.T, o *office) {
		o.sheet("in.xlsx", "A=10", "B=20", "=30", "C=5", "Total=35")
		flags := []string{"--input", "in.xlsx", "--key", "ID", "--set", "TotalsRows=skip"}
		assert.Contains(t, o.command(append([]string{"check"}, flags...)...).out, "3 rows, and 2 passed over")
		assert.Regexp(t, `Passed over: 2 rows.*\n +2  it looks like a totals row`, o.command(append([]string{"run"}, flags...)...).out)
		again := o.expect(0, o.run("--set", "TotalsRows=skip"))
		assert.Equal(t, runner.Counts{Success: 3}, again.Counts)
		assert.Contains(t, again.out, `"passed_over":2`)

		require.NoError(t, os.Remove(o.path("in.xlsx")))
		o.expect(0, o.command("report", "--output", "later.xlsx", "--html", "later.html"))
		listed, err := table.Read(o.path("later.xlsx"), table.EveryRow("Passed over"))
		require.NoError(t, err)
		require.Len(t, listed.Rows, 2)
		assert.JSONEq(t, `{"Row":6,"Reason":"it looks like a totals row, and TotalsRows is skip","It holds":"\"Total\", \"35\""}`,
			listed.Data(1).Encode())
		assert.Contains(t, string(mustRead(t, o.path("later.html"))), "Passed over: 2")
		o.expect(0, o.command("report", "--output", "later.csv"))
		assert.Contains(t, string(mustRead(t, o.path("later.csv"))), `,,Passed over,0,,"Row 4: it looks like a totals row`)
		assert.Equal(t, []string{"A", "B", "C"}, o.column("later.csv", "ID"), "they do not come back as work")
	})
	inOffice(t, "two tables with the same keys", func(t *testing.T, o *office) {
		o.book([][]any{{"ID", "Amount"}, {"A", 1}, {}, {"ID", "Amount"}, {"B", 2}, {"C", 3}}, excelize.Options{}, func(f *excelize.File) {
			require.NoError(t, f.AddTable("Sheet1", &excelize.Table{Name: "First", Range: "A1:B2"}))
			require.NoError(t, f.SetDefinedName(&excelize.DefinedName{Name: "Second", RefersTo: "Sheet1!$A$4:$B$6"}))
		})
		assert.Contains(t, o.expect(2, o.run()).errors, "InputTable")
		for range 2 {
			assert.Equal(t, runner.Counts{Success: 1}, o.expect(0, o.run("--set", "InputTable=First", "--write-back")).Counts)
			assert.Equal(t, runner.Counts{Success: 2}, o.expect(0, o.run("--set", "InputTable=Second", "--write-back")).Counts)
		}
		assert.Equal(t, map[string]int{"A": 1, "B": 1, "C": 1}, o.payments())
		for _, name := range []string{"First", "Second"} {
			read, err := table.Read(o.path("in.xlsx"), table.Options{Table: name})
			require.NoError(t, err)
			assert.Equal(t, "Successful", read.Rows[0].At(2).Text)
			assert.FileExists(t, o.path("in."+name+".results.xlsx"))
		}
	})
	inOffice(t, "a password", func(t *testing.T, o *office) {
		const password = "open-sesame-7"
		o.book([][]any{{"ID", "Amount"}, {"A", 1}}, excelize.Options{Password: password}, func(*excelize.File) {})
		assert.Contains(t, o.expect(2, o.run()).errors, "InputPassword")
		first := o.expect(0, o.run("--set", "InputPassword="+password, "--html", "report.html"))
		assert.Contains(t, o.command("report", "--write-back").errors, "InputPassword")
		o.expect(0, o.command("report", "--write-back", "--set", "InputPassword="+password))

		assert.True(t, table.NeedsPassword(o.path("in.xlsx")))
		read, err := table.Read(o.path("in.xlsx"), table.Options{Password: password})
		require.NoError(t, err)
		assert.Equal(t, "Successful", read.Rows[0].At(2).Text)
		assert.NotContains(t, first.out+first.errors, password)
		require.NoError(t, filepath.WalkDir(o.dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				assert.False(t, strings.Contains(string(mustRead(t, path)), password), path)
			}
			return err
		}))
	})
}
