package main

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
	"github.com/reframe/reframe/internal/testenv"
)

func TestLinksAndTimeZoneReachAPlugin(t *testing.T) {
	python, tool := testenv.Need(t, "python3", "python"), testenv.Build(t, "./cmd/reframe")
	here, err := os.Getwd()
	require.NoError(t, err)
	t.Setenv("PYTHONPATH", filepath.Join(here, "internal", "scaffold"))
	t.Setenv("TZ", "Asia/Tokyo")
	const zone = "--set=TimeZone=America/New_York"

	f := excelize.NewFile()
	day := time.Date(2031, 3, 4, 0, 0, 0, 0, time.UTC)
	for i, row := range [][]any{
		{"Id", "SCAN", "At", "Day", "Wait"}, {"A", "Open", day.Add(9 * time.Hour), day, "At"}, {"B", "Lost", day, day, "Day"},
	} {
		require.NoError(t, f.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row))
	}
	require.NoError(t, f.SetCellHyperLink("Sheet1", "B2", "https://erp.test/a", "External"))

	for name, source := range map[string][]string{"sheet": {"--input", "in.xlsx", "--key", "Id"}, "queue": {"--queue", "q"}} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, location string) {
				dir := t.TempDir()
				require.NoError(t, f.SaveAs(filepath.Join(dir, "in.xlsx")))
				at := "--store=" + location
				if name == "queue" {
					succeedIn(t, dir, tool, "queue", "create", "q", at)
					succeedIn(t, dir, tool, "queue", "add", "q", at, zone, "--input", "in.xlsx", "--deadline-column", "At")
				}
				argv := append([]string{tool, "run", at, zone, "--json"}, source...)
				out, _ := commandIn(dir, append(argv, "--", python, filepath.Join(here, "testdata", "cells_bot.py"))...).Output()
				assert.Equal(t, 2, jobCounts(t, string(out))["postponed"])
				seen := textOf(t, dir, "seen.txt")
				assert.Contains(t, seen, "Open https://erp.test/a 2031-03-04T09:00:00-05:00\n")
				assert.Contains(t, seen, "Lost - 2031-03-04T00:00:00-05:00\n")

				var until []string
				for it, err := range query.Items(t.Context(), storetest.Open(t, location), query.InQueue(1)) {
					require.NoError(t, err)
					until = append(until, it.NotBefore.UTC().Format(time.DateTime))
					assert.True(t, name == "sheet" || it.Deadline.Equal(it.NotBefore), it.Deadline)
				}
				assert.Equal(t, []string{"2031-03-04 14:00:00", "2031-03-04 05:00:00"}, until)
			})
		})
	}
}
