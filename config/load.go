package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/spelling"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// Load reads the workbook at path and applies the overrides. An empty path
// gives the defaults and the overrides. The error names every wrong value, by
// its cell, flag or variable. Assets are not fetched until FetchAssets.
func Load(path string, o Overrides) (*Config, error) {
	s := &state{file: path}
	overrides, assetEnv, errs := o.parse()
	s.assetEnv = assetEnv
	if path != "" {
		book, err := table.Open(path)
		if err != nil {
			return nil, err
		}
		l := &loader{state: s, book: book, sheets: book.Sheets()}
		l.read(overrides)
		errs = append(l.errs, errs...)
	}
	for _, o := range overrides {
		if err := s.override(o); err != nil {
			errs = append(errs, err)
		}
	}
	return s.finish(errs)
}

type loader struct {
	*state
	book    *table.Book
	sheets  []string
	visited []string // the sheets that were read
	errs    []error
}

func (l *loader) read(overrides []override) {
	for _, name := range []string{"Settings", "Constants"} {
		if sheet, ok := l.book.FindSheet(name); ok {
			l.readValues(sheet)
		}
	}
	l.readExtraSheets(overrides)
	if sheet, ok := l.book.FindSheet("Assets"); ok {
		l.readAssets(sheet)
	}
	if len(l.visited) == 0 {
		has := "it is a text file"
		if names := strings.Join(l.sheets, ", "); names != "" {
			has = "its sheets are " + names
		}
		l.errs = append(l.errs, fmt.Errorf("%s is not a Config workbook: "+
			"it needs a sheet called Settings, Constants or Assets, and %s", l.file, has))
		return
	}
	for _, sheet := range l.sheets {
		meant := spelling.Nearest(sheet, []string{"Settings", "Constants", "Assets"}, value.Fold, 1)
		if meant != "" && !slices.Contains(l.visited, sheet) {
			l.warn("%s: the sheet %s is not read; did you mean %s?", l.file, sheet, meant)
		}
	}
}

// readExtraSheets reads the sheets that ConfigSheets names, which an override may set too.
func (l *loader) readExtraSheets(overrides []override) {
	e, _ := l.lookup(configSheets)
	for _, o := range overrides {
		if keyNamed(o.name) == e.key {
			e.value, e.origin = value.TextValue(o.value), o.origin
		}
	}
	for _, name := range value.SplitList(e.value.Text) {
		switch sheet, ok := l.book.FindSheet(name); {
		case !ok:
			l.errs = append(l.errs, e.errorf("there is no sheet %q; the sheets are %s", name, strings.Join(l.sheets, ", ")))
		case !slices.Contains(l.visited, sheet) && value.Fold(sheet) != "assets":
			l.readValues(sheet)
		}
	}
}

// table reads a sheet and finds two columns in it. It is nil if the sheet is empty or wrong.
func (l *loader) table(sheet, first, second string) (t *table.Table, a, b int) {
	l.visited = append(l.visited, sheet)
	t, err := l.book.Table(table.EveryRow(sheet, first, second))
	if errors.Is(err, table.ErrEmpty) {
		return nil, 0, 0
	}
	if err == nil {
		a, err = t.Column(first)
	}
	if err == nil {
		b, err = t.Column(second)
	}
	if err != nil {
		l.errs = append(l.errs, err)
		return nil, 0, 0
	}
	return t, a, b
}

// cleanName also drops the invisible characters that come along with pasted text.
func cleanName(v value.Value) string {
	return strings.TrimSpace(strings.NewReplacer("\u200B", "", "\uFEFF", "").Replace(v.Text))
}

func (l *loader) readValues(sheet string) {
	t, nameAt, valueAt := l.table(sheet, "Name", "Value")
	if t == nil {
		return
	}
	for _, row := range t.Rows {
		name, v := cleanName(row.Values[nameAt]), row.Values[valueAt]
		origin := t.CellPlace(t.ColumnNumbers[valueAt], row.Number)
		if name == "" {
			if !v.Blank() {
				l.warn("%s: this value has no name, so it is not used", origin)
			}
			continue
		}
		if v.Kind == value.Text {
			// Drop the column's hint: settings are unrelated, so one number or date says nothing of another.
			v = value.TextValue(v.Text)
		}
		e := newEntry(name, v, origin)
		if old, replaced := l.put(e); replaced {
			l.warn("%s: %s is also set at %s; this later one wins", origin, name, strings.TrimPrefix(old.origin, l.file+", "))
		}
		if e.key != nil {
			continue
		}
		if meant := misspelt(name); meant != "" {
			l.warn("%s: %s is not a framework key; did you mean %s?", t.CellPlace(t.ColumnNumbers[nameAt], row.Number), name, meant)
		}
	}
}

func (l *loader) readAssets(sheet string) {
	t, nameAt, assetAt := l.table(sheet, "Name", "Asset")
	if t == nil {
		return
	}
	folderAt := slices.IndexFunc(t.Columns, func(c string) bool { return strings.HasSuffix(value.Fold(c), "folder") })
	for _, row := range t.Rows {
		name, asset := cleanName(row.Values[nameAt]), cleanName(row.Values[assetAt])
		a := assetRow{Asset{Name: name, Asset: cmp.Or(asset, name)}, t.CellPlace(t.ColumnNumbers[assetAt], row.Number)}
		if name == "" {
			if asset != "" {
				l.warn("%s: this asset has no name, so it is not used", a.origin)
			}
			continue
		}
		if folderAt >= 0 {
			a.Folder = cleanName(row.Values[folderAt])
		}
		if i := slices.IndexFunc(l.assets, func(o assetRow) bool { return o.Name == name }); i >= 0 {
			l.warn("%s: %s is also set at %s; this later one wins", a.origin, name, strings.TrimPrefix(l.assets[i].origin, l.file+", "))
			l.assets[i] = a
			continue
		}
		l.assets = append(l.assets, a)
	}
}
