package workbooks

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/value"
)

// Setting is a row of the Settings sheet.
type Setting struct {
	Name        string
	Value       any
	Description string
}

// Config is what goes into a Config.xlsx.
type Config struct {
	// Settings are the bot's own. A framework key among them is left out of Constants.
	Settings []Setting
	// Values replace the defaults of framework keys in Constants.
	Values map[string]any
	// Assets are name, asset and Orchestrator folder.
	Assets [][3]string
	// RulesExample adds the three sheets of retry rules, with their rules switched off.
	RulesExample bool
}

var (
	nameStyle  = cellStyle{wrap: true, bold: true}
	valueStyle = cellStyle{wrap: true}
	noteStyle  = cellStyle{wrap: true, faint: true}

	valueColumns = []column{{"Name", 38, nameStyle}, {"Value", 38, valueStyle}, {"Description", 90, noteStyle}}
	yesNo        = []string{"TRUE", "FALSE"}
)

// WriteConfig writes a Config.xlsx whose Constants sheet describes every framework key.
func WriteConfig(path string, c Config) error {
	for _, name := range slices.Sorted(maps.Keys(c.Values)) {
		if !slices.ContainsFunc(slices.Concat(constants...), func(k constant) bool { return k.name == name }) {
			return fmt.Errorf("cannot make %s: %s is not a framework key", path, name)
		}
	}
	if _, err := config.New(c.Values); err != nil {
		return fmt.Errorf("cannot make %s: %w", path, err)
	}
	b := newBook()
	defer b.File.Close()

	var rows [][]any
	inSettings := map[string]bool{}
	for _, s := range c.Settings {
		rows = append(rows, []any{s.Name, s.Value, s.Description})
		inSettings[value.Fold(s.Name)] = true
	}
	b.addValues("Settings", rows)

	rows = nil
	for _, group := range constants {
		for _, k := range group {
			v, given := c.Values[k.name]
			if !given {
				v = k.shown()
			}
			if !inSettings[value.Fold(k.name)] {
				rows = append(rows, []any{k.name, v, k.description})
			}
		}
		rows = append(rows, nil)
	}
	b.addValues("Constants", rows)

	rows = nil
	for _, a := range c.Assets {
		rows = append(rows, []any{a[0], a[1], a[2]})
	}
	b.addSheet("Assets", []column{{"Name", 32, nameStyle}, {"Asset", 32, valueStyle},
		{"OrchestratorAssetFolder", 32, valueStyle}}, rows)
	b.hint("Assets", "A1:C200", "Values kept elsewhere",
		"Name is what the bot asks for. Asset is its name in the store or in Orchestrator, "+
			"or in the variable REFRAME_ASSET_<Asset>. Keep passwords there, and not in this file.")

	if c.RulesExample {
		b.addRules()
	}
	return b.save(path)
}

func (b *book) addValues(sheet string, rows [][]any) {
	b.addSheet(sheet, valueColumns, rows)
	for i, row := range rows {
		if row == nil {
			continue
		}
		list := choices[fmt.Sprint(row[0])]
		if _, isBool := row[1].(bool); isBool {
			list = yesNo
		}
		if list != nil {
			b.dropDown(sheet, "B"+strconv.Itoa(i+2), list...)
		}
	}
}

// hint shows a note while one of the cells is selected.
func (b *book) hint(sheet, cells, title, text string) {
	dv := excelize.NewDataValidation(true)
	dv.SetSqref(cells)
	dv.SetInput(title, text)
	b.Record(b.File.AddDataValidation(sheet, dv))
}

func (b *book) addRules() {
	plain := func(name string, width int) column { return column{name, width, valueStyle} }
	b.addSheet("Errors", []column{
		{"Code", 22, nameStyle}, plain("Type", 14), plain("Pattern", 36), {"Description", 80, noteStyle},
	}, [][]any{
		{"MAINTENANCE", "system", "down for maintenance",
			"An example. An error without a code gets this one when its message contains the pattern."},
		{"VENDOR_ON_HOLD", "business", nil, "An example. A step raises this code itself, so it needs no pattern."},
	})
	b.dropDown("Errors", "B2:B200", "system", "business")

	b.addSheet("RetryRules", []column{
		plain("Active", 10), plain("Bot", 14), plain("Step", 14), {"Code", 22, nameStyle},
		plain("Policy", 18), plain("AllowEdit", 12), {"Description", 70, noteStyle},
	}, [][]any{
		{false, nil, nil, "MAINTENANCE", "Back off", false,
			"An example, switched off. With Bot and Step empty, a rule holds everywhere. It replaces MaxRetryNumber for its code."},
		{false, nil, "post", "VENDOR_ON_HOLD", "Office hours", true,
			"An example, switched off. It holds in one step only. Where two rules match, the narrower wins."},
	})
	b.dropDown("RetryRules", "A2:A200 F2:F200", yesNo...)
	policies := excelize.NewDataValidation(true)
	policies.SetSqref("E2:E200")
	policies.SetSqrefDropList("RetryPolicies!$A$2:$A$200")
	b.Record(b.File.AddDataValidation("RetryRules", policies))

	b.addSheet("RetryPolicies", []column{
		{"Name", 16, nameStyle}, plain("Active", 9), plain("Backoff", 13), plain("RetryAfter", 12),
		plain("Multiplier", 12), plain("MaxDelay", 12),
		plain("MaxRetries", 12), plain("Days", 11), plain("Hours", 14), plain("TimeZone", 16),
		plain("Eligible", 11), {"Description", 50, noteStyle},
	}, [][]any{
		{"Back off", true, "exponential", "30s", 2, "4m", 5, nil, nil, nil, nil,
			"Waits 30 seconds, then 1, 2, 4 and 4 minutes. With Eligible empty, business exceptions are not retried."},
		{"Office hours", true, "fixed", "4h", nil, nil, 3, "Mon-Fri", "08:00-18:00", "Europe/Berlin", "business",
			"Tries every 4 hours. A retry that falls due on Friday night runs on Monday morning."},
	})
	b.dropDown("RetryPolicies", "B2:B200", yesNo...)
	b.dropDown("RetryPolicies", "C2:C200", "fixed", "exponential")
}
