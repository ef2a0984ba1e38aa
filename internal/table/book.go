package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/reframe/reframe/internal/value"
)

// The limits, past which a file is refused. The manual states them.
const (
	maxFileBytes = 256 << 20
	maxRows      = 1 << 20 // Excel's own
	maxColumns   = 1000    // that hold something
	maxCells     = 20_000_000
	maxRowBytes  = 500 << 10 // as for a queue's item
	maxCellChars = 32767     // Excel's own
)

// Book is an open workbook or text file. The file itself is read at once and
// not held open, so there is nothing to close. A Book is for one goroutine.
type Book struct {
	path     string
	workbook *workbook // nil for a text file
	text     string
	once     bool // only one table will be read from it

	encoding encoding.Encoding // see Table.Encoding
	endsInCR bool              // see Table.EndsInCR
	readOnly string            // see Table.readOnly
}

// Open reads a workbook or a text file, whatever its name. Other formats are converted by LibreOffice.
func Open(path string) (*Book, error) { return OpenWith(path, Options{}) }

// OpenWith is Open for a file that may need o's Encoding or Password.
func OpenWith(path string, o Options) (*Book, error) {
	o, err := o.checked()
	if err != nil {
		return nil, err
	}
	b := &Book{path: path}
	raw, err := readFile(path)
	if err == nil && isEncrypted(raw) {
		raw, err = decrypt(raw, o.Password)
	}
	if err == nil {
		err = b.load(raw, o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

type missingFile struct{ hint string }

func (e missingFile) Error() string { return "there is no such file" + e.hint + ". Check the path" }
func (missingFile) Unwrap() error   { return fs.ErrNotExist }

func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		var names []string
		entries, _ := os.ReadDir(filepath.Dir(path))
		for _, e := range entries {
			names = append(names, e.Name())
		}
		return nil, missingFile{value.Suggest(filepath.Base(path), names)}
	case err != nil:
		return nil, fmt.Errorf("the file cannot be read (%w). Check the path and its permissions", err)
	case info.IsDir():
		return nil, errors.New("this is a folder. Name a workbook or CSV file in it")
	}
	tooLarge := fmt.Errorf("the file is larger than the limit of %d MB. Split it into several", maxFileBytes>>20)
	if info.Size() > maxFileBytes {
		return nil, tooLarge
	}
	buf := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		_, err = buf.ReadFrom(io.LimitReader(f, maxFileBytes+1))
	}
	if err != nil {
		return nil, fmt.Errorf("the file cannot be read (%w). Check its permissions, and close any program that has locked it", err)
	}
	if buf.Len() > maxFileBytes {
		return nil, tooLarge
	}
	return buf.Bytes(), nil
}

// Sheets returns the worksheets' names in order, hidden ones included.
// A text file has none.
func (b *Book) Sheets() []string {
	if b.workbook == nil {
		return nil
	}
	names := make([]string, len(b.workbook.Sheets))
	for i, s := range b.workbook.Sheets {
		names[i] = s.Name
	}
	return names
}

// FindSheet returns a sheet's own spelling of a name in any case or spacing.
func (b *Book) FindSheet(name string) (string, bool) {
	sheets := b.Sheets()
	if slices.Contains(sheets, name) {
		return name, true
	}
	for _, sheet := range sheets {
		if value.Fold(sheet) == value.Fold(name) {
			return sheet, true
		}
	}
	return "", false
}

// takeText returns the text, and lets go of it if it will not be needed again.
func (b *Book) takeText() string {
	text := b.text
	if b.once {
		b.text = ""
	}
	return text
}

// ErrEmpty is in the chain of the error for a sheet or file that holds nothing.
var ErrEmpty = errors.New("it is empty")

// Table reads one sheet, named in any case or spacing. A text file ignores o.Sheet.
func (b *Book) Table(o Options) (*Table, error) {
	o, err := o.checked()
	if err != nil {
		return nil, err
	}
	if len(o.Expect) == 0 && value.Trim(o.Key) != "" {
		o.Expect = strings.Split(o.Key, ",")
	}
	var g *grid
	switch {
	case b.workbook == nil:
		g, err = readDelimited(b.path, b.takeText(), o.Delimiter)
		if err == nil && o.Table != "" {
			err = g.cutText(o.Table)
		}
	case o.Table != "":
		g, err = b.readRange(o)
	case value.Trim(o.Sheet) == "":
		g, err = b.defaultSheet(o.Expect)
	default:
		found := value.Match(o.Sheet, b.Sheets())
		if len(found) != 1 {
			return nil, fmt.Errorf("%s: %s", b.path, value.NoMatch("sheet", o.Sheet, b.Sheets(), found))
		}
		g, err = b.workbook.read(b.path, found[0])
	}
	if err != nil {
		return nil, err
	}
	g.options, g.Encoding, g.EndsInCR = o, b.encoding, b.endsInCR
	g.readOnly = cmp.Or(b.readOnly, g.readOnly)
	if b.workbook != nil && o.Table == "" && !o.wholeSheet {
		if g.excelTables, err = b.tablesOn(g.Sheet); err != nil {
			return nil, err
		}
	}
	// Unless other sheets are to be looked at, the file's content can be freed while the table is found.
	var others *Book
	if len(b.Sheets()) > 1 && o.Table == "" && value.Trim(o.Sheet) == "" {
		others = b
	}
	t, err := g.table(o)
	if err == nil {
		g.restoreIndents()
	}
	if err == nil && others != nil {
		others.warnOfLikeSheets(t)
	}
	return t, err
}
