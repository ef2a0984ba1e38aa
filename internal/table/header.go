package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

// headerWindow is how many rows that hold something are searched for the header.
const headerWindow = 50

var (
	dashedLine = regexp.MustCompile(`^[-=_+|:\s]*[-=_]{3}[-=_+|:\s]*$`)
	notesName  = regexp.MustCompile(`(?i)^(?:read ?me|notes?|cover|instructions?|info|about|help|title|contents)\b`)
	address    = regexp.MustCompile(`\w@\w|://`)
	yearText   = regexp.MustCompile(`^(?:19|20)\d\d$`)
)

// isLabel reports text that is not a number, date or time typed as text.
func isLabel(v value.Value) bool {
	if v.Kind != value.Text || v.Blank() {
		return false
	}
	_, isAmount := readAmount(v)
	return !isAmount[0] && !isAmount[1] && !isDate(v)
}

func isDate(v value.Value) bool {
	if v.Kind != value.Text {
		return v.Kind == value.Date || v.Kind == value.DateTime
	}
	dmy, mdy := value.ParseDate(v.Text)
	return !dmy.IsZero() || !mdy.IsZero()
}

// isPeriod reports a year or date, which may head a column.
func isPeriod(v value.Value) bool { return yearText.MatchString(v.Text) || isDate(v) }

func labels(values []value.Value) int { return countFunc(values, isLabel) }

func firstFilled(values []value.Value) int {
	return slices.IndexFunc(values, func(v value.Value) bool { return !v.Blank() })
}

// isCaption reports a row such as "Printed:, 2026-03-04" or "# a comment".
func isCaption(values []value.Value) bool {
	first := firstFilled(values)
	if first < 0 {
		return false
	}
	s := value.Trim(values[first].Text)
	isComment := len(s) > 2 && (strings.HasPrefix(s, "# ") || strings.HasPrefix(s, "//"))
	return strings.HasSuffix(s, ":") || isComment && !strings.HasPrefix(s, "# of ")
}

// below returns some of the rows after row i.
func (g *grid) below(i int) []gridRow { return g.rows[i+1 : min(len(g.rows), i+1+headerWindow)] }

func (g *grid) gapAbove(i int) bool { return i > 0 && g.rows[i-1].Number+1 < g.rows[i].Number }

// guessHeader returns the position of the header, or refuses a file that does not show it.
func (g *grid) guessHeader(o Options) (int, error) {
	header, hits := g.findHeader(o.Expect)
	row := g.rows[header]
	switch {
	case hits > 0:
	case g.isData(header):
		return 0, g.errorf(row.Number, "this looks like data (%s), and no row above it names the columns. "+
			"Add a header row of text or, if this is the header, set HeaderRow to %d", quoteRow(row.Values()), row.Number)
	case g.mayBeOneColumn(header, o):
		return 0, g.errorf(row.Number, "this (%s) could be the header, under a title, or a value with %q in it, "+
			"in a file of one column. For the first, set HeaderRow to %d; for the second, set Delimiter to none",
			quoteRow(row.Values()), string(g.Separator), row.Number)
	}
	return header, nil
}

// mayBeOneColumn reports a text file whose first line is one value, and in which nothing shows that row h is a
// header rather than a value that the separator has cut up.
func (g *grid) mayBeOneColumn(h int, o Options) bool {
	if h == 0 || g.rows[0].fields != 1 || g.framed || g.Separator == '\t' || o.Delimiter != "" ||
		isCaption(g.rows[0].Values()) {
		return false
	}
	if g.spaced { // as in a sentence, or "Smith, John"
		return !g.hasLabelOver(h, isTyped)
	}
	title := g.rows[0].At(firstFilled(g.rows[0].Values()))
	mayBeName := len(strings.Fields(title.Text)) <= 2 && !hasDigits(title)
	return mayBeName && g.rows[h].Number-g.rows[0].Number == h && !g.hasLabelOver(h, hasDigits)
}

// findHeader returns the position of the header among the rows, and how many
// expected names it holds.
func (g *grid) findHeader(expect []string) (header, hits int) {
	window := g.rows[:min(len(g.rows), headerWindow)]
	for i := 1; i < len(window); i++ {
		if g.isBetterHeader(i, header) {
			header = i
		}
	}
	wanted := map[string]bool{}
	for _, name := range expect {
		wanted[value.FoldLoosely(name)] = true
	}
	count := func(r gridRow) int {
		found := map[string]bool{}
		for _, v := range r.Values() {
			if len(wanted) > 0 && !v.Blank() && wanted[value.FoldLoosely(v.Text)] {
				found[value.FoldLoosely(v.Text)] = true
			}
		}
		return len(found)
	}
	hits = count(window[header])
	for i, r := range window {
		// One name alone may be a value, unless it stands above the best guess.
		if n := count(r); n > hits && (n > 1 || i < header ||
			len(wanted) == 1 && labels(r.Values()) == filled(r.Values()) && g.hasLabelOver(i, isTyped)) {
			header, hits = i, n
		}
	}
	// The bot's columns may show that the header has a second row, whose cells were never merged.
	if next := header + 1; hits > 0 && next < len(window) && !g.gapAbove(next) {
		both := gridRow{Row: Row{Cells: value.CellsOf(slices.Clone(window[next].Values()))}}
		for c, v := range both.Values() {
			if v.Blank() {
				both.Set(c, window[header].At(c))
			}
		}
		if n := count(both); n > hits && labels(both.Values()) == filled(both.Values()) {
			header, hits = next, n
		}
	}
	return header, hits
}

