package transfer

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/duration"
	"github.com/reframe/reframe/internal/value"
)

var unclearAge = regexp.MustCompile(`^[\d. ]+M *$|\d +\d`)

// ParseAge reads a length of time such as 90s, 45m, 12h or 30d. A bare number other than 0 is
// refused, since its unit would be a guess, and so is 6M, which is often six months.
func ParseAge(text string) (time.Duration, error) {
	d, ok := duration.Parse(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if !ok || d < 0 || unclearAge.MatchString(text) {
		return 0, fmt.Errorf("%q is not a length of time; write it like 90s, 45m, 12h or 30d", text)
	}
	return d, nil
}

// ParseTime reads a date, a date and time, or a length of time from now. With no offset it is in
// now's zone. Blank text and "none" give the zero time.
func ParseTime(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "none") {
		return time.Time{}, nil
	}
	if d, err := ParseAge(text); err == nil {
		return now.Add(d), nil
	}
	t, err := timeOf(value.TextValue(text), now.Location())
	if err != nil || text != "" && strings.Trim(text, "0123456789.") == "" && strings.Count(text, ".") < 2 {
		return time.Time{}, fmt.Errorf("%q is not a time that can only be read one way; "+
			"write it like 2026-03-04, \"2026-03-04 14:30\", or 2h for two hours from now", text)
	}
	return t, nil
}

// timeOf reads a cell. Spreadsheets hold wall-clock times, so one with no offset is in zone.
func timeOf(v value.Value, zone *time.Location) (time.Time, error) {
	var t time.Time
	if v.Blank() {
		return t, nil
	}
	if err := v.Decode(&t); err != nil {
		return t, err
	}
	if t.Year() < 1971 {
		return t, errors.New(v.Text + " is not a day after 1970; write a date such as 2026-03-04")
	}
	if value.HasOffset(v) {
		return t, nil
	}
	return value.WallClockIn(t, zone), nil
}

// ParseBound reads one end of a period: a date, a date and time, or a length of time before now.
// At the end of a period, a date includes its whole day. Blank text gives the zero time.
func ParseBound(text string, now time.Time, isEnd bool) (time.Time, error) {
	if age, err := ParseAge(text); err == nil {
		return now.Add(-age), nil
	}
	t, err := ParseTime(text, now)
	if err != nil {
		return t, fmt.Errorf(`%q is not a time that can only be read one way; `+
			`write it like 2026-03-04, "2026-03-04 14:30", or 7d for a week ago`, text)
	}
	if isEnd && !t.IsZero() && !strings.Contains(text, ":") {
		t = t.AddDate(0, 0, 1)
	}
	return t, nil
}
