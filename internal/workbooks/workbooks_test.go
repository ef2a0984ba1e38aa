package workbooks

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// stable writes a file twice, checks that the bytes agree, and returns its path.
func stable(t *testing.T, write func(path string) error) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "new", "book.xlsx")
	var versions [2][]byte
	for i := range versions {
		require.NoError(t, write(path))
		var err error
		versions[i], err = os.ReadFile(path)
		require.NoError(t, err)
	}
	assert.Equal(t, versions[0], versions[1])
	return path
}

func TestConfigHoldsEveryKeyAtItsDefault(t *testing.T) {
	c, err := config.Load(stable(t, func(path string) error { return WriteConfig(path, Config{}) }), config.Overrides{})
	require.NoError(t, err)
	assert.Empty(t, c.FrameworkValues())
	assert.Empty(t, c.Warnings())

	manual, err := os.ReadFile("../../docs/config.md")
	require.NoError(t, err)
	written := map[string]bool{}
	for _, e := range c.Entries() {
		written[e.Name] = true
	}
	for name := range new(config.Config).Values(true) {
		assert.True(t, written[name], name)
		assert.Contains(t, string(manual), "`"+name+"`")
	}
}

func TestConfigReadsBack(t *testing.T) {
	path := stable(t, func(path string) error {
		return WriteConfig(path, Config{
			Settings:     []Setting{{"Limit", 250.5, "The most to pay."}, {"KeyColumn", "Id", ""}},
			Values:       map[string]any{"MaxRetryNumber": 2, "RetryInterval": 90 * time.Second},
			Assets:       [][3]string{{"Erp", "ErpLogin", "Finance"}},
			RulesExample: true,
		})
	})
	c, err := config.Load(path, config.Overrides{})
	require.NoError(t, err)
	assert.Empty(t, c.Warnings())
	assert.Equal(t, map[string]any{"KeyColumn": "Id", "MaxRetryNumber": 2, "RetryInterval": "1m30s"}, c.FrameworkValues())
	assert.Equal(t, []config.Asset{{Name: "Erp", Asset: "ErpLogin", Folder: "Finance"}}, c.Assets())

	rules, err := retry.ReadSheets(path)
	require.NoError(t, err)
	require.Len(t, rules.Rules, 2)
	assert.Len(t, rules.Policies, 2)
	assert.False(t, rules.Rules[0].Active || rules.Rules[1].Active)

	assert.ErrorContains(t, WriteConfig(path, Config{Values: map[string]any{"Limit": 1}}), "not a framework key")
	assert.ErrorContains(t, WriteConfig(path, Config{Values: map[string]any{"MaxRetryNumber": "two"}}), "not a count")
}

func TestSheetReadsBack(t *testing.T) {
	day := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	got, err := table.Read(stable(t, func(path string) error {
		return WriteSheet(path, "Invoices", []string{"Zip", "Amount", "Due", "At", "Note", "None"},
			[][]any{{"00501", decimal.RequireFromString("1234.50"), day, day.Add(90 * time.Minute), "=1+1"}})
	}), table.Options{})
	require.NoError(t, err)
	assert.Equal(t, `{"Zip":"00501","Amount":1234.5,"Due":{"date":"2026-03-04"},"At":{"datetime":"2026-03-04T01:30:00"},"Note":"=1+1","None":null}`, got.Data(0).Encode())
}
