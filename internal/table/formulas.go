package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/efp"
	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

// To calculate, excelize loads whole sheets at many times their size.
const (
	maxFormulas        = 50_000
	maxCalculatedBytes = 16 << 20
	maxCalculatedCells = 2_000_000
	maxCalculationTime = 30 * time.Second
)

const recalculate = "Open the workbook in Excel or LibreOffice and save it, which stores the results"

type position struct{ column, row int }

func (p position) area() xlsx.Area {
	return xlsx.Area{Left: p.column, Top: p.row, Right: p.column, Bottom: p.row}
}

// uncachedCell is a formula with no saved result, as libraries write them.
type uncachedCell struct {
	position
	formula string // "" if it is shared from another cell
	format  cellFormat
	spills  bool
}

// calculator has excelize work out formulas. It first walks what each one
// depends on, because excelize takes a circular reference, or a failure in
// another cell, for a value.
type calculator struct {
	book       *workbook
	file       *excelize.File
	deadline   time.Time
	formulas   map[string][]position     // and error cells, by sheet, in row order
	calculated map[sheetArea]bool        // false while it is being walked
	results    map[sheetArea]value.Value // of a range, only an error in it
}

type sheetArea struct {
	sheet string
	xlsx.Area
}

func (s *sheetReader) calculate() error {
	if s.uncached == nil {
		return nil
	}
	c := &calculator{
		book: s.book, deadline: time.Now().Add(maxCalculationTime),
		formulas: map[string][]position{}, calculated: map[sheetArea]bool{}, results: map[sheetArea]value.Value{},
	}
	defer func() {
		if c.file != nil {
			_ = c.file.Close() // it was only read
		}
	}()
	for _, cell := range s.uncached {
		v, err := c.value(s.Sheet, cell)
		if err == nil && v.Kind == value.Number {
			v, err = s.valueWithFormer("n", v.Text, cell.format)
		}
		if err != nil {
			formula := "the formula"
			if cell.formula != "" {
				formula += " " + wording.Quote("="+cell.formula)
			}
			return s.cellErrorf(cell.column, cell.row,
				"%s has no saved result and cannot be calculated here (%v). %s", formula, err, recalculate)
		}
		i, _ := s.rowIndex(cell.row)
		s.rows[i].Set(s.slots[cell.column], v)
	}
	return nil
}

func (c *calculator) value(sheet string, cell uncachedCell) (v value.Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	switch {
	case cell.spills:
		return v, errors.New("it fills several cells")
	case c.book.Unzipped > maxCalculatedBytes:
		return v, errors.New("the workbook is too large")
	case c.file == nil:
		limit := excelize.Options{UnzipSizeLimit: maxCalculatedBytes}
		if c.file, err = excelize.OpenReader(io.NewSectionReader(c.book.file.Outer()), limit); err != nil {
			return v, err
		}
	}
	at := sheetArea{sheet, cell.area()}
	if err := c.calculateArea(at); err != nil {
		return v, err
	}
	return c.results[at], nil
}

// calculateArea calculates every formula in an area, after those that it depends on.
func (c *calculator) calculateArea(a sheetArea) error {
	switch done, seen := c.calculated[a]; {
	case done:
		return nil
	case seen:
		return errors.New("it refers to itself")
	case time.Now().After(c.deadline):
		return errors.New("the sheet's formulas take too long")
	}
	c.calculated[a] = false
	formulas, err := c.formulasOf(a.sheet)
	first, _ := slices.BinarySearchFunc(formulas, a.Top, func(p position, row int) int { return p.row - row })
	for _, p := range formulas[first:] {
		if p.row > a.Bottom || err != nil {
			break
		}
		if cell := (sheetArea{a.sheet, p.area()}); cell == a {
			c.results[a], err = c.evaluate(a.sheet, value.CellName(p.column, p.row))
		} else if a.Left <= p.column && p.column <= a.Right {
			err = c.calculateArea(cell)
			if c.results[cell].Kind == value.Error {
				c.results[a] = c.results[cell]
			}
		}
	}
	c.calculated[a] = true
	return err
}

func (c *calculator) formulasOf(sheet string) ([]position, error) {
	if known, ok := c.formulas[sheet]; ok {
		return known, nil
	}
	part := c.book.Sheets[slices.IndexFunc(c.book.Sheets, func(s xlsx.Sheet) bool { return s.Name == sheet })]
	s := &sheetReader{grid: newGrid("", sheet), book: c.book}
	if err := c.book.scan(part.Part, s.visit); err != nil {
		return nil, err
	}
	if s.extent+s.column > maxCalculatedCells {
		return nil, fmt.Errorf("sheet %s is too large", sheet)
	}
	c.formulas[sheet] = s.formulas
	return s.formulas, nil
}

