package batch

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// Entry is one item of a list.
type Entry struct {
	Key   string
	Value any
}

// ReadList reads a whole list as the rows of a batch.
func ReadList(entries iter.Seq2[Entry, error]) (store.Sheet, []Row, error) {
	sheet := store.Sheet{Key: "key"}
	var rows []Row
	var identities identifier
	numbers := map[string]int{} // by identity
	for entry, err := range entries {
		if err != nil {
			return sheet, nil, fmt.Errorf("reading the list: %w", err)
		}
		row := Row{Number: len(rows) + 1, Reference: entry.Key}
		if row.Data, err = value.DataOf(entry.Value); err != nil {
			return sheet, nil, fmt.Errorf("item %d of the list: %w", row.Number, err)
		}
		if size := len(row.Data.Encode()); size > item.MaxData {
			return sheet, nil, fmt.Errorf("item %d of the list has %d bytes, and the limit is %d; keep large content in a file and list its path",
				row.Number, size, item.MaxData)
		}
		if strings.TrimSpace(entry.Key) == "" {
			row.Ident, row.Reference = identities.identify("", row.Data), fmt.Sprintf("item %d", row.Number)
			row.Problem = row.Reference + " of the list has a blank key, so it cannot be told from others"
		} else {
			row.Ident = identities.identify(entry.Key, nil)
		}
		if earlier := numbers[row.Ident]; earlier != 0 {
			return sheet, nil, fmt.Errorf("items %d and %d of the list have the same key, %q; each needs its own",
				earlier, row.Number, row.Reference)
		}
		numbers[row.Ident] = row.Number
		for _, f := range row.Data {
			if !slices.Contains(sheet.Columns, f.Name) {
				sheet.Columns = append(sheet.Columns, f.Name)
			}
		}
		rows = append(rows, row)
	}
	return sheet, rows, nil
}
