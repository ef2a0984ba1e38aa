package value

import (
	"regexp"
	"slices"
	"time"

	"github.com/reframe/reframe/internal/zone"
)

const offsetLayout = "-07:00"

// OfMoment is OfTime for a time that means one instant in every zone. Where the text cannot show the
// offset, at midnight and in UTC, the value keeps it in a note. Midnight in UTC is how Go spells a plain date.
func OfMoment(t time.Time) Value {
	v := OfTime(t)
	_, offset := t.Zone()
	if v.Kind == Date && offset != 0 || v.Kind == DateTime && offset == 0 {
		return v.withNotes(notes{offset: t.Format(offsetLayout)})
	}
	return v
}

// InZone returns d with its dates and times read in the named zone, unless they have an offset of their own.
// Their text stays as it is. For "" it returns d itself, in which they are UTC.
func InZone(d Data, name string) Data {
	if name == "" {
		return d
	}
	d = slices.Clone(d)
	for i, f := range d {
		if f.Value.Kind != Empty {
			n := f.Value.notes()
			n.zone = name
			d[i].Value = f.Value.withNotes(n)
		}
	}
	return d
}

var endsInOffset = regexp.MustCompile(`(?i):\d\d.*(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)$`)

// HasOffset reports whether v, if it is a date or a time, says which instant it means.
func HasOffset(v Value) bool {
	return v.notes().offset != "" || endsInOffset.MatchString(ToASCII(v.Text))
}

// placed moves t, which was parsed from v's text, to the offset or the zone that v's notes give.
func (v Value) placed(t time.Time) time.Time {
	n := v.notes()
	if own, err := time.ParseInLocation(offsetLayout, n.offset, time.UTC); n.offset != "" && err == nil {
		return WallClockIn(t, own.Location())
	}
	if n.zone == "" || HasOffset(v) {
		return t
	}
	location, err := zone.Parse(n.zone)
	if err != nil { // Config has checked the name
		return t
	}
	return WallClockIn(t, location)
}

// WallClockIn returns the time at which the clocks of location show what t shows. A time that they
// skip, when summer time begins, is moved on by the length of the gap, so it stays in its day.
func WallClockIn(t time.Time, location *time.Location) time.Time {
	in := func(t time.Time, location *time.Location) time.Time {
		return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), location)
	}
	moved := in(t, location)
	if early := in(t, time.UTC).Sub(in(moved, time.UTC)); early > 0 {
		return moved.Add(early)
	}
	return moved
}
