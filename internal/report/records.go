package report

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/reframe/reframe/internal/table"
)

// preamble is what comes before row 1: a byte order mark, and Excel's sep= line.
var preamble = regexp.MustCompile(`^\x{FEFF}?(?:"?(?i:sep)=[\t,;|:^~]"?[,;]*(?:\r*\n|\r))?`)

// textFile is a CSV or TSV file that is read a record at a time.
type textFile struct {
	file               *io.SectionReader
	encoding           encoding.Encoding
	head               string // its preamble
	separator, newline byte
}

// openText finds out how the file that t was read from is spelt.
func openText(file *io.SectionReader, t *table.Table) (*textFile, error) {
	f := &textFile{file: file, encoding: encoding.Nop, separator: string(t.Separator)[0], newline: '\n'}
	switch {
	case t.Encoding != nil:
		f.encoding = t.Encoding
	case startsWith(file, "\xFF\xFE"):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case startsWith(file, "\xFE\xFF"):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text := f.fromStart()
	start, err := text.Peek(text.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	f.head = string(preamble.Find(start))
	if t.EndsInCR {
		f.newline = '\r'
	}
	return f, nil
}

func (f *textFile) fromStart() *bufio.Reader {
	decoded := f.encoding.NewDecoder().Reader(io.NewSectionReader(f.file, 0, f.file.Size()))
	return bufio.NewReaderSize(decoded, bufferSize)
}

// eachRecord numbers rows from 1, as a spreadsheet would. The last record is what follows the last line
// break, and may be empty. Each is valid until the next.
func (f *textFile) eachRecord(visit func(number int, r record) error) error {
	text := f.fromStart()
	if _, err := text.Discard(len(f.head)); err != nil {
		return err
	}
	var r record
	for number := 1; ; number++ {
		last, err := f.readRecord(text, &r)
		if err == nil {
			err = visit(number, r)
		}
		if err != nil || last {
			return err
		}
	}
}

func (f *textFile) readRecord(from *bufio.Reader, r *record) (last bool, err error) {
	var lines strings.Builder
	r.fields = r.fields[:0]
	start, quoted, inQuotes := 0, false, false
	for {
		line, err := f.readLine(from)
		last = errors.Is(err, io.EOF)
		if err != nil && !last && !errors.Is(err, bufio.ErrBufferFull) {
			return false, err
		}
		lines.Write(line)
		text := lines.String()
		for i := len(text) - len(line); i < len(text); i++ {
			switch c := text[i]; {
			case c == '"' && (quoted || strings.TrimSpace(text[start:i]) == ""):
				quoted, inQuotes = true, !inQuotes
			case inQuotes:
			case c == f.separator:
				r.fields, start, quoted = append(r.fields, text[start:i]), i+1, false
			case c == '\n', c == f.newline && i == len(text)-1:
				field := strings.TrimRight(text[start:i], "\r")
				r.fields, r.end = append(r.fields, field), text[start+len(field):]
				return false, nil
			}
		}
		if last {
			field := strings.TrimRight(text[start:], "\x1a") // DOS's mark for the end of a file
			r.fields, r.end = append(r.fields, field), text[start+len(field):]
			return true, nil
		}
	}
}

// readLine returns a line with its end, or the start of a long one with bufio.ErrBufferFull.
func (f *textFile) readLine(from *bufio.Reader) (line []byte, err error) {
	if f.newline == '\n' {
		return from.ReadSlice('\n')
	}
	for {
		c, err := from.ReadByte()
		if err != nil {
			return line, err
		}
		line = append(line, c)
		next, _ := from.Peek(1) // a fault shows again at the next read
		if c == '\n' || c == '\r' && string(next) != "\n" {
			return line, nil
		}
	}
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
	last := len(r.fields) - 1
	return last > 1 && strings.TrimSpace(r.fields[0]) == "" && strings.TrimSpace(r.fields[last]) == ""
}

func (r *record) widen(fields int) {
	for len(r.fields) < fields {
		r.fields = append(r.fields, "")
	}
}
