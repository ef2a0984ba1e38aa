package retry

import (
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func readBook(t *testing.T, sheets map[string][][]any) (Rules, error) {
	t.Helper()
	f := excelize.NewFile()
	for name, rows := range sheets {
		_, err := f.NewSheet(name)
		require.NoError(t, err)
		for i, row := range rows {
			require.NoError(t, f.SetSheetRow(name, "A"+strconv.Itoa(i+1), &row))
		}
	}
	path := filepath.Join(t.TempDir(), "Config.xlsx")
	require.NoError(t, f.SaveAs(path))
	return ReadSheets(path)
}

func TestReadSheets(t *testing.T) {
	r, err := readBook(t, map[string][][]any{
		"errors":      {{"Error code", "Type", "Pattern", "Owner"}, {503, "network", "unavailable", "Ops"}},
		"Retry Rules": {{"Our rules"}, {}, {"Policy", "code", "Active", "Allow edit", "Notes"}, {"slow", 503, nil, "yes"}, {"slow", "X", "no"}, {nil, nil, false, nil, "a note"}},
		"RetryPolicies": {
			{"Name", "Retry after", "Multiplier", "Max delay", "Max retries", "Active days", "Active hours", "Time zone", "Eligible"},
			{" slow ", 30, 3, 10 * time.Minute, "4", "Mon-Fri", "22:00-06:00", "Europe/Berlin", "network; business"},
		},
	})
	require.NoError(t, err)
	assert.Equal(t, Rules{
		Errors: []Definition{{Code: "503", Type: "network", Pattern: "unavailable"}},
		Rules:  []Rule{{Active: true, Code: "503", Policy: "slow", AllowEdit: true}, {Code: "X", Policy: "slow"}},
		Policies: []Policy{{
			Name: "slow", Active: true, Exponential: true, RetryAfter: 30 * time.Second, Multiplier: 3, MaxDelay: 10 * time.Minute, MaxRetries: 4,
			Days: "Mon-Fri", Hours: "22:00-06:00", TimeZone: "Europe/Berlin", Eligible: []string{"network", "business"},
		}},
	}, r)
}

func TestReadSheetsNamesCells(t *testing.T) {
	_, err := readBook(t, map[string][][]any{
		"Errors":        {{"Code", "Pattern"}, {"A", "(open"}},
		"RetryRules":    {{"Active", "Code", "Policy"}, {"maybe", "A", "p"}, {true, "B", "absent"}},
		"RetryPolicies": {{"Name", "MaxRetries", "RetryAfter", "Backoff", "Hours"}, {"p", 51, "soon", "linear", "late"}, {"q"}},
	})
	for _, want := range []string{
		"Errors, cell B2", "RetryRules, cell A2", "RetryRules, cell C3",
		"RetryPolicies, cell B2", "RetryPolicies, cell C2", "RetryPolicies, cell D2", "RetryPolicies, cell E2", "RetryPolicies, cell B3",
	} {
		assert.ErrorContains(t, err, want)
	}

	_, err = readBook(t, map[string][][]any{"RetryRules": {{"Code", "Policy", "Stepp"}, {"A", "p", "post"}}})
	assert.ErrorContains(t, err, `cell C1: the column "Stepp" is not known`)
}

func TestAnErrorsSheetOfTheBotsOwn(t *testing.T) {
	book := map[string][][]any{"Errors": {{"Name", "Value"}, {"LoginFailed", "Cannot log in"}}}
	r, err := readBook(t, book)
	require.NoError(t, err)
	assert.Zero(t, r)

	book["RetryRules"] = [][]any{{"Code", "Policy"}, {"A", "p"}}
	_, err = readBook(t, book)
	assert.ErrorContains(t, err, "there is no column Code")
}
