package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/texts"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// Key is what a row is known by.
type Key struct {
	ID        string // the identity; "" when the key is blank or holds an error
	Reference string // for people: the parts, joined by " / "
}

// Keys gives the Key of each of a table's Rows, for as long as those stay as they are. It works each out when it is
// asked, since there may be a million.
type Keys struct {
	table         *Table
	given, sorted []int // as rowKey takes them
}

// At returns the key of Rows[i].
func (k *Keys) At(i int) Key {
	key, _ := k.table.rowKey(k.table.Rows[i], k.given, k.sorted) // Table.Keys has checked each
	return key
}

// Keys returns each row's key. keyColumn is one header, or several separated
// by commas. columns is its canonical spelling, the same in any case, spacing
// or order. A key of several parts is blank only if all of them are.
//
// A repeated key is an error without GroupRows, and so is one that could turn into another
// between runs: a long number that Excel has cut, or a date whose order is ambiguous.
func (t *Table) Keys(keyColumn string) (keys *Keys, columns string, err error) {
	given, err := t.keyColumns(keyColumn)
	if err != nil {
		return nil, "", err
	}
	if given == nil {
		return nil, "", errors.New("no key column is named. Set KeyColumn to a header, or to several separated by commas")
	}
	sorted := t.byName(given)
	parts := make([]string, len(given))
	for i, c := range sorted {
		parts[i] = value.FoldLoosely(t.Columns[c])
	}
	columns = strings.Join(parts, ",")

	ids := texts.NewIndex()
	var repeats []string
	for r, row := range t.Rows {
		key, err := t.rowKey(row, given, sorted)
		if err != nil {
			return nil, "", err
		}
		if first := ids.Add(key.ID); first != r && key.ID != "" && !t.Grouped() {
			repeats = append(repeats,
				fmt.Sprintf("%s is in row %d and row %d", wording.Quote(key.Reference), t.Rows[first].Number, row.Number))
		}
	}
	if repeats != nil {
		return nil, "", t.errorf(0, "the key %s is repeated: %s. "+
			"Remove or correct the repeats, or add a column to the key that tells them apart. "+
			"If they are the lines of one item, set GroupRows to TRUE",
			value.Trim(keyColumn), wording.List(repeats, 5, "; "))
	}
	return &Keys{t, given, sorted}, columns, nil
}

// byName sorts the key's columns, so that their order in KeyColumn does not matter to an ID.
func (t *Table) byName(columns []int) []int {
	return slices.SortedFunc(slices.Values(columns), func(a, b int) int {
		return strings.Compare(value.FoldLoosely(t.Columns[a]), value.FoldLoosely(t.Columns[b]))
	})
}

// rowKey takes the key's columns as they were given, and as byName has them.
func (t *Table) rowKey(row Row, given, sorted []int) (key Key, err error) {
	parts := make([]string, len(given))
	blank, broken := true, false
	for i, c := range sorted {
		v := row.At(c)
		id, err := value.Identity(v)
		if err != nil {
			return key, value.ErrorAt(err, t.at(row.Number).Cell(t.Columns[c]))
		}
		blank, broken = blank && v.Blank(), broken || value.IsError(v)
		parts[i] = keyEscaper.Replace(id)
	}
	if !blank && !broken {
		key.ID = strings.Join(parts, "|")
	}
	if !blank {
		for i, c := range given {
			parts[i] = value.Trim(row.At(c).Text)
		}
		key.Reference = strings.Join(parts, " / ")
	}
	return key, nil
}

// keyOf is the key of a row that is passed over. One that Keys would refuse is none.
func (t *Table) keyOf(row Row, keyColumns []int) Key {
	key, _ := t.rowKey(row, keyColumns, t.byName(keyColumns))
	return key
}

// keyColumns returns the positions in Columns of what Keys takes.
func (t *Table) keyColumns(keyColumn string) ([]int, error) {
	names := []string{keyColumn}
	if value.Match(value.Trim(keyColumn), t.Columns) == nil {
		names = strings.Split(keyColumn, ",")
	}
	var given []int
	for _, name := range names {
		if value.Trim(name) == "" {
			continue
		}
		c, err := t.Column(value.Trim(name))
		if err != nil {
			return nil, fmt.Errorf("%w (the key column)", err)
		}
		if !slices.Contains(given, c) {
			given = append(given, c)
		}
	}
	return given, nil
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `|`, `\|`, "\x00", `\0`)

// KeyHeaders spells the columns that Keys returned as they are headed.
func KeyHeaders(columns string, headers []string) string {
	parts := strings.Split(columns, ",")
	for i, part := range parts {
		if found := value.Match(part, headers); len(found) == 1 {
			parts[i] = headers[found[0]]
		}
	}
	return strings.Join(parts, ",")
}