// isBetterHeader reports whether row i is the header rather than the earlier row
// best. It takes evidence, because every row above the header is dropped.
func (g *grid) isBetterHeader(i, best int) bool {
	row := g.rows[i].Values()
	width, names := filled(row), labels(row)
	bestWidth, caption := filled(g.rows[best].Values()), isCaption(g.rows[best].Values())
	if names == 0 || isCaption(row) && width <= 2 ||
		slices.ContainsFunc(row, func(v value.Value) bool { return address.MatchString(v.Text) }) {
		return false
	}
	if g.followsFileRecord(i) {
		return true
	}
	if names < width && (bestWidth > 1 || !g.gapAbove(i) && names < 2 || g.isData(i)) {
		return false
	}
	if width == 1 {
		// A title over a single column is set off by a blank row.
		title := g.rows[best].At(firstFilled(g.rows[best].Values())).Text
		return i == best+1 && best == 0 && bestWidth == 1 && len(g.columns) == 1 &&
			(caption || g.gapAbove(i) && len(strings.Fields(title)) > 1) &&
			!strings.ContainsAny(row[0].Text, "0123456789@/") && g.hasLabelOver(i, hasDigits)
	}
	for _, above := range g.rows[best:i] {
		n := filled(above.Values())
		if !isCaption(above.Values()) && (n >= width && !g.isGroupRow(above, i) || n > 2 && labels(above.Values()) < n) {
			return false
		}
	}
	wider := countFunc(g.below(i), func(r gridRow) bool { return filled(r.Values()) > bestWidth })
	mostlyWider := 2*wider > len(g.below(i))
	return caption || g.hasLabelOver(i, isTyped) || g.isGroupRow(g.rows[i-1], i) ||
		mostlyWider && i-best <= 8 && (g.gapAbove(i) || 2*bestWidth <= width) ||
		i == len(g.rows)-1 && bestWidth == 1 && g.gapAbove(i) && (i == best+1 || width > 2)
}

// followsFileRecord reports a line of names that is as long as the lines under it, where the file's first line has
// numbers and another length. That one describes the file, as in DATEV's exports.
func (g *grid) followsFileRecord(i int) bool {
	first, row := g.rows[0], g.rows[i]
	return i == 1 && first.fields != row.fields && labels(row.Values()) == filled(row.Values()) && filled(row.Values()) > 2 &&
		slices.ContainsFunc(first.Values(), func(v value.Value) bool { return isAmount(v) && !isPeriod(v) }) &&
		g.hasLabelOver(i, isTyped) && !slices.ContainsFunc(g.below(i), func(r gridRow) bool { return r.fields != row.fields })
}

// isGroupRow reports whether merged cells tie upper to row i as one header.
func (g *grid) isGroupRow(upper gridRow, i int) bool {
	if upper.Number+1 != g.rows[i].Number || filled(upper.Values()) < 2 {
		return false
	}
	spansColumns := func(m xlsx.Area) bool {
		next, inUse := g.slots[m.Left+1]
		return m.Top == upper.Number && m.Bottom == m.Top && m.Right > m.Left && inUse && !g.rows[i].At(next).Blank()
	}
	spansBothRows := func(m xlsx.Area) bool { return m.Top == upper.Number && m.Bottom == m.Top+1 }
	return slices.ContainsFunc(g.merges, spansColumns) &&
		(g.hasLabelOver(i, isTyped) || slices.ContainsFunc(g.merges, spansBothRows))
}

func isTyped(v value.Value) bool   { return !isLabel(v) }
func hasDigits(v value.Value) bool { return strings.ContainsAny(v.Text, "0123456789@") }

// hasLabelOver reports whether row i has a label over a column in which most values pass the test other.
func (g *grid) hasLabelOver(i int, other func(value.Value) bool) bool {
	for c, v := range g.rows[i].Values() {
		if !isLabel(v) || isPlaceholder(v) {
			continue
		}
		balance := 0
		for _, r := range g.below(i) {
			switch {
			case r.At(c).Blank():
			case other(r.At(c)):
				balance++
			default:
				balance--
			}
		}
		if balance > 0 {
			return true
		}
	}
	return false
}

