package retry

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/duration"
)

// span is a stretch of wall-clock time from midnight. It may end on the next day.
type span struct{ from, to time.Duration }

// window is a policy's active days and hours.
type window struct {
	days  [7]bool
	hours []span
	zone  *time.Location
}

// next is the first instant from t on at which the zone's clock shows an active time.
func (w window) next(t time.Time) time.Time {
	for {
		t = t.In(w.zone)
		_, offset := t.Zone()
		wall := t.UTC().Add(time.Duration(offset) * time.Second)
		at := t.Add(w.nextOnWallClock(wall).Sub(wall))
		// The answer holds only while the offset does: look again from a change of the clocks.
		_, change := t.ZoneBounds()
		if !change.After(t) || at.Before(change) {
			return at
		}
		t = change
	}
}

// nextOnWallClock is next on a clock that never changes.
func (w window) nextOnWallClock(wall time.Time) time.Time {
	var best time.Time
	found := false
	for d := -1; d <= 7; d++ {
		midnight := wall.Truncate(duration.Day).AddDate(0, 0, d)
		if !w.days[midnight.Weekday()] {
			continue
		}
		for _, s := range w.hours {
			if !wall.Before(midnight.Add(s.to)) {
				continue
			}
			start := midnight.Add(s.from)
			if !start.After(wall) {
				return wall
			}
			if !found || start.Before(best) {
				best, found = start, true
			}
		}
	}
	return best
}

var (
	rangeSeparator = regexp.MustCompile(`\s*(?:[-–—]|\.\.|\bto\b|\bthrough\b)\s*`)
	listSeparator  = regexp.MustCompile(`\s*(?:[,;/&+]|\band\b)\s*`)
	clockText      = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d{2})(?::00)?)?\s*(am|pm|h)?$`)

	dayWords = strings.NewReplacer(
		"every day", "mon-sun", "everyday", "mon-sun", "daily", "mon-sun", "always", "mon-sun", "all", "mon-sun",
		"weekdays", "mon-fri", "weekday", "mon-fri", "weekends", "sat-sun", "weekend", "sat-sun")
)

func parseDays(text string) (days [7]bool, err error) {
	s := strings.ToLower(strings.TrimSpace(text))
	if s == "" {
		return [7]bool{true, true, true, true, true, true, true}, nil
	}
	bad := func() error {
		return fmt.Errorf("the days %q are not understood; write them like Mon-Fri or Mon, Wed, Sat", text)
	}
	parts := strings.Fields(listSeparator.ReplaceAllString(rangeSeparator.ReplaceAllString(dayWords.Replace(s), "-"), " "))
	if len(parts) == 0 {
		return days, bad()
	}
	for _, part := range parts {
		first, last, isRange := strings.Cut(part, "-")
		if !isRange {
			last = first
		}
		from, to := parseWeekday(first), parseWeekday(last)
		if from < 0 || to < 0 {
			return days, bad()
		}
		for d := from; d != to; d = (d + 1) % 7 {
			days[d] = true
		}
		days[to] = true
	}
	return days, nil
}

// parseWeekday takes an English day name or its first two letters or more, and gives -1 for anything else.
func parseWeekday(name string) int {
	name = strings.TrimSuffix(name, ".")
	for d := time.Sunday; d <= time.Saturday; d++ {
		if len(name) >= 2 && strings.HasPrefix(strings.ToLower(d.String())+"s", name) {
			return int(d)
		}
	}
	return -1
}

func parseHours(text string) ([]span, error) {
	s := strings.ToLower(strings.TrimSpace(text))
	if s == "" || s == "always" || s == "all day" {
		return []span{{0, duration.Day}}, nil
	}
	var spans []span
	for _, part := range listSeparator.Split(rangeSeparator.ReplaceAllString(s, "-"), -1) {
		first, last, _ := strings.Cut(part, "-")
		from, ok1 := parseTimeOfDay(first)
		to, ok2 := parseTimeOfDay(last)
		switch {
		case !ok1 || !ok2 || from == duration.Day:
			return nil, fmt.Errorf("the hours %q are not understood; write them like 08:00-18:00 or 22:00-06:00", text)
		case from == to:
			return nil, fmt.Errorf("the hours %q start and end together; leave them empty for all day", text)
		case to < from && from <= 12*time.Hour && to > 0 && len(last) == 1:
			return nil, fmt.Errorf("the hours %q could end in the afternoon or the next morning; "+
				"use the 24-hour clock, like 09:00-17:00", text)
		case strings.HasSuffix(last, "pm") && !strings.HasSuffix(first, "m") && from+12*time.Hour < to:
			return nil, fmt.Errorf("the hours %q could start in the morning or the afternoon; "+
				"use the 24-hour clock, like 13:00-17:00", text)
		case to < from:
			to += duration.Day
		}
		spans = append(spans, span{from, to})
	}
	return spans, nil
}

func parseTimeOfDay(text string) (time.Duration, bool) {
	m := clockText.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	hour, _ := strconv.Atoi(m[1])
	minute, _ := strconv.Atoi("0" + m[2])
	if m[3] == "am" || m[3] == "pm" {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour %= 12
		if m[3] == "pm" {
			hour += 12
		}
	}
	d := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute
	return d, minute < 60 && d <= duration.Day
}
