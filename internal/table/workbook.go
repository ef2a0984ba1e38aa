package table

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// maxIndexBytes limits the parts that are read whole: the list of sheets and the styles.
const maxIndexBytes = 32 << 20

// workbook is an xlsx or xlsm package. Its parts are streamed from the zip,
// because excelize unzips them all on opening and does not say where a sheet is.
type workbook struct {
	raw        []byte
	parts      map[string]*zip.File // by lower-case path
	unzipped   uint64
	sheets     []sheetPart
	strings    []string
	formats    []numberFormat // by style index
	date1904   bool
	staleZeros bool // the writer asks for a recalculation, so a cached 0 may be a stand-in
}

type sheetPart struct {
	name, path string
	hidden     bool
}

type relationships struct {
	All []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

func damaged(cause error) error {
	if errors.Is(cause, errLongText) {
		return fmt.Errorf("%w. Shorten it", cause)
	}
	return fmt.Errorf("the workbook is damaged or cut off (%w). Save or download it again", cause)
}

func openWorkbook(raw []byte) (*workbook, error) {
	z, err := zip.NewReader(bytes.NewReader(raw), int64(len(raw)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged(err)
	}
	w := &workbook{raw: raw, parts: map[string]*zip.File{}}
	for _, f := range z.File {
		w.parts[partKey(f.Name)] = f
		// The zip reader fails on a part that is longer than it declares.
		if w.unzipped += min(f.UncompressedSize64, maxUnzippedBytes+1); w.unzipped > maxUnzippedBytes {
			return nil, fmt.Errorf("unzipped, the workbook is larger than the limit of %d MB. Copy the sheet to a new workbook, or split it", maxUnzippedBytes>>20)
		}
	}
	switch {
	case w.parts["xl/workbook.bin"] != nil:
		return nil, errors.New("this is a binary workbook (.xlsb). " + saveAsXLSX)
	case w.parts["content.xml"] != nil:
		return nil, errors.New("this is an OpenDocument file (.ods). Save it as an Excel workbook (.xlsx)")
	case w.parts["_rels/.rels"] == nil || w.parts["word/document.xml"] != nil || w.parts["ppt/presentation.xml"] != nil:
		return nil, errors.New("this is a zip archive or another kind of document, not a workbook. Unpack it, or export the data as .xlsx or CSV")
	}
	if err := w.readIndex(); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/"))
}

func resolve(dir, target string) string {
	if strings.HasPrefix(target, "/") {
		return partKey(target)
	}
	return partKey(path.Join(dir, target))
}

func (w *workbook) open(part string) (io.ReadCloser, error) {
	if w.parts[part] == nil {
		return nil, fmt.Errorf("%s is missing", part)
	}
	return w.parts[part].Open()
}

func (w *workbook) unmarshal(part string, v any) error {
	r, err := w.open(part)
	if err != nil {
		return err
	}
	defer r.Close()
	if w.parts[part].UncompressedSize64 > maxIndexBytes {
		return fmt.Errorf("%s is larger than the limit of %d MB", part, maxIndexBytes>>20)
	}
	raw, err := io.ReadAll(r) // to the end, where the checksum is compared
	if err != nil {
		return err
	}
	return xml.Unmarshal(raw, v)
}

func isTrue(attribute string) bool { return attribute == "1" || attribute == "true" }

func (w *workbook) readIndex() error {
	var root, links relationships
	if err := w.unmarshal("_rels/.rels", &root); err != nil {
		return err
	}
	main := "xl/workbook.xml"
	for _, link := range root.All {
		if path.Base(link.Type) == "officeDocument" {
			main = resolve("", link.Target)
		}
	}
	var index struct {
		Properties struct {
			Date1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			OnLoad string `xml:"fullCalcOnLoad,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.unmarshal(main, &index); err != nil {
		return err
	}
	w.date1904, w.staleZeros = isTrue(index.Properties.Date1904), isTrue(index.Calculation.OnLoad)
	dir, file := path.Split(main)
	if err := w.unmarshal(dir+"_rels/"+file+".rels", &links); err != nil {
		return err
	}
	targets, charts := map[string]string{}, map[string]bool{}
	styles, shared := dir+"styles.xml", dir+"sharedstrings.xml"
	for _, link := range links.All {
		switch target := resolve(dir, link.Target); path.Base(link.Type) {
		case "worksheet":
			targets[link.ID] = target
		case "styles":
			styles = target
		case "sharedStrings":
			shared = target
		default:
			charts[link.ID] = true
		}
	}
	for _, s := range index.Sheets {
		if !charts[s.Link] {
			w.sheets = append(w.sheets, sheetPart{unescape(s.Name), targets[s.Link], s.State == "hidden" || s.State == "veryHidden"})
		}
	}
	if len(w.sheets) == 0 {
		return errors.New("it has no worksheet")
	}
	if w.parts[styles] != nil {
		if err := w.readStyles(styles); err != nil {
			return err
		}
	}
	if w.parts[shared] == nil {
		return nil
	}
	return w.scan(shared, func(x *xmlStream, e xml.StartElement) error {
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
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = parseFormat(f.Code)
	}
	for _, cell := range styles.Cells {
		f, ok := custom[cell.ID]
		if !ok {
			f = builtInFormat(cell.ID)
		}
		w.formats = append(w.formats, f)
	}
	return nil
}
