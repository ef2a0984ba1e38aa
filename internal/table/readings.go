package table

import (
	"strings"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// vote gathers what a column shows about a choice between two readings.
type vote struct {
	first, second int   // a row that can only be read that way, or 0
	doubtful      []int // the positions of rows that can be read both ways
}

func (v *vote) add(i, row int, first, second, same bool) {
	switch {
	case first && second && !same:
		v.doubtful = append(v.doubtful, i)
	case first && !second && v.first == 0:
		v.first = row
	case second && !first && v.second == 0:
		v.second = row
	}
}

// attachReadings decides column c's date order and decimal mark, and notes
// them on the values that cannot be decoded without.
func (t *Table) attachReadings(c int, o Options) {
	var dates, marks vote
	trueDates, swappable := 0, 0
	for i, row := range t.Rows {
		v := row.Values[c]
		if v.Kind == value.Date || v.Kind == value.DateTime {
			if trueDates++; v.Text[8:10] <= "12" {
				swappable++
			}
		}
		if v.Kind != value.Text || len(v.Text) > value.MaxTyped {
			continue
		}
		s := value.ToASCII(v.Text)
		if strings.ContainsAny(s, ".,") {
			if point, comma := value.ParseNumber(s); point != "" || comma != "" {
				marks.add(i, row.Number, point != "", comma != "", point == comma)
				continue
			}
		}
		if value.StartsLikeDate(s) {
			dmy, mdy := value.ParseDate(s)
			dates.add(i, row.Number, !dmy.IsZero(), !mdy.IsZero(), dmy.Equal(mdy))
		}
	}
	t.settle(c, dates, "DateOrder", o.DateOrder, value.DayFirst, value.MonthFirst)
	t.settle(c, marks, "DecimalMark", o.DecimalMark, value.DecimalPoint, value.DecimalComma)
	if row := max(dates.first, dates.second); row > 0 && dates.doubtful == nil && trueDates > 1 && swappable == trueDates {
		t.warnf(row, "column %s mixes true dates with dates left as text, as when Excel imports them in the wrong order. Check that day and month are not swapped", wording.Quote(t.Columns[c]))
	}
}

func (t *Table) settle(c int, v vote, name, setting string, first, second value.Hint) {
	if v.doubtful == nil {
		return
	}
	var r value.Hint
	switch {
	case v.first > 0 && v.second == 0:
		r = first
	case v.second > 0 && v.first == 0:
		r = second
	case setting == first.String():
		r = first
	case setting == second.String():
		r = second
	}
	if setting != "" && setting != r.String() {
		t.warnf(max(v.first, v.second), "%s is %q, but this row's %s can only be read as %q, so the whole column is read that way",
			name, setting, wording.Quote(t.Columns[c]), r.String())
	}
	for _, i := range v.doubtful {
		t.Rows[i].Values[c] = value.WithHint(t.Rows[i].Values[c], r)
	}
}
