package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// To calculate, excelize loads whole sheets at many times their size.
const (
	maxFormulas        = 50_000
	maxCalculatedBytes = 16 << 20
	maxCalculatedCells = 2_000_000
	maxCalculationTime = 20 * time.Second
)

const recalculate = "Open the workbook in Excel or LibreOffice and save it, which stores the results"

// formulaCell is a formula with no saved result, as libraries write them.
type formulaCell struct {
	column, row int
	formula     string // "" if it is shared from another cell
	format      numberFormat
	spills      bool
}

var rangeRef = regexp.MustCompile(`\b[A-Z]{1,3}\d*:[A-Z]{1,3}\d*\b`)

func (s *sheetReader) calculate() error {
	start := time.Now()
	for _, c := range s.uncached {
		v, err := s.evaluate(c)
		if err == nil && time.Since(start) > maxCalculationTime {
			err = errors.New("the sheet's formulas take too long")
		}
		if err != nil {
			formula := "the formula"
			if c.formula != "" {
				formula += " " + quote("="+c.formula)
			}
			return s.cellErrorf(c.column, c.row, "%s has no saved result and cannot be calculated here (%v). %s", formula, err, recalculate)
		}
		i, _ := s.rowIndex(c.row)
		s.rows[i].Values[s.slots[c.column]] = v
	}
	return nil
}

func (s *sheetReader) evaluate(c formulaCell) (v Value, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	w := s.book
	switch {
	case c.spills:
		return v, errors.New("it fills several cells")
	case w.unzipped > maxCalculatedBytes || s.extent+s.column > maxCalculatedCells:
		return v, errors.New("the workbook is too large")
	}
	if err := s.checkReferences(c); err != nil {
		return v, err
	}
	if w.calculator == nil {
		if w.calculator, err = excelize.OpenReader(bytes.NewReader(w.raw), excelize.Options{UnzipSizeLimit: maxCalculatedBytes}); err != nil {
			return v, err
		}
	}
	result, err := w.calculator.CalcCellValue(s.Sheet, CellName(c.column, c.row), excelize.Options{RawCellValue: true})
	if err != nil {
		// Other errors may only mean that excelize lacks a function.
		for _, text := range []string{result, err.Error()} {
			if slices.Contains([]string{"#N/A", "#DIV/0!"}, text) {
				return Value{Kind: Error, Text: text}, nil
			}
		}
		return v, err
	}
	switch {
	case result == "TRUE" || result == "FALSE":
		return Value{Kind: Bool, Text: strings.ToLower(result)}, nil
	case slices.Contains(errorTexts, result):
		return Value{Kind: Error, Text: result}, nil
	case isJSONNumber(result) && !makesText.MatchString(c.formula):
		return c.format.value(result, w.date1904)
	}
	return TextValue(result), nil
}

// makesText matches formulas whose result is text even when it is all digits.
var makesText = regexp.MustCompile(`(?i)^(?:_xlfn\.)?(?:TEXT|CONCAT|CONCATENATE|TEXTJOIN|LEFT|RIGHT|MID|TRIM)\([^()]*\)$|^[^()]*&[^()]*$`)

var (
	quotedText   = regexp.MustCompile(`"[^"]*"`)
	cellRef      = regexp.MustCompile(`(?:^|[^!\w:])([A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?)\b`)
	dateFunction = regexp.MustCompile(`\b(?:DATE|DATEVALUE|TODAY|NOW|YEAR|MONTH|DAY|EDATE|EOMONTH|WEEKDAY|WORKDAY|TEXT)\(`)
)

// checkReferences refuses what excelize would get wrong without an error.
func (s *sheetReader) checkReferences(c formulaCell) error {
	formula := strings.ToUpper(strings.ReplaceAll(quotedText.ReplaceAllString(c.formula, `""`), "$", ""))
	if s.book.date1904 && dateFunction.MatchString(formula) {
		return errors.New("it works on dates in the 1904 system")
	}
	for _, ref := range rangeRef.FindAllString(formula, -1) {
		if a, err := parseArea(ref); err == nil && (a.right-a.left+1)*(a.bottom-a.top+1) > maxCalculatedCells {
			return errors.New("its range is too large")
		}
	}
	for _, m := range cellRef.FindAllStringSubmatch(formula, -1) {
		if a, err := parseArea(m[1]); err == nil && a.left <= c.column && c.column <= a.right && a.top <= c.row && c.row <= a.bottom {
			return errors.New("it refers to itself")
		}
	}
	return nil
}
