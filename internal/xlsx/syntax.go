package xlsx

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

// Area is a range of cells. Columns and rows count from 1.
type Area struct{ Left, Top, Right, Bottom int }

func (a Area) String() string {
	return value.CellName(a.Left, a.Top) + ":" + value.CellName(a.Right, a.Bottom)
}

// ParseArea reads a cell or a range, such as B2:D7.
func ParseArea(ref string) (Area, error) {
	from, to, isRange := strings.Cut(ref, ":")
	if !isRange {
		to = from
	}
	x1, y1, err1 := excelize.CellNameToCoordinates(from)
	x2, y2, err2 := excelize.CellNameToCoordinates(to)
	if err1 != nil || err2 != nil {
		return Area{}, fmt.Errorf("%s is not a range", wording.Quote(ref))
	}
	return Area{min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)}, nil
}

var escapes = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

// Unescape decodes _xHHHH_, which stands for a UTF-16 unit that XML cannot hold.
func Unescape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	return escapes.ReplaceAllStringFunc(s, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[7:] {
			n, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(n))
		}
		return string(utf16.Decode(units))
	})
}

var looksEscaped = regexp.MustCompile(`_(x[0-9A-Fa-f]{4})`)

// Escape keeps text such as _x0041_ from being read as the character it names.
func Escape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	return looksEscaped.ReplaceAllString(s, "_x005F_$1")
}

// Attribute returns the value of the attribute that has this name and no prefix, or "".
func Attribute(attrs []xml.Attr, name string) string {
	for _, a := range attrs {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

// IsTrue reads an XML boolean.
func IsTrue(text string) bool { return text == "1" || text == "true" }
