package value

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/duration"
	"github.com/reframe/reframe/internal/wording"
)

var (
	clockSuffix = regexp.MustCompile(`(?i)^(.*?)(?:T|,? +| at )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([ap]m)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$`)
	ordinal     = regexp.MustCompile(`^(\d{1,2})(?:st|nd|rd|th|er)$`)
	months      = monthsByName(
		"january jan januar jänner janvier janv enero ene gennaio gen januari janeiro",
		"february feb februar février févr febrero febbraio februari fevereiro fev",
		"march mar märz mär mrz mars marzo maart mrt março",
		"april apr avril avr abril abr aprile",
		"may mai mayo maggio mag mei maio",
		"june jun juni juin junio giugno giu junho",
		"july jul juli juillet juil julio luglio lug julho",
		"august aug août agosto ago augustus",
		"september sep sept septembre septiembre settembre set setembro",
		"october oct oktober okt octobre octubre ottobre ott outubro out",
		"november nov novembre noviembre novembro",
		"december dec dezember dez décembre déc diciembre dic dicembre dezembro",
	)
	weekday = regexp.MustCompile(`^(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?$`)
)

func monthsByName(lists ...string) map[string]string {
	m := map[string]string{}
	for i, list := range lists {
		for name := range strings.FieldsSeq(list) {
			m[name] = strconv.Itoa(i + 1)
		}
	}
	return m
}

// ParseDate reads a date as people type it, with or without a time, once day
// first and once month first. A result is zero if s is no date when read that way.
func ParseDate(s string) (dmy, mdy time.Time) {
	if !mayBeDate(s) {
		return dmy, mdy
	}
	s = ToASCII(s)
	var clock time.Duration
	zone := time.UTC
	if strings.Contains(s, ":") {
		m := clockSuffix.FindStringSubmatch(s)
		if m == nil {
			return dmy, mdy
		}
		var ok bool
		if clock, zone, ok = readClock(m[2:]); !ok {
			return dmy, mdy
		}
		s = m[1]
	}
	at := func(y, m, d string) time.Time {
		if len(y) != 2 && len(y) != 4 || len(m) > 2 || len(d) > 2 || !AllDigits(y) || !AllDigits(m) || !AllDigits(d) {
			return time.Time{}
		}
		year := atoi(y)
		if len(y) == 2 {
			year = 1950 + (year+50)%100
		}
		t := time.Date(year, time.Month(atoi(m)), atoi(d), 0, 0, 0, 0, zone)
		if year < 1000 || int(t.Month()) != atoi(m) || t.Day() != atoi(d) {
			return time.Time{}
		}
		return t.Add(clock)
	}
	parts := strings.FieldsFunc(s, isDateSeparator)
	if len(parts) < 3 {
		return dmy, mdy
	}
	var numbers []string
	month := ""
	for _, part := range parts {
		if AllDigits(part) {
			numbers = append(numbers, part)
			continue
		}
		part = strings.ToLower(part)
		if m := ordinal.FindStringSubmatch(part); m != nil {
			numbers = append(numbers, m[1])
		} else if month == "" && months[part] != "" {
			month = months[part]
		} else if part != "of" && part != "de" && !weekday.MatchString(part) {
			return dmy, mdy
		}
	}
	switch {
	case month != "" && len(numbers) == 2 && len(numbers[0]) == 4:
		dmy = at(numbers[0], month, numbers[1])
	case month != "" && len(numbers) == 2:
		dmy = at(numbers[1], month, numbers[0])
	case month != "" || len(numbers) != 3 || strings.Contains(s, ",") && len(parts) == 3:
	case len(numbers[0]) == 4:
		dmy = at(numbers[0], numbers[1], numbers[2])
	case len(numbers[2]) == 2 && atoi(numbers[0]) > 12 && strings.Contains(s, "-"):
		// 26-03-04 may well start with its year.
	default:
		return at(numbers[2], numbers[1], numbers[0]), at(numbers[2], numbers[0], numbers[1])
	}
	return dmy, dmy
}

