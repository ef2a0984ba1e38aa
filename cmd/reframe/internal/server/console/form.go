package console

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// field is one control of a form, as templates/parts.html draws it.
type field struct {
	Name, Label, Hint, Value string
	Type, Autocomplete       string
	Required                 bool
	Options                  []option
}

type option struct{ Value, Label string }

// Field returns a control that holds what the form has under name.
func (v *visit) Field(name, label, hint string) field {
	return field{Name: name, Label: label, Hint: hint, Value: v.Form.Get(name), Type: "text", Autocomplete: "off"}
}

// The functions that templates pipe a field through.
func ofType(kind string, f field) field { f.Type = kind; return f }
func required(f field) field            { f.Required = true; return f }
func among(o []option, f field) field   { f.Options = o; return f }
func completes(as string, f field) field {
	f.Autocomplete = as
	return f
}

// options takes values and labels in turn.
func options(pairs ...string) []option {
	var list []option
	for i := 0; i+1 < len(pairs); i += 2 {
		list = append(list, option{pairs[i], pairs[i+1]})
	}
	return list
}

// formOf takes names and values in turn. A true value is a ticked box.
func formOf(pairs ...any) url.Values {
	form := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if value := pairs[i+1]; value != false {
			form.Set(fmt.Sprint(pairs[i]), asShown(fmt.Sprint(value)))
		}
	}
	return form
}

func (v *visit) text(name string) string { return strings.TrimSpace(asShown(v.Form.Get(name))) }
func (v *visit) ticked(name string) bool { return v.Form.Get(name) != "" }

// whole reads a whole number, and takes an empty field for 0.
func (v *visit) whole(name, label string) (int, error) {
	text := v.text(name)
	n, err := strconv.Atoi(text)
	if err != nil && text != "" {
		return 0, invalid("%s must be a whole number, and %q is not", label, text)
	}
	return n, nil
}

var browserText = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\uFFFD")

// asShown is what is left of a text once a browser has shown it in a form and sent it back.
func asShown(s string) string { return browserText.Replace(strings.ToValidUTF8(s, "\uFFFD")) }

// oneLine is asShown for a control that holds no line breaks.
func oneLine(s string) string { return strings.ReplaceAll(asShown(s), "\n", " ") }

// edited returns what was typed, or old to the byte if its field was not touched.
func (v *visit) edited(name, old string) string {
	typed := asShown(v.Form.Get(name))
	if typed == asShown(old) || typed == strings.ReplaceAll(asShown(old), "\n", "") {
		return old
	}
	return typed
}

const minuteLayout = "2006-01-02T15:04"

func minute(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(minuteLayout)
}

// moment reads a time in the server's zone. An untouched field keeps old, seconds and all.
func (v *visit) moment(name, label string, old time.Time) (time.Time, error) {
	switch text := v.text(name); text {
	case minute(old):
		return old, nil
	case "":
		return time.Time{}, nil
	default:
		t, err := time.ParseInLocation(minuteLayout, text, time.Local)
		if err != nil {
			return t, invalid("%s must be a date and time such as 2026-03-04T14:30, and %q is not", label, text)
		}
		return t, nil
	}
}

// split reads a list whose entries any of separators divide.
func split(text, separators string) []string {
	var list []string
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if part = strings.TrimSpace(part); part != "" {
			list = append(list, part)
		}
	}
	return list
}
