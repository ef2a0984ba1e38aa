// Package duration reads and writes lengths of time as people spell them.
package duration

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/wording"
)

// Day is 24 hours, whatever the clocks do.
const Day = 24 * time.Hour

var (
	unitWord  = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(secs?|seconds?|mins?|minutes?|hrs?|hours?)$`)
	unitSpace = regexp.MustCompile(` ?([a-z]+) ?`)
	days      = regexp.MustCompile(`^(\d{1,5})d(.*)$`)
)

// Parse reads lower-case text with units, such as 90s, 1h 30m, 5 minutes or 2d12h. It may be negative.
// A bare number other than 0 is refused: only the caller knows whether it means seconds.
func Parse(text string) (time.Duration, bool) {
	if m := unitWord.FindStringSubmatch(text); m != nil {
		text = m[1] + m[2][:1]
	}
	text = unitSpace.ReplaceAllString(text, "$1")
	m := days.FindStringSubmatch(text)
	if m == nil {
		d, err := time.ParseDuration(text)
		return d, err == nil
	}
	n, _ := strconv.Atoi(m[1]) // five digits at most
	rest, err := time.ParseDuration(cmp.Or(m[2], "0"))
	d := time.Duration(n)*Day + rest
	return d, err == nil && rest >= 0 && d >= 0
}

// Brief rounds d for a table or a caption: "250 ms", "2 min 5 s".
func Brief(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%d min %d s", d/time.Minute, d%time.Minute/time.Second)
	}
	return fmt.Sprintf("%d h %d min", d/time.Hour, d%time.Hour/time.Minute)
}

// Words spells d in full: "1 hour 30 minutes".
func Words(d time.Duration) string {
	var parts []string
	for _, u := range []struct {
		size time.Duration
		name string
	}{{Day, "day"}, {time.Hour, "hour"}, {time.Minute, "minute"}} {
		if n := d / u.size; n > 0 {
			parts = append(parts, wording.Count(int(n), u.name, u.name+"s"))
			d %= u.size
		}
	}
	switch {
	case d == time.Second:
		parts = append(parts, "1 second")
	case d > 0 || len(parts) == 0:
		parts = append(parts, strconv.FormatFloat(d.Seconds(), 'f', -1, 64)+" seconds")
	}
	return strings.Join(parts, " ")
}