var (
	// makesText matches formulas whose result is text even when it is all digits.
	makesText    = regexp.MustCompile(`(?i)^=?(?:_xlfn\.)?(?:TEXT|CONCAT|CONCATENATE|TEXTJOIN|LEFT|RIGHT|MID|TRIM)\([^()]*\)$|^[^()]*&[^()]*$`)
	dateFunction = regexp.MustCompile(`(?i)\b(?:DATE|DATEVALUE|TODAY|NOW|YEAR|MONTH|DAY|EDATE|EOMONTH|WEEKDAY|WORKDAY|TEXT)\(`)
	wholeColumns = regexp.MustCompile(`^([A-Za-z]+):([A-Za-z]+)$`)
	wholeRows    = regexp.MustCompile(`^(\d+):(\d+)$`)
)

func (c *calculator) evaluate(sheet, cell string) (value.Value, error) {
	formula, err := c.file.GetCellFormula(sheet, cell)
	if err != nil {
		return value.Value{}, err
	}
	if kind, _ := c.file.GetCellType(sheet, cell); formula == "" && kind == excelize.CellTypeError {
		return value.Value{Kind: value.Error}, nil
	}
	if formula == "" || c.book.Date1904 && dateFunction.MatchString(formula) {
		return value.Value{}, fmt.Errorf("%s!%s is of a kind that is not supported", sheet, cell)
	}
	parser, empty := efp.ExcelParser(), ""
	for _, token := range parser.Parse(formula) {
		if token.TSubType == efp.TokenSubTypeRange {
			a, err := c.resolve(sheet, token.TValue)
			if err == nil {
				err = c.calculateArea(a)
			}
			if err != nil {
				return value.Value{}, err
			}
			// excelize passes over an error that Excel would pass on, as in SUM.
			if c.results[a].Kind == value.Error {
				return value.Value{}, fmt.Errorf("it depends on an error in %s", token.TValue)
			}
			if a.Left == a.Right && a.Top == a.Bottom && c.results[a].Kind == value.Empty {
				if raw, _ := c.file.GetCellValue(a.sheet, value.CellName(a.Left, a.Top),
					excelize.Options{RawCellValue: true}); raw == "" {
					empty = token.TValue
				}
			}
		}
	}
	result, err := c.file.CalcCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	// In excelize an empty cell neither equals "" nor shows as 0.
	if empty != "" && (result == "" || strings.ContainsAny(formula[1:], "=<>")) {
		return value.Value{}, fmt.Errorf("it depends on the empty cell %s", empty)
	}
	if err != nil {
		// Other errors may only mean that excelize lacks a function.
		for _, text := range []string{result, err.Error()} {
			if text == "#N/A" || text == "#DIV/0!" {
				return value.Value{Kind: value.Error, Text: text}, nil
			}
		}
		return value.Value{}, err
	}
	switch {
	case result == "TRUE" || result == "FALSE":
		return value.Value{Kind: value.Bool, Text: strings.ToLower(result)}, nil
	case slices.Contains(value.ErrorTexts, result):
		return value.Value{Kind: value.Error, Text: result}, nil
	case value.IsJSONNumber(result) && !makesText.MatchString(formula):
		return value.Value{Kind: value.Number, Text: result}, nil
	}
	return value.TextValue(result), nil
}

// resolve takes A1, Rates!$A:$B, or a name that is defined as one of those.
func (c *calculator) resolve(sheet, ref string) (sheetArea, error) {
	unknown := fmt.Errorf("it refers to %s", ref)
	target, global := "", ""
	for _, name := range c.file.GetDefinedName() {
		if strings.EqualFold(name.Name, ref) && name.Scope == sheet {
			target = name.RefersTo
		} else if strings.EqualFold(name.Name, ref) && name.Scope == "Workbook" {
			global = name.RefersTo
		}
	}
	ref = cmp.Or(target, global, ref)
	if i := strings.LastIndexByte(ref, '!'); i >= 0 {
		name := strings.Trim(ref[:i], "'")
		found := slices.IndexFunc(c.book.Sheets, func(s xlsx.Sheet) bool { return strings.EqualFold(s.Name, name) })
		if found < 0 {
			return sheetArea{}, unknown
		}
		sheet, ref = c.book.Sheets[found].Name, ref[i+1:]
	}
	ref = strings.ReplaceAll(ref, "$", "")
	columns := wholeColumns.MatchString(ref) // which excelize cuts to the rows in use
	ref = wholeColumns.ReplaceAllString(ref, "${1}1:${2}1048576")
	a, err := xlsx.ParseArea(wholeRows.ReplaceAllString(ref, "A${1}:XFD${2}"))
	if err != nil {
		return sheetArea{}, unknown
	}
	if (a.Right-a.Left+1)*(a.Bottom-a.Top+1) > maxCalculatedCells && (!columns || a.Right-a.Left > 100) {
		return sheetArea{}, errors.New("its range is too large")
	}
	return sheetArea{sheet, a}, nil
}
