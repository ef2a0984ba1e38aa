package report

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/xlsx"
)

// A workbook is written back by changing the XML of one sheet and copying
// every other part as it is. Loading and saving it through excelize would
// hold over a kilobyte a cell, and would rewrite what it does not model.

// patchedBook is a workbook, and how to write each part of it that changes.
type patchedBook struct {
	*xlsx.Archive
	changed map[*zip.File]func(io.Writer) error
}

// patchWorkbook writes the workbook in file with the result cells set.
func patchWorkbook(w io.Writer, file *io.SectionReader, l *layout) error {
	archive, err := xlsx.OpenAt(file, file.Size())
	if err != nil {
		return err
	}
	b := &patchedBook{archive, map[*zip.File]func(io.Writer) error{}}
	i := slices.IndexFunc(b.Sheets, func(s xlsx.Sheet) bool { return s.Name == l.table.Sheet })
	if i < 0 {
		return fmt.Errorf("it has no sheet %q", l.table.Sheet)
	}
	sheetPart := b.Sheets[i].Part
	s := &sheet{book: archive, part: sheetPart, layout: l, calendar: calendar1900}
	if b.Date1904 {
		s.calendar = calendar1904
	}
	if err := s.scan(); err != nil {
		return err
	}
	b.changed[b.File(sheetPart)] = s.write
	if b.Styles != "" {
		if s.styles, err = b.addStyles(b.Styles); err != nil {
			return err
		}
	}
	if s.hasTables {
		if err := b.widenTables(sheetPart, s); err != nil {
			return err
		}
	}

	out := fastZip(w)
	for _, f := range b.Files {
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
func (b *patchedBook) addStyles(part string) ([]int, error) {
	doc, err := b.Read(part)
	if err != nil {
		return nil, err
	}
	var fills, formats element
	var allFills, allFormats []string
	err = walk(bytes.NewReader(doc), func(e *element, parents []element) {
		switch {
		case e.is(parents, 1, "", "fills"):
			fills = *e
		case e.is(parents, 1, "", "cellXfs"):
			formats = *e
		case len(parents) == 2 && parents[1].name == "fills":
			allFills = append(allFills, string(doc[e.start:e.end]))
		case len(parents) == 2 && parents[1].name == "cellXfs":
			allFormats = append(allFormats, string(doc[e.start:e.end]))
		}
	})
	if err != nil || len(allFormats) == 0 {
		return nil, err
	}
	indexOrAppend := func(list *[]string, item string) int {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
		return slices.Index(*list, item)
	}
	oldFills, oldFormats := len(allFills), len(allFormats)
	// Excel reserves the first two fills.
	coloured := oldFills >= 2 && fills.end <= formats.start
	x := formats.prefix
	ids := make([]int, styleCount)
	for s := stylePlain + 1; s < styleCount; s++ {
		fillID := 0
		if s >= styleStatus && coloured {
			fillID = indexOrAppend(&allFills, fmt.Sprintf(
				`<%[1]sfill><%[1]spatternFill patternType="solid"><%[1]sfgColor rgb="FF%[2]s"/><%[1]sbgColor indexed="64"/></%[1]spatternFill></%[1]sfill>`,
				x, statuses[s-styleStatus].fill))
		}
		ids[s] = indexOrAppend(&allFormats, fmt.Sprintf(
			`<%sxf numFmtId="%d" fontId="0" fillId="%d" borderId="0" applyNumberFormat="1" applyFill="1"/>`, x,
			builtInFormats[s], fillID))
	}
	b.changed[b.File(part)] = func(w io.Writer) error {
		out := newSplicer(bytes.NewReader(doc), w)
		if coloured {
			out.extend(&fills, len(allFills), strings.Join(allFills[oldFills:], ""))
		}
		out.extend(&formats, len(allFormats), strings.Join(allFormats[oldFormats:], ""))
		return out.finish()
	}
	return ids, nil
}

// widenTables takes the new columns into an Excel table that ends where they
// begin. Otherwise sorting the table would separate the rows from their results.
func (b *patchedBook) widenTables(sheetPart string, s *sheet) error {
	links, err := b.Links(sheetPart)
	if err != nil {
		return err
	}
	for _, link := range links {
		if link.Kind != "table" {
			continue
		}
		doc, err := b.Read(link.Part)
		if err != nil {
			return err
		}
		var root, filter, columns element
		count, lastID := 0, 0
		err = walk(bytes.NewReader(doc), func(e *element, parents []element) {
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
		if kind := root.attr("tableType"); !ok || count == 0 || kind != "" && kind != "worksheet" ||
			root.attr("headerRowCount") == "0" {
			continue
		}
		var added strings.Builder
		for _, c := range s.layout.added() {
			count, lastID = count+1, lastID+1
			fmt.Fprintf(&added, `<%stableColumn id="%d" name="%s"/>`, columns.prefix, lastID, escape(xlsx.Escape(c.header)))
		}
		b.changed[b.File(link.Part)] = func(w io.Writer) error {
			out := newSplicer(bytes.NewReader(doc), w)
			out.setRange(&root, ref)
			if ref, ok := s.widen(filter.attr("ref")); ok && filter.end <= columns.start {
				out.setRange(&filter, ref)
			}
			out.extend(&columns, count, added.String())
			return out.finish()
		}
	}
	return nil
}
