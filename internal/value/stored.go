package value

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	uncomparedNote  = `,"uncompared":true`
	uncomparedEmpty = `{"empty":""` + uncomparedNote + `}`
)

// Encode returns the stored form of d, which loses nothing. It is a released
// format: ParseData must always read what any release wrote.
//
// No fields give "". Otherwise it is a JSON object without white space, in
// field order. Empty, Text, Number and Bool are JSON's own null, string, number
// and boolean. Any other value is an object that names its kind (date,
// datetime, time, error or json) and holds its text as a string. So is a text
// or number with a hint, which follows as "read": DMY, MDY, "." or "," (the
// decimal mark), or rounded. So is any value with an "offset" that its text does
// not show, a "former" reading, a "link" or an "indent", and one that is "uncompared";
// they follow in that order.
//
//	{"Id":7,"Due":{"date":"2026-03-04"},"Net":{"text":"1.234","read":","}}
//
// The result is valid UTF-8 without NUL. A byte that is not UTF-8 is written
// as a lone surrogate, \udc80 to \udcff.
func (d Data) Encode() string {
	if len(d) == 0 {
		return ""
	}
	b := make([]byte, 0, 1024)
	sep := byte('{')
	for _, f := range d {
		b = append(appendString(append(b, sep), f.Name), ':')
		sep = ','
		v, n := f.Value, f.Value.notes()
		bare := v.hint == noHint && n.link == "" && n.offset == "" && n.former == "" && n.indent == "" && !n.uncompared
		switch {
		case v.Kind == Empty && n.uncompared:
			b = append(b, uncomparedEmpty...)
		case v.Kind == Empty:
			b = append(b, "null"...)
		case v.Kind == Text && bare:
			b = appendString(b, v.Text)
		case v.Kind == Number && bare && IsJSONNumber(v.Text),
			v.Kind == Bool && bare && (v.Text == "true" || v.Text == "false"):
			b = append(b, v.Text...)
		default:
			b = appendString(append(appendString(append(b, '{'), v.Kind.String()), ':'), v.Text)
			if v.hint != noHint {
				b = appendString(append(b, `,"read":`...), hintNames[v.hint])
			}
			if n.offset != "" {
				b = appendString(append(b, `,"offset":`...), n.offset)
			}
			if n.former != "" {
				b = appendString(append(b, `,"former":`...), n.former)
			}
			if n.link != "" {
				b = appendString(append(b, `,"link":`...), n.link)
			}
			if n.indent != "" {
				b = appendString(append(b, `,"indent":`...), n.indent)
			}
			if n.uncompared {
				b = append(b, uncomparedNote...)
			}
			b = append(b, '}')
		}
	}
	return string(append(b, '}'))
}

func appendString(b []byte, s string) []byte {
	const hex = "0123456789abcdef"
	b = append(b, '"')
	start := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
				i += size - 1
				continue
			}
		} else if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		b = append(b, s[start:i]...)
		start = i + 1
		switch {
		case c == '"' || c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, '\\', 'n')
		case c < ' ':
			b = append(b, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		default:
			b = append(b, '\\', 'u', 'd', 'c', hex[c>>4], hex[c&15])
		}
	}
	return append(append(b, s[start:]...), '"')
}

// ParseData reads what Encode wrote. The result shares memory with s.
func ParseData(s string) (Data, error) {
	if s == "" || s == "{}" {
		return nil, nil
	}
	p := storedParser{rest: s}
	d := make(Data, 0, min(strings.Count(s, `,"`)+1, 256))
	p.need("{")
	for more := true; more && !p.failed; more = p.take(",") {
		name := p.text()
		p.need(":")
		d = append(d, Field{name, p.value()})
	}
	p.need("}")
	if p.failed || p.rest != "" {
		return nil, fmt.Errorf("the stored data is damaged near byte %d", len(s)-len(p.rest))
	}
	return d, nil
}

type storedParser struct {
	rest   string
	failed bool
}

func (p *storedParser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, prefix)
	return ok
}

func (p *storedParser) need(prefix string) {
	p.failed = p.failed || !p.take(prefix)
}

func (p *storedParser) oneOf(names []string) uint8 {
	i := slices.Index(names, p.text())
	p.failed = p.failed || i <= 0
	return uint8(max(i, 0))
}

func (p *storedParser) value() Value {
	switch {
	case strings.HasPrefix(p.rest, `"`):
		return Value{Kind: Text, Text: p.text()}
	case p.take("null"):
		return Value{}
	case p.take(uncomparedEmpty):
		return Uncompared(Value{})
	case p.take("true"):
		return Value{Kind: Bool, Text: "true"}
	case p.take("false"):
		return Value{Kind: Bool, Text: "false"}
	case p.take("{"):
		v := Value{Kind: Kind(p.oneOf(kindNames[:]))}
		p.need(":")
		v.Text = p.text()
		if p.take(`,"read":`) {
			v.hint = Hint(p.oneOf(hintNames[:]))
		}
		var n notes
		if p.take(`,"offset":`) {
			n.offset = p.text()
		}
		if p.take(`,"former":`) {
			n.former = p.text()
		}
		if p.take(`,"link":`) {
			n.link = p.text()
		}
		if p.take(`,"indent":`) {
			n.indent = p.text()
		}
		n.uncompared = p.take(uncomparedNote)
		p.need("}")
		return v.withNotes(n)
	}
	end := max(strings.IndexAny(p.rest, ",}"), 0)
	v := Value{Kind: Number, Text: p.rest[:end]}
	p.failed = p.failed || !IsJSONNumber(v.Text)
	p.rest = p.rest[end:]
	return v
}

func (p *storedParser) text() string {
	p.need(`"`)
	var b []byte
	for s, i := p.rest, 0; i < len(s) && !p.failed; i++ {
		switch s[i] {
		case '"':
			p.rest = s[i+1:]
			if b == nil {
				return s[:i]
			}
			return string(append(b, s[:i]...))
		case '\\':
			b = append(b, s[:i]...)
			s, i = s[i+1:], -1
			switch {
			case s != "" && (s[0] == '"' || s[0] == '\\'):
				b, s = append(b, s[0]), s[1:]
			case s != "" && s[0] == 'n':
				b, s = append(b, '\n'), s[1:]
			case len(s) >= 5 && (s[:3] == "u00" && s[3] < '8' || s[:3] == "udc"):
				c, err := strconv.ParseUint(s[3:5], 16, 8)
				p.failed = err != nil
				b, s = append(b, byte(c)), s[5:]
			default:
				p.failed = true
			}
		}
	}
	p.failed = true
	return ""
}
