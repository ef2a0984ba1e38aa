package format

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/duration"
	"github.com/reframe/reframe/internal/replay/yamlnode"
)

// Duration is a duration: seconds, or text such as 90s or 2d12h.
type Duration time.Duration

const day = 24 * time.Hour

func ParseDuration(s string) (Duration, bool) {
	const longest = 100 * 365 * day
	if seconds, err := strconv.ParseFloat(s, 64); err == nil {
		return Duration(math.Round(seconds * 1e9)), seconds >= 0 && seconds <= longest.Seconds()
	}
	d, ok := duration.Parse(strings.ReplaceAll(s, " ", ""))
	return Duration(d), ok && d >= 0 && d <= longest
}

func (s *Duration) UnmarshalYAML(n *yaml.Node) error {
	d, ok := ParseDuration(n.Value)
	if !ok {
		return errorAt(n, "%q is not a duration; write it like 90s, 5m, 2h30m or 3d", n.Value)
	}
	*s = d
	return nil
}

func (s Duration) MarshalYAML() (any, error) { return s.String(), nil }

func (s Duration) String() string {
	d, out := time.Duration(s), ""
	for i, unit := range []time.Duration{day, time.Hour, time.Minute} {
		if d >= unit {
			out += fmt.Sprintf("%d%c", d/unit, "dhm"[i])
			d %= unit
		}
	}
	if d > 0 || out == "" {
		out += strconv.FormatFloat(d.Seconds(), 'f', -1, 64) + "s"
	}
	return out
}

// Time is a time as it is written: in the scenario's zone, unless it has an offset.
type Time string

const timeLayout = "2006-01-02 15:04:05.999"

// TimeOf writes t in its own zone, with an offset only where that is ambiguous.
func TimeOf(t time.Time) Time {
	m := Time(strings.TrimSuffix(t.Format(timeLayout), ":00"))
	if !m.In(t.Location()).Equal(t.Truncate(time.Millisecond)) { // the hour that the clocks repeat
		return Time(t.Format(time.RFC3339Nano))
	}
	return m
}

// In reads m in zone. It returns the zero time if m is empty or wrong.
func (m Time) In(zone *time.Location) time.Time {
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", time.DateOnly, "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(string(m), "T", " ", 1), zone); err == nil {
			return t.In(zone)
		}
	}
	return time.Time{}
}

func (m *Time) UnmarshalYAML(n *yaml.Node) error {
	*m = Time(n.Value)
	if m.In(time.UTC).Year() < 1971 {
		return errorAt(n, "%q is not a time; write it like 2026-01-09 17:30", n.Value)
	}
	return nil
}

func (m Time) MarshalYAML() (any, error) { return yamlnode.Plain(string(m)), nil }
