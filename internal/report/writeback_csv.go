package report

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// preamble is what comes before row 1: a byte order mark, and Excel's sep= line.
var preamble = regexp.MustCompile(`^\x{FEFF}?(?:"?(?i:sep)=[\t,;|:^~]"?[,;]*(?:\r\n|\r|\n))?`)

// patchCSV writes the CSV or TSV file in data with the result cells set.
// Every other field keeps its bytes, quotes included.
func patchCSV(w io.Writer, data []byte, l *layout) error {
	enc := encoding.Nop
	if l.table.Encoding != nil {
		enc = l.table.Encoding
	} else if bytes.HasPrefix(data, []byte{0xFF, 0xFE}) {
		enc = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(data, []byte{0xFE, 0xFF}) {
		enc = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	data, err := enc.NewDecoder().Bytes(data)
	if err != nil {
		return err
	}
	t, whole := l.table, string(data)
	head := preamble.FindString(whole)
	text := strings.TrimRight(whole[len(head):], "\x1a")
	separator, newline := string(t.Separator), byte('\n')
	if !strings.Contains(whole, "\n") {
		newline = '\r'
	}

	form := textForm{separator, newline, t.DecimalMark(l.own), enc.NewEncoder()}

	used, framed := 0, false
	for number, r := range records(text, separator[0], newline) {
		if number >= t.HeaderRow {
			used = max(used, r.used())
		}
		if number == t.HeaderRow {
			framed = t.Separator == '|' && r.isFramed()
		}
	}
	width := l.place(used)

	var out strings.Builder
	out.WriteString(head)
	next := 0
	for number, r := range records(text, separator[0], newline) {
		isRow := next < len(t.Rows) && t.Rows[next].Number == number
		switch {
		case number < t.HeaderRow || r.used() == 0:
		case !isRow && table.IsRule(strings.Join(r.fields, separator)):
		case framed && r.isFramed():
			r.widen(width + 1) // with its closing bar
		case isRow || !framed: // what stands outside the bars is left as it is
			r.widen(width)
		}
		switch {
		case len(r.fields) < width:
		case number == t.HeaderRow:
			for _, c := range l.added() {
				r.fields[c.number-1] = form.field(value.TextValue(c.header))
			}
		case isRow && l.keeps(next):
			next++
		case isRow:
			values := l.values(next)
			for _, c := range l.columns {
				r.fields[c.number-1] = form.field(values[c.index])
			}
			next++
		}
		out.WriteString(strings.Join(r.fields, separator))
		out.WriteString(r.end)
	}
	if next < len(t.Rows) {
		return errChanged
	}
	out.WriteString(whole[len(head)+len(text):])
	encoded, err := enc.NewEncoder().String(out.String())
	_, writeErr := io.WriteString(w, encoded)
	return errors.Join(err, writeErr)
}

// textForm is how a text file spells its values.
type textForm struct {
	separator   string
	newline     byte
	decimalMark string
	encoder     *encoding.Encoder
}

func (f textForm) field(v value.Value) string {
	s := f.encodable(strings.ReplaceAll(strings.ToValidUTF8(csvText(v), "\uFFFD"), "\x00", "\uFFFD"))
	if f.newline == '\r' {
		s = strings.ReplaceAll(s, "\n", "\r")
	}
	// Any likely separator in a text is quoted, so that the file's own stays the obvious one.
	special := "\"\r\n,;\t|" + f.separator
	if v.Kind == value.Number {
		s, special = strings.Replace(s, ".", f.decimalMark, 1), f.separator
	}
	if strings.ContainsAny(s, special) || strings.HasPrefix(s, " ") {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}

// encodable puts a question mark for each letter that the file's encoding lacks.
func (f textForm) encodable(s string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf {
			if _, err := f.encoder.String(string(r)); err != nil {
				return '?'
			}
		}
		return r
	}, s)
}

// record is a row of a text file as it was typed. encoding/csv would lose its
// quoting, and pass over blank lines.
type record struct {
	fields []string
	end    string
}

// used is the number of the last field that holds something.
func (r record) used() int {
	n := len(r.fields)
	for n > 0 && strings.Trim(r.fields[n-1], `" `) == "" {
		n--
	}
	return n
}

// isFramed reports a line that begins and ends with the separator.
func (r record) isFramed() bool {
	return len(r.fields) > 2 && strings.TrimSpace(r.fields[0]) == "" && strings.TrimSpace(r.fields[len(r.fields)-1]) == ""
}

func (r *record) widen(fields int) {
	for len(r.fields) < fields {
		r.fields = append(r.fields, "")
	}
}

// records numbers rows from 1, as a spreadsheet would.
func records(text string, separator, newline byte) iter.Seq2[int, record] {
	return func(yield func(int, record) bool) {
		var fields []string
		number, start := 0, 0
		quoted, inQuotes := false, false
		for i := 0; i < len(text); i++ {
			switch c := text[i]; {
			case c == '"' && (quoted || strings.TrimSpace(text[start:i]) == ""):
				quoted, inQuotes = true, !inQuotes
			case inQuotes:
			case c == separator:
				fields, start, quoted = append(fields, text[start:i]), i+1, false
			case c == newline:
				last := strings.TrimSuffix(text[start:i], "\r")
				number++
				if !yield(number, record{append(fields, last), text[start+len(last) : i+1]}) {
					return
				}
				fields, start, quoted = fields[:0], i+1, false
			}
		}
		if start < len(text) || len(fields) > 0 {
			yield(number+1, record{fields: append(fields, text[start:])})
		}
	}
}
