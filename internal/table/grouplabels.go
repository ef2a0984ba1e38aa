package table

import (
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

// Excel's Subtotal ends each group with its name and one word, such as "Acme Max", and the table with "Grand Max".
// What some of those rows prove holds for them all, so one that is out of date is found too.

// labelledRows are the rows that put the same words beside the name of their group.
type labelledRows struct {
	rows    []int
	totals  int  // those already found
	follow  int  // those whose numbers follow from their group's
	lacking int  // those that lack what their group's last row has
	long    bool // one of them follows from several rows
}

// findGroupLabels must come after findTotals.
func (s *nonDataRows) findGroupLabels() {
	for c := range s.width {
		if s.columns[c].isTyped() && s.columns[c].typed == s.columns[c].filled && !s.key[c] {
			continue
		}
		for words, l := range s.labelsIn(c) {
			n, next := len(l.rows), l.rows[len(l.rows)-1]+1
			hasGrand := next < len(s.rows) && namesValue(value.Trim(s.cells(next)[c].Text), words) &&
				shapeOf(s.cells(next)) == shapeOf(s.cells(next-1)) && !slices.ContainsFunc(s.rows[next+1:], isFullRow)
			lack, follow := l.lacking == n, l.follow == n
			if hasGrand {
				l.rows = append(l.rows, next)
			}
			if lack && (totalWord.MatchString(words) || n > 1 && (follow || hasGrand || 2*l.totals >= n)) ||
				hasGrand && follow && (lack || l.long) {
				for _, i := range l.rows {
					s.found[i] = totalsRow
				}
			}
		}
	}
}

func isFullRow(r gridRow) bool { return filled(r.Values()) > 1 && !isCaption(r.Values()) }

// labelsIn gathers the rows that name the group above them in column c, by their other words.
func (s *nonDataRows) labelsIn(c int) map[string]*labelledRows {
	all := map[string]*labelledRows{}
	name, start, end := "", 0, 0 // the group, and its rows
	for i := range s.rows {
		text := value.Trim(s.rows[i].At(c).Text)
		if !namesValue(text, name) || i-end > maxFigures || !s.hasOnlyNumbersBeside(i, c, end-1) {
			if text != "" && text != name || end < i {
				name, start = text, i
			}
			end = i + 1
			continue
		}
		words := value.Trim(strings.Replace(text, name, "", 1))
		if all[words] == nil {
			all[words] = &labelledRows{}
		}
		l := all[words]
		l.rows = append(l.rows, i)
		if s.found[i] == totalsRow {
			l.totals++
		}
		if lacksAny(s.cells(i), &s.rows[end-1]) {
			l.lacking++
		}
		if s.followsFrom(i, s.rows[start:end]) {
			l.follow++
			l.long = l.long || end-start > 1
		}
		if end-start > maxFlatGroup {
			name = "" // so that no long group is gone through twice
		}
	}
	return all
}

// hasOnlyNumbersBeside reports a row with a number, and no text or date that row j has not, but for its label.
func (s *nonDataRows) hasOnlyNumbersBeside(i, label, j int) bool {
	for c, v := range s.cells(i) {
		if c != label && !isBlankOrDash(v) && v.Text != s.cells(j)[c].Text && (!isAmount(v) || s.key[c]) {
			return false
		}
	}
	return slices.ContainsFunc(s.cells(i), isAmount)
}

// followsFrom reports whether each number of row i is the sum, the count, the average or an extreme of the lines.
func (s *nonDataRows) followsFrom(i int, lines []gridRow) bool {
	group := newSums(len(lines), s.width)
	for n := range lines {
		group.terms = append(group.terms, &lines[n])
	}
	for c, v := range s.cells(i) {
		numbers := appendNumbers(nil, c, v)
		if numbers != nil && !slices.ContainsFunc(numbers, func(n number) bool {
			return n.value == float64(len(lines)) || group.from(0, series{column: c, mark: n.mark}).equals(n.value) ||
				statisticAmong(n, group.terms)&^isRate != 0
		}) {
			return false
		}
	}
	return true
}
