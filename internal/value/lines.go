package value

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

// Data of several lines is the values on which all its lines agree, and one more field that holds the
// rest. So whatever stores, copies or sends data carries its lines too. Data of one line is that line
// and nothing more, so grouping changes neither its stored form nor its hash.
//
// The field's text is a released format. It is JSON, in which "values" is a stored form. A line
// leaves out what is identical to the shared value:
//
//	{"columns":["Invoice","Amount"],"lines":[{"row":2,"values":{"Amount":5}},{"row":7,"values":{"Amount":9}}]}
const (
	linesName  = "Bot Lines"
	linesStart = `{"columns":[`
)

// Line is one of the rows that make up an item.
type Line struct {
	Row  int // in its sheet; 0 if it has none
	Data Data
}

// isLines takes text too, which is what Orchestrator's protocol makes of a nested value.
func (f Field) isLines() bool {
	return f.Name == linesName && strings.HasPrefix(f.Value.Text, linesStart)
}

// Group returns the data of an item with these lines, of which there is at least one. Values agree if
// Hash takes them for equal. A column that a line lacks is empty there.
func Group(lines []Line) Data {
	if len(lines) == 1 {
		return lines[0].Data
	}
	columns, cells := align(lines)
	own := make([]Data, len(lines))
	var shared Data
	for c, name := range columns {
		common, agreed := commonValue(cells, c)
		if agreed {
			shared = append(shared, Field{name, common})
		}
		for i := range lines {
			if !agreed || cells[i][c] != common {
				own[i] = append(own[i], Field{name, cells[i][c]})
			}
		}
	}
	b := []byte(linesStart)
	for c, name := range columns {
		b = appendString(appendComma(b, c), name)
	}
	b = append(b, `],"lines":[`...)
	for i, line := range lines {
		b = append(appendComma(b, i), `{"row":`+strconv.Itoa(line.Row)+`,"values":`...)
		if own[i] == nil {
			b = append(b, "{}"...)
		}
		b = append(append(b, own[i].Encode()...), '}')
	}
	return append(shared, Field{linesName, Value{Kind: Nested, Text: string(append(b, "]}"...))}})
}

func appendComma(b []byte, position int) []byte {
	if position > 0 {
		return append(b, ',')
	}
	return b
}

// align returns the names that the lines have, and each line's value for each.
func align(lines []Line) (columns []string, cells [][]Value) {
	position := map[string]int{}
	for _, line := range lines {
		for _, f := range line.Data {
			if _, seen := position[f.Name]; !seen {
				position[f.Name], columns = len(columns), append(columns, f.Name)
			}
		}
	}
	for _, line := range lines {
		values := make([]Value, len(columns))
		for _, f := range line.Data {
			values[position[f.Name]] = f.Value
		}
		cells = append(cells, values)
	}
	return columns, cells
}

func commonValue(cells [][]Value, column int) (common Value, agreed bool) {
	common = cells[0][column]
	for _, line := range cells[1:] {
		if !Agree(common, line[column]) {
			return Value{}, false
		}
		if Link(common) != Link(line[column]) {
			common = WithLink(common, "")
		}
	}
	return common, true
}

// Agree says whether Hash takes two values for equal.
func Agree(a, b Value) bool { return a.hashText() == b.hashText() }

// IsGroup says whether d has several lines.
func IsGroup(d Data) bool {
	_, _, ok := split(d)
	return ok
}

// Shared returns the values on which all of d's lines agree. For one line, that is d itself.
func Shared(d Data) Data {
	shared, _, _ := split(d)
	return shared
}

// WithShared returns d with other values in the place of its shared ones. They count for every line.
func WithShared(d, shared Data) Data {
	if i := slices.IndexFunc(d, Field.isLines); i >= 0 {
		return append(slices.Clip(shared), d[i])
	}
	return shared
}

