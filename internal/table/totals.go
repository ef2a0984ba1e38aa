package table

import (
	"math"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

// verdict is what a row's own signs say of it.
type verdict int

const (
	isTransaction verdict = iota
	isPossible            // it is a total if the rows like it are sums too
	isTotal
)

// likeness is what possible totals may share: a blank column, or a label in a column.
type likeness struct {
	column int
	label  string // "" for a blank
}

// tally counts the rows of one likeness.
type tally struct {
	sums, longSums int // those that add up other rows, and two or more
	rows           int
}

// totalsPass goes once through the rows, down or up, and judges each by the transactions before it.
type totalsPass struct {
	*nonDataRows
	sums
	step      int // 1 is down, and -1 up
	hasHidden bool
	starts    []int       // the positions in sums.terms at which a run may begin
	last      []lastValue // by column
	budget    int         // see findRun

	// alike is nil in a trial, which takes possible totals for such. It then holds the trial's seen.
	alike, seen map[likeness]tally
	totals      map[int]run // by position in the grid
	possible    bool        // some row was only possibly a total
	doubtful    []int       // rows that are kept though they equal all those above
}

// lastValue is the last that a column held, and the transaction since which it has held no other.
type lastValue struct {
	text  string
	since int
}

// findTotals finds the totals that stand under their rows, and then those that stand above them.
func (s *nonDataRows) findTotals() {
	for _, step := range []int{1, -1} {
		p := s.passTotals(step, nil)
		if p.possible {
			p = s.passTotals(step, p.countAlike())
		}
		for i := range p.totals {
			s.found[i] = totalsRow
		}
		if step == 1 {
			p.findFooter()
		}
		for _, i := range p.doubtful {
			s.warnf(s.rows[i].Number, "this row (%s) equals the sum of those above it, and is read as a transaction. "+
				"If it is a total, delete it, or label it Total and set TotalsRows to skip", quoteRow(s.cells(i)))
		}
	}
}

func (s *nonDataRows) passTotals(step int, alike map[likeness]tally) *totalsPass {
	all := s.rows
	p := &totalsPass{
		nonDataRows: s, sums: sums{running: map[series][]partialSum{}}, step: step, alike: alike,
		hasHidden: slices.ContainsFunc(all, func(r gridRow) bool { return r.Hidden }),
		last:      make([]lastValue, s.width), budget: 20*len(all) + 10_000,
		seen: map[likeness]tally{}, totals: map[int]run{},
	}
	for n := range all {
		i, gap := n, s.gapAbove(n)
		if step < 0 {
			i = len(all) - 1 - n
			gap = n > 0 && s.gapAbove(i+1)
		}
		if gap || s.found[i] != "" {
			p.beginRun()
		}
		if s.found[i] != "" || filled(s.cells(i)) == 0 {
			continue
		}
		if r, total := p.judge(i); total {
			p.totals[i] = r
			p.beginRun()
		} else {
			p.add(i)
		}
	}
	return p
}

func (p *totalsPass) beginRun() {
	if len(p.starts) == 0 || p.starts[len(p.starts)-1] != len(p.terms) {
		p.starts = append(p.starts, len(p.terms))
	}
}

// add takes row i as a transaction.
func (p *totalsPass) add(i int) {
	for c, v := range p.cells(i) {
		if text := value.Trim(v.Text); text != "" && text != p.last[c].text {
			p.last[c] = lastValue{text, len(p.terms)}
		}
	}
	p.terms = append(p.terms, &p.rows[i])
	if p.width > 2 && filled(p.cells(i)) == 1 { // perhaps the heading of a group
		p.beginRun()
	}
}

// judge reports whether row i is a total, and of what.
func (p *totalsPass) judge(i int) (run, bool) {
	if p.rows[i].sumsColumn {
		return run{}, true
	}
	row := p.cells(i)
	// A total above its rows always leaves something blank, or it would have been found by its word.
	if p.step < 0 && (len(p.terms) == 0 || !lacksAny(row, p.terms[len(p.terms)-1])) {
		return run{}, false
	}
	p.focus(i)
	if p.hasOwnCode(row) {
		return run{}, false
	}
	s := p.signsOf(row)
	v := isTransaction
	if s.mark != noMark && p.isMarkedTotal(i, s) {
		v = isTotal
	} else if s.codes == 0 && s.terms > 0 {
		if s.mark != noMark { // the cell is a name like any other
			s.others = append(s.others, s.markedAt)
		}
		v = p.judgeSum(i, s)
	}
	if v == isTransaction {
		return run{}, false
	}
	likenesses := p.likenessesOf(row, s)
	for _, l := range likenesses {
		t := p.seen[l]
		t.sums++
		if s.terms > 1 {
			t.longSums++
		}
		p.seen[l] = t
	}
	if v == isTotal {
		return s.run, true
	}
	p.possible = true
	if p.alike == nil {
		// A row with a name of its own that equals one other is too common to take out of the sums on trial.
		return s.run, s.terms > 1 || len(s.others) == 0 || p.namesGroup(value.Trim(row[s.others[0]].Text)) != "" ||
			p.isUnlikeColumn(s.others[0], row[s.others[0]])
	}
	return s.run, slices.ContainsFunc(likenesses, func(l likeness) bool { return p.isPattern(l, s) })
}

// isLast reports whether nothing but notes follows row i, on the way down.
func (p *totalsPass) isLast(i int) bool {
	rest := p.rows[i+1:]
	return p.step > 0 && len(rest) <= 5 && !slices.ContainsFunc(rest, func(r gridRow) bool {
		return filled(r.Values[:p.width]) > 1 && !isCaption(r.Values)
	})
}

// isMarkedTotal judges a row with a word or star. It needs a second sign, since a vendor may be called Total.
func (p *totalsPass) isMarkedTotal(i int, s signs) bool {
	row := p.cells(i)
	cell := row[s.markedAt]
	leads, bare := s.markedAt == firstFilled(row), len(s.others) == 0
	lacks, lacksUsual := len(s.lacks) > 0, p.lacksUsual(row)
	unlike := p.isUnlikeColumn(s.markedAt, cell)
	long, last := s.terms > 1, p.isLast(i)
	switch {
	case alsoAName.MatchString(cell.Text) && !unlike:
		return long && bare && s.codes == 0 && (s.telling || last && s.start == 0 && !s.loose)
	case s.codes > 0: // which may be a batch's number
		return s.mark >= labelled && s.keyCodes == 0 && long && leads && (lacks || unlike && bare && last)
	case s.mark == starred:
		return long || s.terms == 1 && (lacks || bare) || lacksUsual && filled(row) > 1 && (bare || p.lacksMost(row))
	case s.mark == mentioned:
		namesGroup := p.namesGroup(value.Trim(cell.Text)) != ""
		return lacksUsual && p.columns[s.markedAt].isTyped() || // such as "Sum: 30.5"
			leads && unlike && (bare || long) ||
			bare && namesGroup && (s.terms > 0 || lacksUsual) ||
			bare && long && (lacks && s.telling || leads && last && s.start == 0 && s.terms > 2 && !s.loose)
	case long:
		return leads || lacks || bare
	case leads && unlike, onlyATotal.MatchString(cell.Text):
		return bare || lacksUsual
	case s.terms == 1 && bare && (lacks || s.repeats || last && len(p.terms) == 1):
		return true
	}
	return bare && (lacksUsual || unlike && s.repeats || leads && last && p.exceedsAll(row))
}

// exceedsAll reports whether a number in row is greater than each one above it, as even a stale total is.
func (p *totalsPass) exceedsAll(row []value.Value) bool {
	return len(p.terms) > 1 && slices.ContainsFunc(numbersIn(row), func(n number) bool {
		sum := p.from(0, series{column: n.column, mark: n.mark})
		return sum.terms > 1 && math.Abs(n.value) > math.Abs(sum.sum)/2 && !slices.ContainsFunc(p.terms, func(r *gridRow) bool {
			above, _ := toFloat(r.Values[n.column], n.mark)
			return math.Abs(above) >= math.Abs(n.value) && above*n.value > 0
		})
	})
}

// judgeSum judges a row that has no code of its own and equals a sum, by what else it lacks or holds.
func (p *totalsPass) judgeSum(i int, s signs) verdict {
	row := p.cells(i)
	long, lacks := s.terms > 1, len(s.lacks) > 0
	if len(s.others) > 1 || !long && s.loose {
		return isTransaction
	}
	// Small round amounts equal a sum by chance, so with those only the key is sign enough.
	lacksKey := slices.ContainsFunc(s.lacks, func(c int) bool { return p.key[c] || s.telling && areCodes(p.ends(s.run, c)) })
	closes := long && lacks && !s.loose && p.isLast(i) && p.lacksMost(row)
	if len(s.others) == 0 {
		lead := slices.IndexFunc(p.columns, columnProfile.usuallyFilled)
		lacksLead := lacks && lead >= 0 && isBlankOrDash(row[lead])
		switch {
		case closes, lacksKey && (long || p.step > 0), long && (s.counts || lacksLead):
			return isTotal
		case lacks:
			return isPossible
		}
		return isTransaction
	}
	c := s.others[0]
	namesGroup := p.namesGroup(value.Trim(row[c].Text)) != ""
	unlike := p.isUnlikeColumn(c, row[c]) || areCodes(p.ends(s.run, c)) && !hasDigits(row[c])
	whole := s.start == 0 && p.isLast(i) && isLabel(row[c]) && !s.loose
	switch {
	case closes, long && (lacksKey || s.counts || unlike || namesGroup), whole && s.terms > 4:
		return isTotal
	case whole && s.terms > 2:
		p.doubtful = append(p.doubtful, i)
	case lacks, isLabel(row[c]) && (s.repeats || namesGroup || unlike):
		return isPossible
	}
	return isTransaction
}

// likenessesOf gives a row's label without its group's name, and the blanks that a transaction would fill.
func (p *totalsPass) likenessesOf(row []value.Value, s signs) []likeness {
	var all []likeness
	for _, c := range s.lacks {
		if len(s.others) == 0 || p.columns[c].holdsCodes() {
			all = append(all, likeness{column: c})
		}
	}
	if len(s.others) == 1 && isLabel(row[s.others[0]]) {
		label := value.Trim(row[s.others[0]].Text)
		if group := p.namesGroup(label); group != "" {
			label = strings.Replace(label, group, "", 1)
		}
		all = append(all, likeness{s.others[0], label})
	}
	return all
}

// countAlike adds to what a trial has seen how many rows have each likeness at all.
func (p *totalsPass) countAlike() map[likeness]tally {
	for i := range p.rows {
		row := p.cells(i)
		if p.found[i] != "" || filled(row) < 2 {
			continue
		}
		for c, v := range row {
			l := likeness{c, value.Trim(v.Text)}
			if isBlankOrDash(v) {
				l.label = ""
			}
			if t, seen := p.seen[l]; seen {
				t.rows++
				p.seen[l] = t
			}
		}
	}
	return p.seen
}

// isPattern reports whether the rows of a likeness are sums too often for chance: half of those with the blank,
// or all of those with the label. A row that merely equals one other needs company.
func (p *totalsPass) isPattern(l likeness, s signs) bool {
	t := p.alike[l]
	if l.label != "" {
		return t.sums > 1 && t.longSums > 0 && t.sums >= t.rows
	}
	return t.sums > 0 && 2*t.sums >= t.rows && (s.terms > 1 || t.sums > 1 && (t.longSums > 0 || p.step > 0 && t.sums >= t.rows))
}

// findFooter takes in the last rows if they follow a total and lack what identifies a transaction:
// the tax on a grand total, or a bare number that is out of date.
func (p *totalsPass) findFooter() {
	if len(p.totals) == 0 || len(p.terms) < 2 {
		return
	}
	var footer []int
	for i := len(p.rows) - 1; i >= 0 && len(footer) < 10; i-- {
		row := p.cells(i)
		if r, total := p.totals[i]; total {
			lead := firstFilled(row)
			isGrand := r.start == 0 && lead >= 0 && row[lead].Text != p.terms[0].Values[lead].Text
			for _, j := range footer {
				if isGrand || labels(p.cells(j)) == 0 {
					p.found[j] = totalsRow
				}
			}
		} else if p.found[i] == "" && len(numbersIn(row)) > 0 {
			if !p.mayBeFooter(row) {
				return
			}
			footer = append(footer, i)
		}
	}
}

func (p *totalsPass) mayBeFooter(row []value.Value) bool {
	lacksCode := false
	for c, v := range row {
		if isDate(v) {
			return false
		}
		first, second := p.terms[0].Values[c], p.terms[1].Values[c]
		if hasDigits(v) && !strings.Contains(v.Text, " ") && c < len(row)-1 && (p.key[c] || areCodes(first, second)) {
			return false
		}
		lacksCode = lacksCode || (p.key[c] || areCodes(first, second)) && (v.Blank() || isLabel(v))
	}
	return lacksCode && labels(row) <= 1 && lacksAny(row, p.terms[0])
}
