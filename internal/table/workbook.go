package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"

	"github.com/reframe/reframe/internal/xlsx"
)

// workbook is an xlsx or xlsm file with what all its sheets refer to. The sheets themselves are streamed.
type workbook struct {
	*xlsx.Archive
	raw     []byte
	strings []string
	formats []cellFormat // by style index
	struck  []bool       // by style index
}

func damaged(cause error) error {
	if errors.Is(cause, errLongText) {
		return fmt.Errorf("%w. Shorten it", cause)
	}
	return xlsx.Damaged(cause)
}

func openWorkbook(raw []byte) (*workbook, error) {
	archive, err := xlsx.Open(raw)
	if err != nil {
		return nil, err
	}
	w := &workbook{Archive: archive, raw: raw}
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
		if len(w.strings) == maxCells {
			return fmt.Errorf("it has more than the limit of %d texts", maxCells)
		}
		s, err := x.richText()
		w.strings = append(w.strings, s)
		return err
	})
}

func (w *workbook) readStyles(part string) error {
	if !w.Has(part) {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
		Font int    `xml:"fontId,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
		Fonts  []font   `xml:"fonts>font"`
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
		w.struck = append(w.struck, cell.Font >= 0 && cell.Font < len(styles.Fonts) && styles.Fonts[cell.Font].isStruck())
	}
	return nil
}
