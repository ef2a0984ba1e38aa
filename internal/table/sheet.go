package table

import (
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

// sheetReader reads what excelize's row iterator hides: each cell's type,
// style and formula, and whether the XML really ends.
type sheetReader struct {
	*grid
	book           *workbook
	size           int64 // of the sheet's XML, or 0 where not all of it is to be read
	row, column    int
	hidden         bool
	outline        int // the row's level
	amountEmphasis int // of the row's last number so far
	rules          formatRules
	extent         int // the cells that excelize would allocate
	uncached       []uncachedCell
	formulas       []position
	links          sheetLinks
	numbering      numbering
	limitErr       error // a limit was passed, which is no damage
}

func (w *workbook) read(file string, index int) (*grid, error) {
	sheet := w.Sheets[index]
	s := &sheetReader{grid: newGrid(file, sheet.Name), book: w}
	if w.Has(sheet.Part) {
		s.size = int64(w.File(sheet.Part).UncompressedSize64)
	}
	if err := w.scan(sheet.Part, s.visit); s.limitErr != nil {
		return nil, s.limitErr
	} else if err != nil {
		return nil, s.errorf(s.row, "%v", damaged(err))
	}
	s.sortColumns()
	if err := s.calculate(); err != nil {
		return nil, err
	}
	if err := s.applyLinks(sheet.Part); err != nil {
		return nil, err
	}
	s.applyFormatRules(s.rules.all)
	return s.grid, s.spreadMerges()
}

func (s *sheetReader) visit(x *xmlStream, e xml.StartElement) error {
	if len(x.open) < 2 {
		return nil
	}
	switch parent := x.open[len(x.open)-2]; {
	case e.Name.Local == "c" && parent == "row":
		return s.cell(x, e)
	case e.Name.Local == "row" && parent == "sheetData":
		if err := s.locateRow(xlsx.Attribute(e.Attr, "r")); err != nil {
			return err
		}
		height, err := strconv.ParseFloat(xlsx.Attribute(e.Attr, "ht"), 64)
		s.hidden = xlsx.IsTrue(xlsx.Attribute(e.Attr, "hidden")) ||
			err == nil && height == 0 && xlsx.IsTrue(xlsx.Attribute(e.Attr, "customHeight"))
		s.makeRoom(x.offset, s.size)
		s.outline, _ = strconv.Atoi(xlsx.Attribute(e.Attr, "outlineLevel"))
	case slices.Contains(x.open, "conditionalFormatting"):
		return s.rules.visit(x, e, s.book.strikes)
	case e.Name.Local == "hyperlink":
		s.links.noteInserted(e)
	case e.Name.Local == "mergeCell":
		a, err := xlsx.ParseArea(xlsx.Attribute(e.Attr, "ref"))
		if err != nil {
			return err
		}
		if len(s.merges) == maxRows {
			s.limitErr = s.errorf(0, "there are more than the limit of %d merged ranges. Unmerge the cells", maxRows)
			return s.limitErr
		}
		s.merges = append(s.merges, a)
	}
	return nil
}

func (s *sheetReader) cell(x *xmlStream, e xml.StartElement) error {
	if err := s.locate(xlsx.Attribute(e.Attr, "r")); err != nil {
		return err
	}
	kind := xlsx.Attribute(e.Attr, "t")
	var format cellFormat
	var shown look
	if style := xlsx.Attribute(e.Attr, "s"); style != "" {
		if i, _ := strconv.Atoi(style); i >= 0 && i < len(s.book.formats) {
			format, shown = s.book.formats[i], s.book.looks[i]
		} else if i != 0 {
			return fmt.Errorf("the style of cell %s is missing", value.CellName(s.column, s.row))
		}
	}
	var text, formula string
	var cached, isFormula, spills bool
	for depth := len(x.open); len(x.open) >= depth; {
		child, err := x.next()
		if child.kind == startToken && len(x.open) == depth+1 {
			switch child.Name.Local {
			case "v":
				text, err = x.text()
				cached = text != "" || kind == "str"
			case "is":
				text, err = x.richText()
				cached, kind = true, "inlineStr"
			case "f":
				isFormula = true
				spills = xlsx.Attribute(child.Attr, "t") == "array" && strings.Contains(xlsx.Attribute(child.Attr, "ref"), ":")
				sharedAs := xlsx.Attribute(child.Attr, "si")
				formula, err = x.text()
				s.links.noteFormula(position{s.column, s.row}, formula, sharedAs)
			}
		}
		if err != nil {
			return err
		}
	}
	v, err := s.valueWithFormer(kind, text, format)
	if err != nil {
		return fmt.Errorf("cell %s %w", value.CellName(s.column, s.row), err)
	}
	if (isFormula || v.Kind == value.Error) && s.book.Unzipped <= maxCalculatedBytes {
		s.formulas = append(s.formulas, position{s.column, s.row})
	}
	if isFormula && (!cached || s.book.RecalculatesOnLoad && v.Kind != value.Text && text == "0") {
		if len(s.uncached) == maxFormulas {
			s.limitErr = s.cellErrorf(s.column, s.row, "more than %d formulas have no saved result. %s", maxFormulas, recalculate)
			return s.limitErr
		}
		s.uncached = append(s.uncached, uncachedCell{position{s.column, s.row}, formula, format, spills})
	} else if v.Kind == value.Empty {
		return nil
	}
	if v.Kind == value.Text && (kind == "" || kind == "n") {
		s.links.noteCode(position{s.column, s.row}, text)
	}
	s.numbering.filled = max(s.numbering.filled, s.column)
	isFirst := len(s.rows) == 0 || s.rows[len(s.rows)-1].Number != s.row
	s.limitErr = s.put(s.column, s.row, v)
	if s.limitErr != nil {
		return s.limitErr
	}
	r := &s.rows[len(s.rows)-1]
	r.Hidden = s.hidden
	if isFirst {
		r.level, s.amountEmphasis = int32(indentLevel*(s.outline+shown.indent)-shown.emphasis), 0
	} else if v.Kind != value.Text {
		r.level += int32(s.amountEmphasis - shown.emphasis)
		s.amountEmphasis = shown.emphasis
	}
	if shown.struck {
		s.struck[s.row] = append(s.struck[s.row], s.column)
	}
	r.sumsColumn = r.sumsColumn || isFormula && s.sumsOwnColumn(formula)
	r.addsCells = r.addsCells || isFormula && s.addsOwnCells(formula)
	return nil
}

func (s *sheetReader) value(kind, text string, format cellFormat) (value.Value, error) {
	if text == "" {
		return value.Value{}, nil
	}
	switch kind {
	case "", "n":
		return format.value(strings.TrimSpace(text), s.book.Date1904)
	case "s":
		i, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || i < 0 || i >= s.book.strings.Len() {
			return value.Value{}, errors.New("refers to a text that is missing")
		}
		return value.TextValue(s.book.strings.At(i)), nil
	case "inlineStr":
		return value.TextValue(text), nil
	case "str":
		return value.TextValue(xlsx.Unescape(text)), nil
	case "b":
		return value.Value{Kind: value.Bool, Text: strconv.FormatBool(xlsx.IsTrue(strings.ToLower(strings.TrimSpace(text))))}, nil
	case "e":
		return value.Value{Kind: value.Error, Text: text}, nil
	case "d":
		if v, ok := isoTime(text); ok {
			return v, nil
		}
	}
	return value.Value{}, fmt.Errorf("holds %s, which is not of its type %s", wording.Quote(text), wording.Quote(kind))
}

var columnSum = regexp.MustCompile(`(?i)\b(?:(?:SUM|AVERAGE|COUNTA?|MIN|MAX|MEDIAN)\(|SUBTOTAL\(\d+,\s*)` +
	`\$?([A-Z]+)\$?(\d+):\$?([A-Z]+)\$?(\d+)\)$|^SUBTOTAL\(10\d,\w*\[[^\[\]@]+\]\)$`)

// rowCounter is filled down a column to number its rows.
var rowCounter = regexp.MustCompile(`(?i)COUNTA?\(\$?[A-Z]+\$\d+:\$?[A-Z]+\d`)

// sumsOwnColumn reports a formula that totals the cells above or below it.
func (s *sheetReader) sumsOwnColumn(formula string) bool {
	if !strings.HasSuffix(formula, ")") {
		return false
	}
	m := columnSum.FindStringSubmatchIndex(formula)
	if m == nil || m[0] > 1 || rowCounter.MatchString(formula) {
		return false
	}
	own := value.ColumnLetters(s.column)
	return m[2] < 0 || strings.EqualFold(formula[m[2]:m[3]], own) && strings.EqualFold(formula[m[6]:m[7]], own)
}

// addsOwnCells reports a formula such as B2+B3, SUM(B2,B5) or ROUND(SUM(B2:B4)-B5,2) that stands in column B.
func (s *sheetReader) addsOwnCells(formula string) bool {
	formula = strings.ToUpper(formula)
	if !strings.Contains(formula, "+") && !strings.Contains(formula, "SUM(") {
		return false
	}
	if last := strings.LastIndexByte(formula, ','); last > 0 && strings.HasPrefix(formula, "ROUND(") {
		formula = formula[len("ROUND("):last]
	}
	own, cells := value.ColumnLetters(s.column), 0
	for word := range strings.FieldsFuncSeq(formula, func(r rune) bool { return strings.ContainsRune("=+-(),: ", r) }) {
		row, inColumn := strings.CutPrefix(strings.ReplaceAll(word, "$", ""), own)
		if inColumn && value.AllDigits(row) {
			cells++
		} else if word != "SUM" {
			return false
		}
	}
	return cells > 1
}
