package table

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/value"
)

// sums holds transactions in the order in which they were met, and adds up any last part of them in constant time.
type sums struct {
	terms   []*gridRow
	running map[series][]partialSum // each is extended when it is asked for
}

// series says which numbers are added.
type series struct {
	column, mark int // see toFloat
	filter
}

// filter leaves out rows, as a report does that totals each currency, or only what a filter shows.
type filter struct {
	currency       string // "" is any
	currencyColumn int
	visibleOnly    bool
}

func (f filter) passes(r *gridRow) bool {
	return (!f.visibleOnly || !r.Hidden) && (f.currency == "" || value.Trim(r.Values[f.currencyColumn].Text) == f.currency)
}

type partialSum struct {
	sum   float64
	terms int // that are not zero
}

// from adds up a series from the transaction at start to the last.
func (s *sums) from(start int, of series) partialSum {
	running := s.running[of]
	if running == nil {
		running = []partialSum{{}}
	}
	if len(running) <= len(s.terms) {
		for _, r := range s.terms[len(running)-1:] {
			next := running[len(running)-1]
			if n, ok := toFloat(r.Values[of.column], of.mark); ok && n != 0 && of.passes(r) {
				next = partialSum{next.sum + n, next.terms + 1}
			}
			running = append(running, next)
		}
		s.running[of] = running
	}
	last := running[len(running)-1]
	return partialSum{last.sum - running[start].sum, last.terms - running[start].terms}
}

// equals allows for a report that rounds each amount to cents and adds them unrounded.
func (p partialSum) equals(want float64) bool {
	rounding := min(0.006+0.005*math.Sqrt(float64(p.terms-1)), math.Abs(want)/500)
	return p.terms > 0 && math.Abs(p.sum-want) < 1e-5+rounding+math.Abs(want)*1e-12
}

// clockLength reads a time or duration, which may be typed as text.
func clockLength(v value.Value) (time.Duration, bool) {
	if v.Kind != value.Time && v.Kind != value.Text || !strings.Contains(v.Text, ":") {
		return 0, false
	}
	return value.ParseClock(value.Trim(v.Text))
}

func isClock(v value.Value) bool {
	_, ok := clockLength(v)
	return ok
}

// toFloat reads v with a decimal point (mark 0) or comma (mark 1). A duration is a number of hours.
func toFloat(v value.Value, mark int) (float64, bool) {
	if length, ok := clockLength(v); ok {
		return length.Hours(), true
	}
	text := v.Text
	if v.Kind == value.Text {
		point, comma := value.ParseNumber(text)
		text = [2]string{point, comma}[mark]
	} else if v.Kind != value.Number {
		return 0, false
	}
	if text == "" {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// number is a cell of the row that is judged, read with one decimal mark.
type number struct {
	column, mark int
	value        float64
}

func numbersIn(row []value.Value) []number {
	var numbers []number
	for c, v := range row {
		for mark := range 2 {
			if n, ok := toFloat(v, mark); ok && (mark == 0 || v.Kind == value.Text) {
				numbers = append(numbers, number{c, mark, n})
			}
		}
	}
	return numbers
}

// run is the transactions that a row adds up.
type run struct {
	start   int
	terms   int          // 0 if it adds up none
	columns map[int]bool // those that hold the sums
	telling bool         // a sum has three digits that matter, so it is hardly chance
}

// match returns the run from start, if some of the numbers are its sums.
func (s *sums) match(start int, numbers []number, f filter) run {
	r := run{start: start}
	for _, n := range numbers {
		if p := s.from(start, series{n.column, n.mark, f}); p.equals(n.value) {
			if r.columns == nil {
				r.columns = map[int]bool{}
			}
			r.terms, r.columns[n.column] = max(r.terms, p.terms), true
			digits := strings.Trim(strconv.FormatFloat(math.Abs(n.value), 'f', -1, 64), "0.")
			r.telling = r.telling || p.terms > 1 && len(strings.Replace(digits, ".", "", 1)) > 2
		}
	}
	return r
}
