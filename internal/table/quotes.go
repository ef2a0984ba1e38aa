package table

import (
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

// joinedLines is a row of a text file whose quotes join lines that could each be a row. That happens where a
// program writes quotes as plain characters, and one text begins with a quote and a later one ends with one.
type joinedLines struct {
	row    int
	lines  int
	fields int // on each line, if quotes mean nothing
}

// noteJoinedLines takes the text of one row.
func (g *grid) noteJoinedLines(source string, row int) {
	source = strings.TrimRight(source, "\r\n")
	if !strings.Contains(source, "\n") {
		return
	}
	lines := slices.DeleteFunc(strings.Split(source, "\n"), func(line string) bool {
		return value.Trim(line) == "" || IsRule(line)
	})
	if len(lines) < 2 {
		return
	}
	separator := string(g.Separator)
	first := strings.Split(lines[0], separator)
	for _, line := range lines[1:] {
		fields := strings.Split(line, separator)
		if len(fields) != len(first) {
			return
		}
		// A text of several lines often holds commas or semicolons, as an address does, and hardly tabs or bars.
		if g.Separator != '\t' && g.Separator != '|' && !haveLikeEnds(first, fields) {
			return
		}
	}
	if len(first) > 1 {
		g.joined = append(g.joined, joinedLines{row, len(lines), len(first)})
	}
}

// haveLikeEnds reports two lines that both have digits in their first field or their last, and agree in the other.
func haveLikeEnds(a, b []string) bool {
	ends := func(fields []string) (first, last bool) {
		return hasDigits(value.TextValue(fields[0])), hasDigits(value.TextValue(fields[len(fields)-1]))
	}
	firstA, lastA := ends(a)
	firstB, lastB := ends(b)
	return firstA == firstB && lastA == lastB && (firstA || lastA)
}

// checkJoinedLines refuses a row whose lines each have as many fields as the header.
func (g *grid) checkJoinedLines(want int) error {
	for _, j := range g.joined {
		if j.fields == want {
			return g.errorf(j.row, "quotes join %d lines into one row, though each has the header's %d values. "+
				`If they are rows of their own, remove the " that begins the value, or export them as a workbook. `+
				"If it is one row, take the line breaks out of its value", j.lines, want)
		}
	}
	return nil
}
