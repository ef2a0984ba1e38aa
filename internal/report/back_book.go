package report

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A workbook is written back by changing the XML of one sheet and copying
// every other part as it is. Loading and saving it through excelize would
// hold over a kilobyte a cell, and would rewrite what it does not model.

// maxPart bounds the memory that one part of a workbook may take.
const maxPart = 1 << 30

type book struct {
	zip     *zip.Reader
	changed map[*zip.File]func(io.Writer) error
}

func (b *book) read(name string) (*zip.File, []byte, error) {
	i := slices.IndexFunc(b.zip.File, func(f *zip.File) bool {
		return strings.EqualFold(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"), name)
	})
	if i < 0 {
		return nil, nil, fmt.Errorf("the workbook has no part %q", name)
	}
	f := b.zip.File[i]
	if f.UncompressedSize64 > maxPart {
		return nil, nil, fmt.Errorf("its part %s is over %d MB when unzipped", name, maxPart>>20)
	}
	r, err := f.Open()
	if err != nil {
		return nil, nil, err
	}
	defer r.Close()
	data := make([]byte, f.UncompressedSize64)
	_, err = io.ReadFull(r, data)
	return f, data, err
}

func (b *book) unmarshal(name string, v any) error {
	_, data, err := b.read(name)
	if err != nil {
		return err
	}
	return xml.Unmarshal(data, v)
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

// related lists the parts of one kind that a part refers to, with full names as targets.
func (b *book) related(part, kind string) ([]relationship, error) {
	dir, base := path.Split(part)
	var doc struct{ Relationship []relationship }
	if err := b.unmarshal(dir+"_rels/"+base+".rels", &doc); err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(doc.Relationship, func(r relationship) bool { return path.Base(r.Type) != kind })
	for i, r := range found {
		target, absolute := strings.CutPrefix(r.Target, "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		found[i].Target = target
	}
	return found, nil
}

// locate finds the parts of a sheet and of the styles, and the date system.
func (b *book) locate(sheet string) (sheetPart, stylesPart string, cal calendar, err error) {
	roots, err := b.related("", "officeDocument")
	if err != nil || len(roots) == 0 {
		return "", "", cal, errors.New("it is not a workbook that can be changed; save it again from Excel as .xlsx")
	}
	var doc struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name string `xml:"name,attr"`
			ID   string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := b.unmarshal(roots[0].Target, &doc); err != nil {
		return "", "", cal, err
	}
	if cal = calendar1900; doc.Properties.Date1904 {
		cal = calendar1904
	}
	sheets, err := b.related(roots[0].Target, "worksheet")
	if err != nil {
		return "", "", cal, err
	}
	if styles, _ := b.related(roots[0].Target, "styles"); len(styles) > 0 {
		stylesPart = styles[0].Target
	}
	for _, s := range doc.Sheets {
		if i := slices.IndexFunc(sheets, func(r relationship) bool { return r.ID == s.ID }); i >= 0 && s.Name == sheet {
			return sheets[i].Target, stylesPart, cal, nil
		}
	}
	return "", "", cal, fmt.Errorf("it has no sheet %q", sheet)
}

// patchWorkbook writes the workbook in data with the plan's cells set.
func patchWorkbook(w io.Writer, data []byte, p *plan) error {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	b := &book{zip: z, changed: map[*zip.File]func(io.Writer) error{}}
	sheetPart, stylesPart, cal, err := b.locate(p.table.Sheet)
	if err != nil {
		return err
	}
	file, doc, err := b.read(sheetPart)
	if err != nil {
		return err
	}
	s := &sheet{doc: doc, plan: p, calendar: cal}
	if err := s.survey(); err != nil {
		return err
	}
	b.changed[file] = s.write
	if stylesPart != "" {
		if s.styles, err = b.addStyles(stylesPart); err != nil {
			return err
		}
	}
	if s.hasTables {
		if err := b.widenTables(sheetPart, s); err != nil {
			return err
		}
	}

	out := zip.NewWriter(w)
	for _, f := range z.File {
		write := b.changed[f]
		if write == nil {
			if err := out.Copy(f); err != nil {
				return err
			}
			continue
		}
		part, err := out.CreateHeader(&zip.FileHeader{Name: f.Name, Method: zip.Deflate})
		if err != nil {
			return err
		}
		if err := write(part); err != nil {
			return err
		}
	}
	return out.Close()
}

// builtInFormats are Excel's own number formats, which follow the reader's region.
var builtInFormats = [styleCount]int{styleText: 49, styleWhole: 1, styleDate: 14, styleDateTime: 22, styleTime: 21, styleDuration: 46}

// addStyles appends our styles to the workbook's, unless an earlier write-back
// left them there, and returns their numbers.
func (b *book) addStyles(part string) ([]int, error) {
	file, doc, err := b.read(part)
	if err != nil {
		return nil, err
	}
	var fills, formats element
	var fillsThere, formatsThere []string
	err = walk(doc, func(e *element, parents []element) {
		switch {
		case e.is(parents, 1, "", "fills"):
			fills = *e
		case e.is(parents, 1, "", "cellXfs"):
			formats = *e
		case len(parents) == 2 && parents[1].name.Local == "fills":
			fillsThere = append(fillsThere, string(doc[e.start:e.end]))
		case len(parents) == 2 && parents[1].name.Local == "cellXfs":
			formatsThere = append(formatsThere, string(doc[e.start:e.end]))
		}
	})
	if err != nil || len(formatsThere) == 0 {
		return nil, err
	}
	index := func(list *[]string, item string) int {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
		return slices.Index(*list, item)
	}
	oldFills, oldFormats := len(fillsThere), len(formatsThere)
	// Excel reserves the first two fills.
	coloured := oldFills >= 2 && fills.end <= formats.start
	x := formats.prefix()
	ids := make([]int, styleCount)
	for s := stylePlain + 1; s < styleCount; s++ {
		fillID := 0
		if s >= styleStatus && coloured {
			fillID = index(&fillsThere, fmt.Sprintf(
				`<%[1]sfill><%[1]spatternFill patternType="solid"><%[1]sfgColor rgb="FF%[2]s"/><%[1]sbgColor indexed="64"/></%[1]spatternFill></%[1]sfill>`,
				x, statuses[s-styleStatus].fill))
		}
		ids[s] = index(&formatsThere, fmt.Sprintf(
			`<%sxf numFmtId="%d" fontId="0" fillId="%d" borderId="0" applyNumberFormat="1" applyFill="1"/>`, x, builtInFormats[s], fillID))
	}
	b.changed[file] = func(w io.Writer) error {
		out := &splicer{doc: doc, w: w}
		if coloured {
			out.extend(&fills, len(fillsThere), strings.Join(fillsThere[oldFills:], ""))
		}
		out.extend(&formats, len(formatsThere), strings.Join(formatsThere[oldFormats:], ""))
		return out.finish()
	}
	return ids, nil
}

// widenTables takes the new columns into an Excel table that ends where they
// begin. Otherwise sorting the table would part the rows from their results.
func (b *book) widenTables(sheetPart string, s *sheet) error {
	tables, err := b.related(sheetPart, "table")
	if err != nil {
		return err
	}
	for _, t := range tables {
		file, doc, err := b.read(t.Target)
		if err != nil {
			return err
		}
		var root, filter, columns element
		count, lastID := 0, 0
		err = walk(doc, func(e *element, parents []element) {
			switch {
			case len(parents) == 0:
				root = *e
			case e.is(parents, 1, "", "autoFilter"):
				filter = *e
			case e.is(parents, 1, "", "tableColumns"):
				columns = *e
			case e.is(parents, 2, "tableColumns", "tableColumn"):
				count, lastID = count+1, max(lastID, e.number("id", 0))
			}
		})
		if err != nil {
			return err
		}
		ref, ok := s.widen(root.attr("ref"))
		if kind := root.attr("tableType"); !ok || count == 0 || kind != "" && kind != "worksheet" || root.attr("headerRowCount") == "0" {
			continue
		}
		var added strings.Builder
		for _, c := range s.plan.added() {
			count, lastID = count+1, lastID+1
			added.WriteString("<" + columns.prefix() + `tableColumn id="` + strconv.Itoa(lastID) + `" name="` + escape(guardEscapes(c.header)) + `"/>`)
		}
		b.changed[file] = func(w io.Writer) error {
			out := &splicer{doc: doc, w: w}
			out.retag(&root, "ref", ref)
			if ref, ok := s.widen(filter.attr("ref")); ok && filter.end <= columns.start {
				out.retag(&filter, "ref", ref)
			}
			out.extend(&columns, count, added.String())
			return out.finish()
		}
	}
	return nil
}
