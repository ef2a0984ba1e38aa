package console

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/value"
)

// typedValue gives the value that was typed over old. Nothing is guessed: the kind is the one chosen.
func typedValue(old value.Value, kind, text string) (value.Value, error) {
	kind = cmp.Or(kind, "text")
	switch {
	case kind == formKind(old) && text == editText(old):
		return old, nil
	case kind == "text":
		return value.Retyped(old, text), nil
	case old.Kind == value.Text && text == editText(old):
		text = respelt(old, kind)
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return value.Value{}, nil
	}
	switch kind {
	case "number":
		if numbers := item.TwoNumbers(text); old.Kind == value.Text && numbers != "" {
			return old, invalid("%q could be %s; write it with no thousands mark, and with a point "+
				"before more or fewer than three decimals", text, numbers)
		}
		if v, err := value.ValueOf(json.Number(text)); err == nil {
			return v, nil
		}
		return old, invalid("%q is not a number; write it like 1234.50, or choose Text for a code such as 00501", text)
	case "bool":
		var yes bool
		if value.TextValue(text).Decode(&yes) != nil {
			return old, invalid("%q is neither yes nor no", text)
		}
		return value.ValueOf(yes)
	case "date":
		if _, err := time.Parse(time.DateOnly, text); err != nil {
			return old, invalid("%q is not a date; write the year, month and day, like 2026-03-04", text)
		}
		return value.Value{Kind: value.Date, Text: text}, nil
	case "datetime":
		iso := strings.Replace(text, " ", "T", 1)
		if len(iso) == len(minuteLayout) {
			iso += ":00"
		}
		v := value.Value{Kind: value.DateTime, Text: iso}
		if _, ok := v.Time(); !ok {
			return old, invalid("%q is not a date and time; write it like 2026-03-04 14:30", text)
		}
		return v, nil
	case "time":
		if d, ok := (value.Value{Kind: value.Time, Text: text}).Duration(); ok {
			return value.ValueOf(d)
		}
		return old, invalid("%q is not a time; write it like 14:30", text)
	case "json":
		var v value.Value
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			return old, invalid("this is not JSON: %s", err)
		}
		return v, nil
	}
	return old, invalid("choose what kind of value this is")
}

// respelt is a text whose kind alone is changed, spelt as that kind takes it and as a bot has read it so far.
// A code such as 00501, and what could be read in two ways, stay as they are for typedValue to refuse.
func respelt(old value.Value, kind string) string {
	var n decimal.Decimal
	var t time.Time
	text := value.Trim(old.Text)
	isCode := len(text) > 1 && text[0] == '0' && value.AllDigits(text[:2])
	switch {
	case kind == "number" && !isCode && old.Decode(&n) == nil:
		return value.Portable(value.Value{Kind: value.Number, Text: n.String()}).Text
	case kind == "date" && old.Decode(&t) == nil:
		return value.OfTime(t).Text
	case kind == "datetime" && old.Decode(&t) == nil:
		return strings.TrimSuffix(t.Format(time.RFC3339Nano), "Z")
	}
	return old.Text
}
