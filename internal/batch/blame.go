package batch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// Blame says what must change before a file can be read.
type Blame int

const (
	// Readable means that nothing is wrong with the file.
	Readable Blame = iota
	// TheFile is at fault.
	TheFile
	// TheSetup lacks what the file needs: its password, a converter, a key to group by, or a Row that can be used.
	TheSetup
	// FileOrSettings means that the file is not as the settings say. They may be misspelt, or it may be the wrong file.
	FileOrSettings
)

// FindBlame reads a file as a job does, for a bot with this Row, and says why it is refused.
func FindBlame(path string, o table.Options, key string, row any) Blame {
	if _, err := value.RowFields(row); err != nil || checkSkipColumn(o.SkipColumn) != nil {
		return TheSetup
	}
	s, err := ReadSheet(path, o, key)
	if errors.Is(err, table.ErrNoKeyToGroup) {
		return TheSetup
	}
	if err == nil {
		s.Identify(nil, nil)
		if fatal, _ := s.Check(row); fatal != nil || s.CheckLines() != nil {
			return TheFile
		}
		return Readable
	}
	book, err := table.OpenWith(path, o)
	if errors.Is(err, table.ErrNoConverter) || err != nil && table.NeedsPassword(path) {
		return TheSetup
	}
	if err != nil {
		if _, plainErr := table.Open(path); plainErr != nil && plainErr.Error() == err.Error() {
			return TheFile
		}
		return FileOrSettings
	}
	o.Key, o.HiddenRows, o.TotalsRows = key, "include", "include"
	t, err := book.Table(o)
	if err != nil && o.Sheet+o.Table+o.Delimiter == "" && o.HeaderRow == 0 {
		return TheFile
	}
	if err != nil || !hasColumns(t, key) || t.Skip(key) != nil {
		return FileOrSettings
	}
	return TheFile
}

// hasColumns takes one header, or several separated by commas.
func hasColumns(t *table.Table, names string) bool {
	has := func(name string) bool {
		return value.Trim(name) == "" || value.Match(value.Trim(name), t.Columns) != nil
	}
	for name := range strings.SplitSeq(names, ",") {
		if !has(name) {
			return has(names)
		}
	}
	return true
}

// Reading spells the settings that FileOrSettings doubts. Once a file has been loaded under them, they are not misspelt.
func Reading(o table.Options, key string) string {
	return fmt.Sprintf("%q", []string{key, o.Sheet, o.Table, o.Delimiter, o.Encoding, o.SkipColumn, fmt.Sprint(o.HeaderRow)})
}
