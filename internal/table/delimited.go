package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

func newCSVReader(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t'
	return r
}

var (
	sepLine    = regexp.MustCompile(`^"?(?i:sep)=([\t,;|:^~])"?[,;]*\r?\n`)
	forcedText = regexp.MustCompile(`^="([^"]*)"$`) // how exports stop Excel from dropping zeros
)

// maxLineBytes bounds what one row, with any line breaks in its quotes, can make the CSV reader allocate.
const maxLineBytes = 1 << 20

// readDelimited numbers rows as a spreadsheet would show them: a blank line
// counts, and a line break within quotes or a sep= line does not.
func readDelimited(path, text, delimiter string) (*grid, error) {
	g := newGrid(path, "")
	skipped := 0
	if m := sepLine.FindStringSubmatch(text[:min(len(text), 200)]); m != nil {
		g.Separator, text, skipped = rune(m[1][0]), text[len(m[0]):], 1
	}
	if err := g.chooseSeparator(delimiter, text); err != nil {
		return nil, err
	}
	g.unterminated = !strings.HasSuffix(text, "\n")
	number := skipped
	for line := range strings.Lines(text) {
		number++
		if len(line) > maxLineBytes {
			return nil, g.errorf(0, "line %d is longer than the limit of %d MB. Check that this is a CSV file", number,
				maxLineBytes>>20)
		}
	}
	size := int64(len(text))
	unread := newUnreadText(text)
	limited := &io.LimitedReader{R: unread}
	r := newCSVReader(limited, g.Separator)
	for row := 1; ; row++ {
		start := r.InputOffset()
		rest := unread.from(start)
		g.makeRoom(start, size)
		blank := rest[:len(rest)-len(strings.TrimLeft(rest, "\r\n"))]
		limited.N = int64(len(blank) + maxLineBytes + 1)
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		source := rest[:r.InputOffset()-start]
		row += strings.Count(blank, "\n")
		if len(source) > len(blank)+maxLineBytes {
			return nil, g.errorf(row, "a quoted value makes the row longer than the limit of %d MB. "+
				"Check that its quote is closed", maxLineBytes>>20)
		}
		used := r
		var bad *csv.ParseError
		if errors.As(err, &bad) && errors.Is(err, csv.ErrBareQuote) {
			// A quote within a value, as in 5" pipe, is only a character.
			lazy := newCSVReader(strings.NewReader(source), g.Separator)
			lazy.LazyQuotes, used = true, lazy
			record, err = lazy.Read()
			if err == nil && strings.HasSuffix(record[len(record)-1], "\n") {
				err = csv.ErrQuote
			}
		}
		if err != nil {
			return nil, g.errorf(row, `a quoted value on line %d is not closed properly, or the file is cut off. End the value with ", and write a quote within it as ""`, bad.StartLine+skipped)
		}
		g.noteIndents(used, record, source[len(blank):], row)
		g.noteJoinedLines(source[len(blank):], row)
		for c, field := range record {
			if strings.HasPrefix(field, `="`) {
				field = forcedText.ReplaceAllString(field, "$1")
			}
			if value.Trim(field) == "" {
				continue
			}
			if err := g.put(c+1, row, value.TextValue(field)); err != nil {
				return nil, err
			}
			last := &g.rows[len(g.rows)-1]
			last.fields, last.lastFilled = int32(len(record)), int32(c+1)
		}
	}
	g.sortColumns()
	return g, g.spreadMerges()
}

// checkLines refuses lines whose values may have shifted into other columns.
// want is the number of fields in the header, or 0 for a workbook.
func (g *grid) checkLines(want int32) error {
	if !slices.ContainsFunc(g.rows, func(r gridRow) bool { return r.fields != want }) {
		return nil
	}
	columns := g.profiles(len(g.columns), func(r gridRow) bool { return r.fields == want })
	alike := !slices.ContainsFunc(g.rows, func(r gridRow) bool { return r.fields != g.rows[0].fields })
	var short []gridRow
	for i, r := range g.rows {
		if r.fields == want {
			continue
		}
		shifted := r.lastFilled > want // which InputTable may have cut off
		for c, v := range r.Values() {
			switch p := columns[c]; {
			case g.columns[c] > int(want):
			case g.columns[c] > int(r.fields):
				shifted = shifted || p.rows > 1 && p.filled == p.rows
			case !v.Blank() && p.filled > 0:
				shifted = shifted || p.typed == p.filled && !isTyped(v) || p.typed == 0 && isTyped(v)
			}
		}
		if r.fields > want {
			// An empty extra field is harmless if it cannot be the last column's own.
			last, named := g.slots[int(want)]
			if shifted || !alike && (!named || columns[last].filled < columns[last].rows) {
				if g.framed {
					return g.errorf(r.Number, "the line has more bars than the header, so a text probably holds one. "+
						"Replace that bar with another sign, or export the list as a workbook or with tabs")
				}
				advice := ""
				if i < maxTitleRows && labels(r.Values()) == filled(r.Values()) {
					advice = fmt.Sprintf(". If this line names the columns, set HeaderRow to %d", r.Number)
				}
				return g.errorf(r.Number, "the line has %d values and the header has %d. "+
					"If a value contains %q, put it in double quotes; if a column has no name, add one; "+
					"if that is not the separator, set Delimiter (to none for a file of one column)%s",
					r.fields, want, string(g.Separator), advice)
			}
			continue
		}
		if shifted || g.unterminated && i == len(g.rows)-1 && short == nil {
			return g.errorf(r.Number, "the line has only %d of the header's %d values, "+
				"so one is missing or the file is cut off. Give every line a %q for each column",
				r.fields, want, string(g.Separator))
		}
		short = append(short, r)
	}
	if short != nil {
		g.warnf(0, "some lines have fewer values than the header, and their last columns are read as empty: row %s", rowNumbers(short))
	}
	return nil
}
