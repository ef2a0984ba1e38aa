package batch

import (
	"fmt"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/value"
)

// Row is one row of a sheet or list.
type Row struct {
	// Number is its place in the sheet, from 1.
	Number int
	// Ident is what it is known by from run to run; see identify. A row with none is passed over.
	Ident, Reference string
	Data             value.Data
	// Problem, if set, fails the row as a business exception, MISSING_KEY.
	Problem string
	// Mark is Successful or InDoubt if the row's own result column says so, and else empty.
	Mark framework.Status
	// Skipped is true for a row that SkipColumn marks, and that stays because work was done on it.
	Skipped bool
}

// identifier gives rows their identity, and must see them in order.
type identifier struct{ seen map[string]int }

// identify returns a row's identity: its key, or with none its content and which occurrence it is.
func (i *identifier) identify(key string, data value.Data) string {
	if key != "" {
		ident := "key " + sqldb.Clean(key)
		if len(ident) > 500 { // an index entry has a limit
			return "long " + value.Data{{Value: value.TextValue(key)}}.Hash()
		}
		return ident
	}
	if i.seen == nil {
		i.seen = map[string]int{}
	}
	hash := data.Hash()
	i.seen[hash]++
	return fmt.Sprintf("row %s %d", hash, i.seen[hash])
}
