package item

import (
	"fmt"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/value"
)

// TwoNumbers names the two numbers that a text could be, as in "1.25 or 1250". It is "" for any other text.
func TwoNumbers(text string) string {
	if !value.IsAmbiguous(value.TextValue(text).Decode(new(decimal.Decimal))) {
		return ""
	}
	point, comma := value.ParseNumber(text)
	return fmt.Sprintf("%s or %s", decimal.RequireFromString(point), decimal.RequireFromString(comma))
}

// Unclear takes a text that a person typed, and the value that it became in each item. It says how the text could
// be misread, or is "" if every item reads it in the same one way.
func Unclear(text string, became ...value.Value) string {
	var readings string
	switch numbers := TwoNumbers(text); {
	case numbers != "":
		readings = numbers + "; write it with no thousands mark, and with more or fewer than three decimals"
	case value.IsAmbiguous(value.TextValue(text).Decode(new(time.Time))):
		dmy, mdy := value.ParseDate(text)
		readings = fmt.Sprintf("%s or %s; write it as one of those", value.OfTime(dmy).Text, value.OfTime(mdy).Text)
	default:
		return ""
	}
	differs := func(v value.Value) bool {
		first, _ := value.Reading(became[0])
		reading, _ := value.Reading(v)
		return reading.Kind == value.Text || !value.Agree(value.Portable(first), value.Portable(reading))
	}
	if !slices.ContainsFunc(became, differs) {
		return ""
	}
	return fmt.Sprintf("%q could be %s", text, readings)
}