// mayBeDate rules out most texts at a glance: a date has at least two numbers, its day and its year.
func mayBeDate(s string) bool {
	if len(s) < 6 || len(s) > MaxTyped {
		return false
	}
	numbers, inNumber := 0, false
	for _, c := range []byte(ToASCII(s)) {
		isDigit := '0' <= c && c <= '9'
		if isDigit && !inNumber {
			numbers++
		}
		inNumber = isDigit
	}
	return numbers >= 2
}

func isDateSeparator(r rune) bool {
	switch r {
	case ' ', ',', '.', '/', '-', '年', '月', '日':
		return true
	}
	return false
}

// StartsLikeDate reports ASCII text that starts with a day, a month's number or a weekday.
// Only such a date can show the order of day and month.
func StartsLikeDate(s string) bool {
	n := digitRun(s)
	return n == 1 || n == 2 || len(s) > 3 && n == 0 && mayBeDate(s) && weekday.MatchString(strings.ToLower(s[:3]))
}

// readClock takes the hour, minute, second, fraction, am or pm, and zone.
func readClock(m []string) (time.Duration, *time.Location, bool) {
	hour, minute, second := atoi(m[0]), atoi(m[1]), atoi(m[2])
	if m[4] != "" {
		if hour < 1 || hour > 12 {
			return 0, nil, false
		}
		hour %= 12
		if strings.EqualFold(m[4], "pm") {
			hour += 12
		}
	}
	zone := time.UTC
	if z := strings.ReplaceAll(m[5], ":", ""); z != "" && (z[0] == '+' || z[0] == '-') {
		h, m := atoi(z[1:3]), atoi(z[3:])
		if h > 14 || m > 59 {
			return 0, nil, false
		}
		if offset := atoi(z[:1]+"1") * (h*3600 + m*60); offset != 0 {
			zone = time.FixedZone("", offset)
		}
	}
	clock := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(atoi((m[3] + "000000000")[:9]))
	return clock, zone, hour < 24 && minute < 60 && second < 60
}

// atoi is for text that is known to be a small number, or empty for 0.
func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

// date returns v as a moment, with the help of its hint.
func (v Value) date() (time.Time, error) {
	switch v.Kind {
	case Date, DateTime:
		if t, ok := v.Time(); ok {
			return t, nil
		}
	case Text, Number:
		if s := Trim(v.Text); len(s) == 8 && (s[:2] == "19" || s[:2] == "20") {
			if t, err := time.Parse("20060102", s); err == nil {
				return v.placed(t), nil
			}
		}
		if IsJSONNumber(v.Text) {
			return time.Time{}, badCell("%s is a number, not a date. Format the cell as a date, or enter one such as 2026-03-04", v.Text)
		}
		switch dmy, mdy := ParseDate(v.Text); {
		case dmy.IsZero() && mdy.IsZero():
		case mdy.IsZero() || dmy.Equal(mdy) || !dmy.IsZero() && v.hint == DayFirst:
			return v.placed(dmy), nil
		case dmy.IsZero() || v.hint == MonthFirst:
			return v.placed(mdy), nil
		default:
			const long = "2 January 2006"
			return time.Time{}, CellError{Ambiguous: true, Problem: wording.Quote(v.Text) + " could be " + dmy.Format(long) + " or " +
				mdy.Format(long) + ". Set DateOrder to DMY or MDY to say which"}
		}
	}
	return time.Time{}, badCell("%s is not a date. Enter one, such as 2026-03-04", v.describe())
}

var timeOfDay = regexp.MustCompile(`(?i)^(\d{1,2}):(\d\d)(?::(\d\d))?() ?([ap]m)()$`)

// duration returns v as a length of time. A bare number is seconds.
func (v Value) duration() (time.Duration, error) {
	s := ToASCII(v.Text)
	if d, ok := ParseClock(s); ok {
		return d, nil
	}
	if m := timeOfDay.FindStringSubmatch(s); m != nil {
		if d, _, ok := readClock(m[1:]); ok {
			return d, nil
		}
	}
	if n, err := v.number(); err == nil && !strings.Contains(s, "%") {
		s = n.String() + "s"
	} else if IsAmbiguous(err) {
		return 0, err
	}
	d, ok := duration.Parse(strings.ToLower(s))
	if !ok {
		return 0, badCell("%s is not a duration. "+
			"Enter a number of seconds, a time such as 0:01:30, or text such as 90s or 1h30m", v.describe())
	}
	return d, nil
}
