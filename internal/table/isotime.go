package table

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/value"
)

var (
	isoDuration  = regexp.MustCompile(`^(-?)P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$`)
	longFraction = regexp.MustCompile(`(\.\d{9})\d+`)
)

// isoTime reads a cell of type d, in which a strict workbook spells a date, a time or a duration as in
// ISO 8601. Excel writes out the whole error of its binary fraction, so times are rounded to the millisecond.
func isoTime(text string) (value.Value, bool) {
	text = strings.TrimSpace(text)
	m := isoDuration.FindStringSubmatch(text)
	if m == nil || m[2]+m[3]+m[4]+m[5] == "" {
		return isoMoment(longFraction.ReplaceAllString(text, "$1"), time.Millisecond)
	}
	days := 0.0
	for i, perDay := range []float64{1, 24, 24 * 60, 24 * 60 * 60} {
		n, _ := strconv.ParseFloat(m[2+i], 64) // 0 for a part that is left out
		days += n / perDay
	}
	v, err := numberFormat{elapsed: true, fraction: true}.value(m[1]+strconv.FormatFloat(days, 'f', -1, 64), false)
	return v, err == nil
}

// isoMoment reads a date, a time of day, or both, rounded to unit.
func isoMoment(text string, unit time.Duration) (value.Value, bool) {
	if d, ok := value.ParseClock(strings.TrimSuffix(strings.TrimPrefix(text, "T"), "Z")); ok {
		return value.OfDuration(d.Round(unit)), true
	}
	t, same := value.ParseDate(text)
	rounded := t.Round(unit)
	if rounded.Year() > 9999 {
		rounded = t.Truncate(unit)
	}
	return value.OfTime(rounded), !t.IsZero() && t.Equal(same)
}
