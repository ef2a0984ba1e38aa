package table

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/value"
)

// The rows of a report may stand in groups, each under a heading or a sum of its own.

// maxFlatGroup is the most lines that a group may have where only its sum shows it.
const maxFlatGroup = 1000

// findLevels adds to each row's level the spaces that lead a label in its first column. One is a slip in typing.
func (s *nonDataRows) findLevels() {
	indent := func(i int, spaces string) {
		if utf8.RuneCountInString(spaces) > 1 && isLabel(s.rows[i].At(0)) {
			s.rows[i].level += int32(indentLevel * len(spaces))
		}
	}
	for i, r := range s.rows {
		text := r.At(0).Text
		indent(i, strings.TrimSuffix(text, strings.TrimLeftFunc(text, unicode.IsSpace)))
	}
	for _, in := range s.indents {
		if in.column != s.ColumnNumbers[0] {
			continue
		}
		if i, found := s.rowIndex(in.row); found {
			indent(i, in.spaces)
		}
	}
}

// group is a row and the sums of the lines that are one level deeper.
type group struct {
	head    int // its position in the grid
	numbers []number
	sums    []partialSum // one for each of the numbers
	lines   int
}

func (s *nonDataRows) newGroup(i int) group {
	numbers := numbersIn(s.cells(i))
	return group{head: i, numbers: numbers, sums: make([]partialSum, len(numbers))}
}

func (g *group) add(row []value.Value) {
	g.lines++
	for k, n := range g.numbers {
		term, _ := toFloat(row[n.column], n.mark)
		g.sums[k].add(term)
	}
}

// match returns the lines as a run, if the head holds a sum of theirs.
func (g *group) match() (r run) {
	for k, n := range g.numbers {
		if sum := g.sums[k]; sum.equals(n.value) {
			r.terms = max(r.terms, sum.terms)
			r.telling = r.telling || sum.terms > 1 && isTelling(n.value)
		}
	}
	return r
}

// findGroupSums finds the rows that add up the deeper ones under them or, failing that, above them.
func (s *nonDataRows) findGroupSums() {
	s.findLevels()
	if slices.ContainsFunc(s.rows, func(r gridRow) bool { return r.level != s.rows[0].level }) {
		s.hasGroups = s.takeGroups(s.groupsByLevel(1)) || s.takeGroups(s.groupsByLevel(-1))
	}
	if !s.hasGroups {
		for _, g := range s.groupsBySum() {
			s.found[g.head], s.hasGroups = totalsRow, true
		}
	}
}

// takeGroups marks the heads that add up their lines. To equal a single line may be chance, so if no group
// is longer, several such pairs must make up the table.
func (s *nonDataRows) takeGroups(groups []group) bool {
	var heads []int
	long := false
	for _, g := range groups {
		if r := g.match(); r.terms > 0 {
			heads, long = append(heads, g.head), long || r.terms > 1
		}
	}
	if 2*len(heads) < len(groups) || !long && len(heads) < max(2, len(s.rows)/2) {
		return false
	}
	for _, i := range heads {
		s.found[i] = totalsRow
	}
	return true
}

// groupsByLevel returns the rows with numbers that deeper ones follow, on the way down (1) or up (-1).
func (s *nonDataRows) groupsByLevel(step int) []group {
	var open, closed []group
	closeTo := func(depth int) {
		for _, g := range open[depth:] {
			if len(g.numbers) > 0 {
				closed = append(closed, g)
			}
		}
		open = open[:depth]
	}
	for n := range s.rows {
		i := s.inOrder(n, step)
		if s.found[i] != "" {
			continue
		}
		depth := len(open)
		for depth > 0 && s.rows[open[depth-1].head].level >= s.rows[i].level {
			depth--
		}
		closeTo(depth)
		if depth > 0 {
			open[depth-1].add(s.cells(i))
		}
		if n+1 < len(s.rows) && s.rows[i+step].level > s.rows[i].level {
			open = append(open, s.newGroup(i))
		}
	}
	closeTo(0)
	return closed
}

