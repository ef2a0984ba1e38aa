package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

// A grand total tests the whole reading: the rows that are kept must add up to it.

// mismatch is a grand total that they do not add up to.
type mismatch struct {
	row     int // its number, or 0 if there is none
	text    string
	isStale bool // the total is at fault, and the reading may stand
}

// reconcile looks at the totals that end the table.
func (s *nonDataRows) reconcile() mismatch {
	if !slices.Contains(s.found, totalsRow) {
		return mismatch{}
	}
	kept := s.keptRows()
	if len(kept) == 0 {
		return mismatch{}
	}
	end := kept[len(kept)-1] + 1
	if !slices.Contains(s.found[end:], totalsRow) {
		return mismatch{}
	}
	p := s.addUp(end, func(gridRow) bool { return true })
	unstruck := p
	if slices.ContainsFunc(s.rows, func(r gridRow) bool { return s.struck[r.Number] != nil }) {
		unstruck = s.addUp(end, func(r gridRow) bool { return s.struck[r.Number] == nil })
	}
	grand := -1
	for i := end; i < len(s.rows) && s.found[i] != figureRow; i++ { // a total under a tax includes it
		row := s.cells(i)
		if s.found[i] != totalsRow {
			continue
		}
		r := p.findRun(row, numbersIn(row))
		if r.terms == 0 {
			r = unstruck.findRun(row, numbersIn(row))
		}
		addsUp := r.terms > 1 || r.terms == 1 && p.beginsRun(r.start)
		switch {
		case addsUp && r.start == 0:
			return mismatch{}
		case !addsUp && grand < 0 && p.isGrandTotal(i, end):
			grand = i
		}
	}
	if grand < 0 {
		return mismatch{}
	}
	return p.explain(grand, kept)
}

// addUp takes as transactions those of the rows before end that are kept and pass the test.
func (s *nonDataRows) addUp(end int, use func(gridRow) bool) *totalsPass {
	p := s.newPass(1)
	for i, r := range s.rows[:end] {
		if s.found[i] != "" || s.gapAbove(i) {
			p.beginRun()
		}
		if s.found[i] == totalsRow {
			p.totals[i] = run{}
		} else if s.found[i] == "" && use(r) {
			p.add(i)
		}
	}
	return p
}

// isGrandTotal tells it from the last group's total, and from an average or another figure.
func (p *totalsPass) isGrandTotal(i, end int) bool {
	found, c := p.markOf(p.cells(i))
	label := ""
	if found != noMark {
		label = strings.ToLower(p.cells(i)[c].Text)
	}
	if strings.Contains(label, "average") || found == noMark && p.statisticOf(i, 0, len(p.terms))&^isRate != 0 {
		return false
	}
	return len(p.totals) == 0 || slices.Contains(p.found[end:i], totalsRow) || strings.Contains(label, "grand")
}

// explain compares the last amount of the grand total in row i with the sum of its column.
func (p *totalsPass) explain(i int, kept []int) mismatch {
	var total number
	var sum partialSum
	for _, n := range numbersIn(p.cells(i)) {
		// Of two ways to read one cell, that in which more of its column are numbers is right.
		each := p.from(0, series{column: n.column, mark: n.mark})
		if each.terms > 0 && (n.column != total.column || each.terms > sum.terms) {
			total, sum = n, each
		}
	}
	if sum.terms == 0 || sum.equals(-total.value) { // the latter balances the rows
		return mismatch{}
	}
	text := fmt.Sprintf("row %d looks like the grand total (%s), but the rows that are read as work add up to %s in %s",
		p.rows[i].Number, quoteRow(p.cells(i)), strconv.FormatFloat(sum.sum, 'f', 2, 64), p.Columns[total.column])
	return mismatch{p.rows[i].Number, text, p.isStale(total, sum, kept)}
}

// isStale reports whether a total differs from the sum for a reason that leaves the rows as they are read.
func (p *totalsPass) isStale(total number, sum partialSum, kept []int) bool {
	if sum.equals(2*total.value) || sum.equals(3*total.value) {
		return false // each amount is in a subtotal too
	}
	excess := sum.sum - total.value
	isRounding := math.Abs(excess) <= min(float64(sum.terms+1)/2, math.Abs(total.value)/200)
	rowsWereAdded := slices.ContainsFunc(p.running(series{column: total.column, mark: total.mark}),
		func(first partialSum) bool { return first.terms > 1 && first.equals(total.value) })
	if isRounding || rowsWereAdded {
		return true
	}
	for i := range p.rows[:kept[len(kept)-1]+1] {
		amount, _ := toFloat(p.cells(i)[total.column], total.mark)
		found, _ := p.markOf(p.cells(i))
		isLost := p.found[i] != "" && found == noMark && math.Abs(excess+amount) < 0.006
		isInvented := p.found[i] == "" && math.Abs(excess-amount) < 0.006 && !hasDocument(p.cells(i))
		if isLost || isInvented {
			return false
		}
	}
	c := p.documentColumn(kept)
	return math.Abs(sum.sum) < math.Abs(total.value) || c >= 0 && len(p.lackingIn(c, kept)) == 0
}

func hasDocument(row []value.Value) bool {
	for c := range row {
		if isDocument(row, c) {
			return true
		}
	}
	return false
}

// doubtLoneSum takes back the only total of a table, if it has its name and stands among other rows with nothing to
// show for it but a sum and a missing text.
func (s *nonDataRows) doubtLoneSum() {
	i := slices.Index(s.found, totalsRow)
	if i < 1 || s.hasGroups || slices.Contains(s.found[i+1:], totalsRow) || s.rows[i].sumsColumn || s.rows[i].addsCells {
		return
	}
	row, above := s.cells(i), s.cells(i-1)
	if found, _ := s.markOf(row); found != noMark || !isLabel(row[0]) || row[0].Text != above[0].Text ||
		!slices.ContainsFunc(s.rows[i+1:], isFullRow) {
		return
	}
	for c, v := range row {
		if !hasDigits(v) && hasDigits(above[c]) || s.key[c] && v.Blank() {
			return
		}
	}
	s.found[i] = unsureSum
}
