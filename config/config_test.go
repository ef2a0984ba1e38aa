package config_test

import (
	"encoding/json"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/config"
)

type sheets map[string][][]any

var header = []any{"Name", "Value", "Description"}

func write(t *testing.T, content sheets, edits ...func(*excelize.File)) string {
	t.Helper()
	f := excelize.NewFile()
	for name, rows := range content {
		_, err := f.NewSheet(name)
		require.NoError(t, err)
		for i, row := range rows {
			require.NoError(t, f.SetSheetRow(name, "A"+strconv.Itoa(i+1), &row))
		}
	}
	for _, edit := range edits {
		edit(f)
	}
	path := filepath.Join(t.TempDir(), "Config.xlsx")
	require.NoError(t, f.SaveAs(path))
	return path
}

func load(t *testing.T, content sheets, o config.Overrides) *config.Config {
	t.Helper()
	c, err := config.Load(write(t, content), o)
	require.NoError(t, err)
	return c
}

func settings(rows ...[]any) sheets { return sheets{"Settings": append([][]any{header}, rows...)} }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errOf[T any](_ T, err error) error { return err }

func TestDefaults(t *testing.T) {
	for _, c := range []*config.Config{must(config.Load("", config.Overrides{})), must(config.New(nil)), {}, nil} {
		f := c.Framework()
		assert.Equal(t, 2, f.RetryNumberGetTransactionItem)
		assert.Equal(t, time.Hour, f.TransactionTimeout)
		assert.Equal(t, 10*time.Minute, f.HookTimeout)
		assert.Equal(t, 5*time.Minute, f.MaxRetryWait)
		assert.InDelta(t, 1.0, f.RetryBackoffMultiplier, 0)
		assert.True(t, f.RetryRestartsApplications)
		assert.Equal(t, "Exceptions_Screenshots", f.ExScreenshotsFolderPath)
		assert.Empty(t, c.FrameworkValues())
		assert.Empty(t, c.Entries())
		assert.Equal(t, 0, must(c.Int("maxretrynumber")))
	}
}

func TestLaterWins(t *testing.T) {
	rows := func(from string, names ...string) [][]any {
		out := [][]any{header}
		for _, name := range names {
			out = append(out, []any{name, from})
		}
		return out
	}
	c := load(t, sheets{
		"Settings":  append(rows("settings", "A", "B", "C", "D", "E", "F"), []any{"ConfigSheets", "more paths"}),
		"Constants": rows("constants", "B", "C", "D", "E", "F"),
		"MorePaths": rows("further", "C", "D", "E", "F"),
		"Unlisted":  rows("unlisted", "A"),
		"Assets":    {{"Name", "Asset"}, {"d", "Kept"}, {"E", "Absent"}},
	}, config.Overrides{
		Environ: []string{"REFRAME_ASSET_KEPT=asset", "reframe_config_e=environment", "REFRAME_CONFIG_F=environment", "A=other"},
		Set:     []string{"f=flag=1"},
	})
	require.NoError(t, c.FetchAssets(t.Context(), nil))
	for name, want := range map[string]string{"A": "settings", "B": "constants", "C": "further", "D": "asset", "E": "environment", "F": "flag=1"} {
		assert.Equal(t, want, must(c.String(name)))
		assert.Equal(t, want, c.Values(true)[name])
	}
}

func TestWorkbooksAsPeopleTypeThem(t *testing.T) {
	path := write(t, sheets{
		" settings": {
			{"Invoice bot"}, {}, {"Description", "VALUE ", "name"},
			{"", "3", " max retry number\u00a0"}, {}, {"", "Done: ", "LogMessage_Success"},
			{"", "yes", "ShouldMarkJobAsFaulted"}, {"", `"Data\Input\in.xlsx"`, "InputFile"},
			{"", 90 * time.Second, "RetryInterval"}, {"", "none", "HookTimeout"}, {"", nil, "MaxRetryWait"},
			{"", 0, "RetryNumberSetTransactionStatus"}, {"", " SKIP", "HiddenRows"}, {"", 12, "Total"},
		},
		"Constants": {},
	}, func(f *excelize.File) { require.NoError(t, f.SetRowVisible(" settings", 4, false)) })
	c := must(config.Load(path, config.Overrides{}))
	want := must(config.New(nil)).Framework()
	want.MaxRetryNumber, want.LogMessageSuccess, want.ShouldMarkJobAsFaulted = 3, "Done: ", true
	want.InputFile, want.RetryInterval, want.HookTimeout = filepath.Join("Data", "Input", "in.xlsx"), 90*time.Second, 0
	want.RetryNumberSetTransactionStatus, want.HiddenRows = 1, "skip"
	assert.Equal(t, want, c.Framework())
	assert.Equal(t, 12, must(c.Int("Total")))
	assert.Empty(t, c.Warnings())

	for _, values := range []map[string]any{c.FrameworkValues(), c.Values(true)} {
		var stored map[string]any
		require.NoError(t, json.Unmarshal(must(json.Marshal(values)), &stored))
		assert.Equal(t, want, must(config.New(stored)).Framework())
	}
	assert.Len(t, c.FrameworkValues(), 8)
}