// groupsBySum finds the groups of a pivot table that has lost its indents: from the first row to the last, or to a
// grand total, each head is followed by the lines that it adds up. Round amounts need three such groups, unless
// a marked total adds up the heads, or the heads are names and their lines are codes.
func (s *nonDataRows) groupsBySum() []group {
	if len(s.rows) < 3 {
		return nil
	}
	var groups []group
	long, telling, namesOverCodes := 0, false, true
	grand := s.newGroup(len(s.rows) - 1)
	for i := 0; i < len(s.rows)-1; i++ {
		g := s.newGroup(i)
		for c, v := range s.cells(i) {
			if next := s.rows[i+1].At(c); areCodes(v, next) && len(v.Text) == len(next.Text) && c < s.width-1 {
				return nil // it has a document number, just as the next row has
			}
		}
		if found, _ := s.markOf(s.cells(i + 1)); found != noMark || lacksAny(s.cells(i+1), &s.rows[i]) && hasDocument(s.cells(i)) {
			return nil // it is a line, and its total is under it
		}
		isLine := func(j int) bool {
			return j < len(s.rows) && isLabel(s.cells(g.head)[0]) && !hasDigits(s.cells(g.head)[0]) && isDocument(s.cells(j), 0)
		}
		namesOverCodes = namesOverCodes && isLine(i+1)
		for g.match().terms == 0 || namesOverCodes && isLine(i+1) {
			i++
			if i == len(s.rows) || g.lines == maxFlatGroup {
				return nil
			}
			g.add(s.cells(i))
		}
		groups = append(groups, g)
		grand.add(s.cells(g.head))
		if r := g.match(); r.terms > 1 {
			long, telling = long+1, telling || r.telling
		}
	}
	last := groups[len(groups)-1]
	found, _ := s.markOf(s.cells(grand.head))
	isClosed := last.head+last.lines < grand.head && found == labelled && grand.match().terms > 0
	if isClosed && (namesOverCodes || long > 0) ||
		len(groups) > 1 && (telling || long > 2 || namesOverCodes) {
		return groups
	}
	return nil
}

// findHeadings finds the lone values that head a group. totals are those that stand under their rows.
func (s *nonDataRows) findHeadings(totals map[int]run) {
	var waiting, closed []int // lone rows at the top or under a total, and those of them that a total follows
	atStart := true
	for i := range s.rows {
		row := s.cells(i)
		if _, isTotal := totals[i]; isTotal {
			waiting = slices.DeleteFunc(waiting, func(h int) bool { return s.nameHeading(h, row) })
			closed, waiting, atStart = append(closed, waiting...), nil, true
		}
		switch {
		case s.found[i] != "":
		case hasCaptions(row) && s.columns[firstFilled(row)].holdsCodes() && s.lacksUsual(row):
			s.found[i] = headingRow
		case s.width == 1 || filled(row) != 1:
			atStart = false
		case s.standsOverLines(i):
			s.found[i] = headingRow
		case atStart:
			waiting = append(waiting, i)
		}
	}
	// One alone may be a transaction that lacks its amount.
	closed = slices.DeleteFunc(closed, func(h int) bool {
		c := firstFilled(s.cells(h))
		return s.columns[c].holdsCodes() && hasDigits(s.cells(h)[c])
	})
	if len(closed) > 1 {
		for _, h := range closed {
			s.found[h] = headingRow
		}
	}
}

// hasCaptions reports a row such as "A/C:, BOL001, Name:, Bolt Ltd", which names its own values and has blanks.
func hasCaptions(row []value.Value) bool {
	return isCaption(row) && filled(row) > 2 && filled(row) < len(row) && !isAmount(row[len(row)-1])
}

// nameHeading marks row h as a heading if a total names it, as "Total for Acme" does, and reports whether it does.
func (s *nonDataRows) nameHeading(h int, total []value.Value) bool {
	name := value.Trim(s.cells(h)[firstFilled(s.cells(h))].Text)
	named := slices.ContainsFunc(total, func(v value.Value) bool { return namesValue(value.Trim(v.Text), name) })
	if named {
		s.found[h] = headingRow
	}
	return named
}

// standsOverLines reports whether the lone value in row i has a line under it that begins further right, is deeper,
// or has a number, date or code where this has words.
func (s *nonDataRows) standsOverLines(i int) bool {
	c := firstFilled(s.cells(i))
	under := s.rows[i+1 : min(len(s.rows), i+1+maxTitleRows)]
	first := slices.IndexFunc(under, func(r gridRow) bool { return filled(r.Values()[:s.width]) > 1 })
	if first < 0 || s.found[i+1+first] == headerAgain {
		return false
	}
	line, v := under[first], s.cells(i)[c]
	if s.columns[c].holdsCodes() && s.columns[c].usuallyFilled() && hasDigits(v) {
		return false
	}
	lead := firstFilled(line.Values())
	second := lead + 1 + firstFilled(line.Values()[lead+1:])
	linesHaveDigits := hasDigits(line.At(c)) && 10*s.columns[c].digits >= 9*s.columns[second].filled
	return lead > c && s.found[i+1+first] == "" || line.level > s.rows[i].level ||
		lead == c && !hasDigits(v) && linesHaveDigits
}