// isData reports whether row i cannot be a header, since it has numbers or
// dates just as the next row does. Years and dates may head columns of amounts.
func (g *grid) isData(i int) bool {
	row := g.rows[i].Values()
	if labels(row) == filled(row) || g.hasLabelOver(i, isTyped) {
		return false
	}
	for c, v := range row {
		if !v.Blank() && !isLabel(v) && (!isPeriod(v) || i+1 < len(g.rows) && isPeriod(g.rows[i+1].At(c))) {
			return true
		}
	}
	return false
}

// isNotes reports whether the sheet is a cover or instructions, not a table.
func (g *grid) isNotes(header int) bool {
	values := g.rows[header].Values()
	if filled(values) > 1 {
		return filled(values) == 2 && isCaption(values)
	}
	if notesName.MatchString(g.Sheet) {
		return true
	}
	sentences := countFunc(append(slices.Clone(g.below(header)), g.rows[header]), func(r gridRow) bool {
		return len(strings.Fields(r.At(firstFilled(r.Values())).Text)) > 3 || isCaption(r.Values())
	})
	return 3*sentences > len(g.below(header))
}

// takeHeader names the columns after row h, and drops it and all above it.
func (g *grid) takeHeader(h int, guessed bool) {
	g.HeaderRow = g.rows[h].Number
	names := make([]string, len(g.columns))
	for c, v := range g.rows[h].Values() {
		names[c] = value.CollapseSpaces(v.Text)
	}
	g.titles = slices.Clone(g.rows[:h])
	above := g.titles
	if h > 0 && !g.gapAbove(h) && filled(g.rows[h-1].Values()) > 1 && !isCaption(g.rows[h-1].Values()) &&
		!g.followsFileRecord(h) {
		own := slices.Clone(names)
		addGroups(names, g.rows[h-1].Values(), !guessed)
		if !slices.Equal(own, names) || g.isGroupRow(g.rows[h-1], h) {
			above = above[:h-1] // it is part of the header
		}
	}
	// A plain title needs no word; more than that could be someone's data.
	beyondTitle := len(above) > 0 && (len(above) > 3 || !g.gapAbove(h) && !g.hasLabelOver(h, isTyped) ||
		slices.ContainsFunc(above, func(r gridRow) bool { return filled(r.Values()) > 1 }))
	if guessed && beyondTitle {
		g.warnf(g.HeaderRow, "this is taken as the header, and what is above it (row %s) is passed over. "+
			"Set HeaderRow to confirm or correct that", rowNumbers(above))
	}
	if beyondTitle || g.options.HeaderRow > 0 {
		for _, r := range above {
			g.notePassed(r.Row, "it is above the header")
		}
	}
	g.rows = g.rows[h+1:]

	var slots []int
	for c, name := range names {
		if name != "" || slices.ContainsFunc(g.rows, func(r gridRow) bool { return !r.At(c).Blank() }) {
			slots = append(slots, c)
		}
	}
	taken := map[string]int{}
	for _, name := range names {
		taken[value.Fold(name)] = -1
	}
	g.repeatedAt = map[int]int{}
	for i, c := range slots {
		name := names[c]
		first, seen := taken[value.Fold(name)]
		g.unnamed = append(g.unnamed, name == "" || first >= 0 && seen)
		if name == "" {
			name = "Column " + value.ColumnLetters(g.columns[c])
		} else if first >= 0 && seen {
			g.repeatedAt[first] = g.columns[c]
			name = fmt.Sprintf("%s (%s)", name, value.ColumnLetters(g.columns[c]))
			g.warnf(g.HeaderRow, "columns %s and %s are both headed %s. The second is read as %s",
				value.ColumnLetters(g.columns[slots[first]]), value.ColumnLetters(g.columns[c]),
				wording.Quote(names[c]), wording.Quote(name))
		}
		for _, clash := taken[value.Fold(name)]; clash && name != names[c]; _, clash = taken[value.Fold(name)] {
			name += "'"
		}
		taken[value.Fold(name)] = i
		g.Columns = append(g.Columns, name)
	}
	g.keepSlots(slots)
	g.ColumnNumbers = g.columns
}

// addGroups completes names from the upper row of a two-row header: a blank
// name takes the text above it, and a repeated one is prefixed by its group's.
func addGroups(names []string, upper []value.Value, declared bool) {
	// A row of groups has gaps, or a group's name over each of its columns.
	isGroups := declared || filled(upper) < len(upper) || len(slices.Compact(slices.Clone(upper))) < len(upper)
	count := map[string]int{}
	for _, name := range names {
		count[value.Fold(name)]++
	}
	group := ""
	for c, name := range names {
		if !upper[c].Blank() {
			group = value.CollapseSpaces(upper[c].Text)
		}
		if name == "" && isLabel(upper[c]) && isGroups {
			names[c] = group
		} else if name != "" && count[value.Fold(name)] > 1 && group != "" && group != name {
			names[c] = group + " " + name
		}
	}
}