func TestWrongValuesComeTogether(t *testing.T) {
	_, err := config.Load(write(t, sheets{
		"Constants": {header, {"MaxRetryNumber", "two"}, {"MaxConsecutiveSystemExceptions", 2.5}, {"DateOrder", "YMD"},
			{"RetryInterval", -1}, {"HeartbeatTimeout", 10}, {"ConfigSheets", "Nowhere"}, {"RetryBackoffMultiplier", 0.5}},
		"Settings": {{"Name", "Amount"}, {"A", 1}},
	}), config.Overrides{Environ: []string{"REFRAME_CONFIG_HOOKTIMEOUT=soon"}, Set: []string{"MaxInitRetryNumber=-1", "Password hunter2"}})
	for _, want := range []string{
		"sheet Constants, cell B2: MaxRetryNumber", "cell B3", "cell B4", "cell B5", "cell B6", `cell B7: ConfigSheets: there is no sheet "Nowhere"`, "cell B8",
		`no column "Value"`, "REFRAME_CONFIG_HOOKTIMEOUT: HookTimeout", "--set MaxInitRetryNumber", "Name=Value",
	} {
		assert.ErrorContains(t, err, want)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestNotAConfig(t *testing.T) {
	assert.ErrorContains(t, errOf(config.Load(write(t, sheets{"Invoices": {{"Id"}, {1}}}), config.Overrides{})), "not a Config workbook")
	assert.ErrorContains(t, errOf(config.Load(filepath.Join(t.TempDir(), "absent.xlsx"), config.Overrides{})), "absent.xlsx")
}

func TestWarnings(t *testing.T) {
	c := load(t, sheets{
		"Settings": {header, {"Limit", 1}, {"Limit", 2}, {"MaxRetryNumbr", 1}, {"InputFiel", "a"}, {nil, "orphan"},
			{"OutputFile"}, {"InputFile2"}, {"InputTitle"}, {"InputFilePath"}, {"Match"}, {"MaxContinuousRetryNumber"}},
		"Constant": {header},
	}, config.Overrides{Set: []string{"Limt=3"}})
	wants := []string{"cell B3: Limit is also set at sheet Settings, cell B2", "did you mean MaxRetryNumber", "did you mean InputFile", "cell B6", "did you mean Constants", "did you mean Limit"}
	require.Len(t, c.Warnings(), len(wants))
	for i, want := range wants {
		assert.Contains(t, c.Warnings()[i], want)
	}
	assert.Equal(t, 2, must(c.Int("Limit")))
}

func TestGetters(t *testing.T) {
	c := load(t, settings([]any{"Limit", 1000.1}, []any{"Url", "a"}, []any{"URL", "b"}, []any{"Out", `x\y`}, []any{"Wait", "2 minutes"},
		[]any{"Empty"}, []any{"Rate", "1,234"}, []any{"Fee", "12,50"}), config.Overrides{})
	assert.Equal(t, "1000.1", must(c.Decimal("limit")).String())
	assert.Equal(t, "b", must(c.String("URL")))
	assert.Equal(t, filepath.Join("x", "y"), must(c.Path("Out")))
	assert.Equal(t, 2*time.Minute, must(c.Duration("Wait")))
	assert.True(t, c.Has("LIMIT"))
	assert.False(t, c.Has("Empty"))
	assert.False(t, c.Has("Absent"))

	assert.ErrorContains(t, errOf(c.String("url")), "exact letter case")
	assert.ErrorContains(t, errOf(c.Int("Limit")), "sheet Settings, cell B2: Limit")
	assert.ErrorContains(t, errOf(c.Int("Empty")), "cell B7: Empty: it is empty")
	assert.ErrorContains(t, errOf(c.Bool("Wait")), "cell B6")
	assert.ErrorContains(t, errOf(c.String("Limits")), `did you mean "Limit"`)
	assert.ErrorContains(t, errOf(c.Decimal("Rate")), "could be 1234 or 1.234. Enter it as a true number")
}

func TestOverridesKeepTheirType(t *testing.T) {
	c := load(t, settings([]any{"Limit", 1000}, []any{"Code", "x"}, []any{"Dry run", true}), config.Overrides{
		Environ: []string{"REFRAME_CONFIG_DRY_RUN=no"},
		Set:     []string{"Limit=1.250", "Code=12", "Zip=007", "New=5"},
	})
	assert.Equal(t, []config.Entry{
		{Name: "Limit", Value: json.Number("1.250"), Origin: "--set Limit"},
		{Name: "Code", Value: "12", Origin: "--set Code"},
		{Name: "Dry run", Value: false, Origin: "REFRAME_CONFIG_DRY_RUN"},
		{Name: "Zip", Value: "007", Origin: "--set Zip"},
		{Name: "New", Value: json.Number("5"), Origin: "--set New"},
	}, c.Entries())
}

func TestDecode(t *testing.T) {
	c := load(t, settings([]any{"Approval limit", "250.50"}, []any{"Prefix", "Done: "}, []any{"Wait", 1.5},
		[]any{"Erp", `{"username":"robot","password":"s3cret pw "}`}, []any{"ApiToken", "abc-def-ghi"}), config.Overrides{})
	var good struct {
		ApprovalLimit  decimal.Decimal
		Lead           string `col:"Prefix"`
		Wait           time.Duration
		Erp            config.Credential
		MaxRetryNumber int
		Absent         int `col:",optional"`
	}
	require.NoError(t, c.Decode(&good))
	assert.Equal(t, "250.5", good.ApprovalLimit.String())
	assert.Equal(t, "Done: ", good.Lead)
	assert.Equal(t, 1500*time.Millisecond, good.Wait)
	assert.Equal(t, "s3cret pw ", good.Erp.Password)

	var bad struct{ Prefix, Wait, Erp, APIToken, Prefx int }
	err := c.Decode(&bad)
	for _, want := range []string{"cell B3: Prefix", "cell B4: Wait", "cell B5: Erp", "cell B6: ApiToken", `no setting "Prefx"; did you mean "Prefix"`} {
		assert.ErrorContains(t, err, want)
	}
	assert.NotRegexp(t, "s3cret|abc-def", err.Error())
	assert.ErrorContains(t, c.Decode(good), "pointer")
}