// Lines returns d's lines in order, each with all its values. Data that is no group is its one line.
func Lines(d Data) []Line {
	shared, stored, ok := split(d)
	if !ok {
		return []Line{{Data: d}}
	}
	names := slices.Clone(stored.columns)
	common := make(map[string]Value, len(shared))
	for _, f := range shared {
		common[f.Name] = f.Value
		if !slices.Contains(stored.columns, f.Name) {
			names = append(names, f.Name)
		}
	}
	for i, line := range stored.lines {
		own := InZone(line.Data, stored.zone)
		whole := make(Data, 0, len(names))
		for _, name := range names {
			v, has := common[name]
			if len(own) > 0 && own[0].Name == name {
				if !has || Agree(v, own[0].Value) { // else a person has edited the shared value
					v, has = own[0].Value, true
				}
				own = own[1:]
			}
			if has {
				whole = append(whole, Field{name, v})
			}
		}
		stored.lines[i].Data = whole
	}
	return stored.lines
}

// LineData is Lines without the rows' numbers. It is nil for data that is no group.
func LineData(d Data) []Data {
	if !IsGroup(d) {
		return nil
	}
	var all []Data
	for _, line := range Lines(d) {
		all = append(all, line.Data)
	}
	return all
}

// OwnValues is LineData without the values that the lines share.
func OwnValues(d Data) []Data {
	lines, shared := LineData(d), Shared(d).Names()
	for i, line := range lines {
		lines[i] = slices.DeleteFunc(line, func(f Field) bool { return slices.Contains(shared, f.Name) })
	}
	return lines
}

// AllValues returns the values of all d's lines, one line after another.
func AllValues(d Data) (all Data) {
	for _, line := range Lines(d) {
		all = append(all, line.Data...)
	}
	return all
}

// ColumnNames is Names, with the columns of d's lines in the place of the field that holds them.
func ColumnNames(d Data) []string { return Lines(d)[0].Data.Names() }

// MapLines returns d with change applied to each of its lines.
func MapLines(d Data, change func(Data) Data) Data {
	lines := Lines(d)
	for i := range lines {
		lines[i].Data = change(lines[i].Data)
	}
	return Group(lines)
}

// Differs says whether d's lines have a column of this name, and do not agree on it.
func Differs(d Data, name string) bool {
	shared, stored, ok := split(d)
	if !ok || shared.find(name) != nil {
		return false
	}
	return slices.ContainsFunc(stored.lines, func(line Line) bool { return line.Data.find(name) != nil })
}

// HashLines combines a hash of each of d's lines, in no order. For one line it is that line's hash.
func HashLines(d Data, hash func(Data) string) string {
	lines := Lines(d)
	if len(lines) == 1 {
		return hash(lines[0].Data)
	}
	hashes := make([]string, len(lines))
	for i, line := range lines {
		hashes[i] = hash(line.Data)
	}
	slices.Sort(hashes)
	sum := sha256.Sum256([]byte("lines " + strings.Join(hashes, " ")))
	return hex.EncodeToString(sum[:16])
}

// storedLines is what the field of a group holds. Its lines have only their own values.
type storedLines struct {
	columns []string
	lines   []Line
	zone    string
}

// split takes a group apart. A field that cannot be read as lines is an ordinary value.
func split(d Data) (shared Data, stored storedLines, ok bool) {
	i := slices.IndexFunc(d, Field.isLines)
	if i < 0 {
		return d, stored, false
	}
	p := storedParser{rest: d[i].Value.Text}
	p.need(linesStart)
	for more := !strings.HasPrefix(p.rest, "]"); more && !p.failed; more = p.take(",") {
		stored.columns = append(stored.columns, p.text())
	}
	p.need(`],"lines":[`)
	for more := true; more && !p.failed; more = p.take(",") {
		stored.lines = append(stored.lines, p.line())
	}
	p.need("]}")
	if p.failed || p.rest != "" || len(stored.lines) < 2 {
		return d, storedLines{}, false
	}
	stored.zone = d[i].Value.notes().zone
	return slices.Concat(d[:i], d[i+1:]), stored, true
}

func (p *storedParser) line() (line Line) {
	p.need(`{"row":`)
	row, err := strconv.Atoi(p.value().Text)
	line.Row, p.failed = row, p.failed || err != nil
	p.need(`,"values":{`)
	for more := !strings.HasPrefix(p.rest, "}"); more && !p.failed; more = p.take(",") {
		name := p.text()
		p.need(":")
		line.Data = append(line.Data, Field{name, p.value()})
	}
	p.need("}}")
	return line
}
