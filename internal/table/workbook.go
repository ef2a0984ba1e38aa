package table

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"github.com/reframe/reframe/internal/texts"
	"github.com/reframe/reframe/internal/xlsx"
)

// workbook is an xlsx or xlsm file with what all its sheets refer to. The sheets themselves are streamed.
type workbook struct {
	*xlsx.Archive
	file    *io.SectionReader
	strings texts.List   // those that cells refer to by number
	formats []cellFormat // by style index
	looks   []look       // by style index
	strikes []bool       // by the index that a conditional format gives
}

// look is what a style shows of a cell's part in the table.
type look struct {
	struck   bool
	indent   int
	emphasis int // one for bold, and one for a line above or a double line below
}

// toggle is a property of a font, which is on if it is there and does not say otherwise.
type toggle struct {
	On string `xml:"val,attr"`
}

func (t *toggle) isOn() bool { return t != nil && (t.On == "" || xlsx.IsTrue(t.On)) }

type font struct {
	Strike *toggle `xml:"strike"`
	Bold   *toggle `xml:"b"`
}

type borderLine struct {
	Style string `xml:"style,attr"`
}

type border struct {
	Top    borderLine `xml:"top"`
	Bottom borderLine `xml:"bottom"`
}

// entry returns the zero value for an index that a list does not have.
func entry[T any](list []T, i int) (found T) {
	if i >= 0 && i < len(list) {
		return list[i]
	}
	return found
}

func lookOf(f font, b border, indent int) look {
	l := look{struck: f.Strike.isOn(), indent: indent}
	if f.Bold.isOn() {
		l.emphasis++
	}
	if b.Top.Style != "" && b.Top.Style != "none" || b.Bottom.Style == "double" {
		l.emphasis++
	}
	return l
}

func damaged(cause error) error {
	if errors.Is(cause, errLongText) {
		return fmt.Errorf("%w. Shorten it", cause)
	}
	return xlsx.Damaged(cause)
}

func openWorkbook(raw []byte) (*workbook, error) {
	return openWorkbookAt(bytes.NewReader(raw), int64(len(raw)))
}

func openWorkbookAt(file io.ReaderAt, size int64) (*workbook, error) {
	archive, err := xlsx.OpenAt(file, size)
	if err != nil {
		return nil, err
	}
	w := &workbook{Archive: archive, file: io.NewSectionReader(file, 0, size)}
	if err := w.readStyles(cmp.Or(w.Styles, w.Dir+"styles.xml")); err != nil {
		return nil, damaged(err)
	}
	if err := w.readStrings(cmp.Or(w.SharedStrings, w.Dir+"sharedstrings.xml")); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

func (w *workbook) readStrings(part string) error {
	if !w.Has(part) {
		return nil
	}
	return w.scan(part, func(x *xmlStream, e xml.StartElement) error {
		if e.Name.Local != "si" {
			return nil
		}
		if w.strings.Len() == maxCells {
			return fmt.Errorf("it has more than the limit of %d texts", maxCells)
		}
		s, err := x.richText()
		w.strings.Add(s)
		return err
	})
}

func (w *workbook) readStyles(part string) error {
	if !w.Has(part) {
		return nil
	}
	type format struct {
		ID        int    `xml:"numFmtId,attr"`
		Code      string `xml:"formatCode,attr"`
		Font      int    `xml:"fontId,attr"`
		Border    int    `xml:"borderId,attr"`
		Alignment struct {
			Indent int `xml:"indent,attr"`
		} `xml:"alignment"`
	}
	var styles struct {
		Custom      []format `xml:"numFmts>numFmt"`
		Cells       []format `xml:"cellXfs>xf"`
		Fonts       []font   `xml:"fonts>font"`
		Borders     []border `xml:"borders>border"`
		Conditional []struct {
			Font font `xml:"font"`
		} `xml:"dxfs>dxf"`
	}
	if err := w.Unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]cellFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = parseCellFormat(f.Code)
	}
	for _, cell := range styles.Cells {
		f, ok := custom[cell.ID]
		if !ok {
			f = simpleFormat(builtInFormat(cell.ID))
		}
		w.formats = append(w.formats, f)
		shown := lookOf(entry(styles.Fonts, cell.Font), entry(styles.Borders, cell.Border), cell.Alignment.Indent)
		w.looks = append(w.looks, shown)
	}
	for _, f := range styles.Conditional {
		w.strikes = append(w.strikes, f.Font.Strike.isOn())
	}
	return nil
}
