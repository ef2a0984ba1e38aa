package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/nfp"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// numberFormat is what one section of a cell's format says about the meaning of its number.
type numberFormat struct {
	date, clock, elapsed, fraction bool
	padding                        string // of a code: zeroDigit and optionalDigit, among literals
}

// builtInFormat knows the formats that files refer to by number alone
// (ECMA-376 part 1, 18.8.30), East Asian and Thai ones included.
func builtInFormat(id int) numberFormat {
	in := func(from, to int) bool { return from <= id && id <= to }
	return numberFormat{
		date:     in(14, 17) || id == 22 || in(27, 31) || id == 36 || in(50, 58) || in(71, 74) || id == 77 || id == 81,
		clock:    in(18, 22) || in(32, 35) || in(45, 47) || in(75, 80),
		elapsed:  id == 46 || id == 79,
		fraction: id == 47 || id == 80,
	}
}

const maxFormatBytes = 255 // Excel's limit

// parseFormat reads the first section of code, and takes any of its letters that can be part of a date for one.
// Stored identities depend on the result: correct it in parseSection.
func parseFormat(code string) (f numberFormat) {
	if len(code) > maxFormatBytes {
		return f
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(code)
	if len(sections) == 0 {
		return f
	}
	isCode, months := true, false
	for _, token := range sections[0].Items {
		text := strings.ToLower(token.TValue)
		switch token.TType {
		case nfp.TokenTypeDateTimes:
			clock := strings.ContainsAny(text, "hs/")
			months = months || !clock && strings.HasPrefix(text, "m")
			f.clock, f.date = f.clock || clock, f.date || !clock && (strings.ContainsAny(text, "yde") || len(text) > 2)
		case nfp.TokenTypeElapsedDateTimes:
			f.elapsed = true
		case nfp.TokenTypeDecimalPoint:
			f.fraction, isCode = true, false
		case nfp.TokenTypeZeroPlaceHolder:
			f.padding += strings.Repeat(zeroDigit, len(text))
		case nfp.TokenTypeLiteral:
			f.padding += token.TValue
		case nfp.TokenTypeColor, nfp.TokenTypeAlignment:
		default:
			isCode = false
		}
	}
	f.date = f.date || months && !f.clock && !f.elapsed
	f.fraction = f.fraction && strings.Contains(strings.ToLower(code), "s.0")
	f.padding = strings.TrimSpace(f.padding)
	if !isCode || strings.Count(f.padding, zeroDigit) < 2 || !strings.HasSuffix(f.padding, zeroDigit) {
		f.padding = ""
	}
	return f
}

// value gives the meaning of a number as the file spells it.
func (f numberFormat) value(text string, date1904 bool) (value.Value, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return value.Value{}, fmt.Errorf("holds %s in place of a number", wording.Quote(text))
	}
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return value.Value{Kind: value.Error, Text: "#NUM!"}, nil
	}
	if f.date || f.clock || f.elapsed {
		if v, ok := f.dateOrTime(n, date1904); ok {
			return v, nil
		}
	}
	v := value.Value{Kind: value.Number, Text: text}
	if !isCanonical(text) {
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', 14, 64), 64)
		if math.IsInf(n, 0) {
			return value.Value{Kind: value.Error, Text: "#NUM!"}, nil
		}
		v.Text = strconv.FormatFloat(n, 'f', -1, 64)
		if n == 0 {
			v.Text = "0"
		}
	}
	if math.Abs(n) >= 1e15 {
		v = value.WithHint(v, value.Rounded)
	} else if f.padding != "" && value.AllDigits(v.Text) {
		return value.TextValue(pad(v.Text, f.padding)), nil
	}
	return v, nil
}

// isCanonical reports a number that is canonical as it stands.
func isCanonical(s string) bool {
	return len(s) <= 15 && value.IsJSONNumber(s) && !strings.ContainsAny(s, "eE") &&
		s != "-0" && (s[len(s)-1] != '0' || !strings.Contains(s, "."))
}

// dateOrTime reads a serial number, unless no date or time has that number.
func (f numberFormat) dateOrTime(serial float64, date1904 bool) (value.Value, bool) {
	unit := time.Second
	if f.fraction {
		unit = time.Millisecond
	}
	length := func(days float64) time.Duration {
		return time.Duration(math.Round(days*float64(24*time.Hour/unit))) * unit
	}
	// Under a plain time format, a large number is a date whose day is not shown.
	if f.elapsed && math.Abs(serial) < 100_000 ||
		f.clock && (!f.date && math.Abs(serial) < 1000 || serial >= 0 && serial < 1 && !date1904) {
		return value.OfDuration(length(serial)), true
	}
	days := math.Floor(serial)
	rest := length(serial - days)
	switch {
	case date1904 && days >= 0:
		days += 1462
	case days < 1 || days == 60: // 60 is 29 February 1900, which never was
		return value.Value{}, false
	case days < 60:
		days++
	}
	if days > 2958465 {
		return value.Value{}, false
	}
	t := value.DayZero.AddDate(0, 0, int(days)).Add(rest)
	return value.OfTime(t), t.Year() <= 9999
}
