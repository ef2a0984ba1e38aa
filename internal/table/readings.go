package table

import "strings"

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
		if v.Kind == Date || v.Kind == DateTime {
			if trueDates++; v.Text[8:10] <= "12" {
				swappable++
			}
		}
		if v.Kind != Text || len(v.Text) > maxTyped {
			continue
		}
		s := tidy(v.Text)
		if strings.ContainsAny(s, ".,") {
			if point, comma := parseNumber(s); point != "" || comma != "" {
				marks.add(i, row.Number, point != "", comma != "", point == comma)
				continue
			}
		}
		if n := digitRun(s); n == 1 || n == 2 || len(s) > 3 && weekday.MatchString(strings.ToLower(s[:3])) {
			dmy, mdy := parseDate(s)
			dates.add(i, row.Number, !dmy.IsZero(), !mdy.IsZero(), dmy.Equal(mdy))
		}
	}
	t.settle(c, dates, "DateOrder", o.DateOrder, dayFirst, monthFirst)
	t.settle(c, marks, "DecimalMark", o.DecimalMark, decimalPoint, decimalComma)
	if row := max(dates.first, dates.second); row > 0 && dates.doubtful == nil && trueDates > 1 && swappable == trueDates {
		t.warnf(row, "column %s mixes true dates with dates left as text, as when Excel imports them in the wrong order. Check that day and month are not swapped", quote(t.Columns[c]))
	}
}

func (t *Table) settle(c int, v vote, name, setting string, first, second reading) {
	if v.doubtful == nil {
		return
	}
	var r reading
	switch {
	case v.first > 0 && v.second == 0:
		r = first
	case v.second > 0 && v.first == 0:
		r = second
	case setting == readingNames[first]:
		r = first
	case setting == readingNames[second]:
		r = second
	}
	if setting != "" && setting != readingNames[r] {
		t.warnf(max(v.first, v.second), "%s is %q, but this row's %s can only be read as %q, so the whole column is read that way",
			name, setting, quote(t.Columns[c]), readingNames[r])
	}
	for _, i := range v.doubtful {
		t.Rows[i].Values[c].reading = r
	}
}
