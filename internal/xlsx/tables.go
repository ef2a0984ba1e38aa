package xlsx

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Table is an Excel table. Its area includes its header and totals rows.
type Table struct {
	Name string
	Area
	HasHeader  bool
	TotalsRows int
	Columns    []string
}

// Tables lists the Excel tables on a sheet.
func (a *Archive) Tables(sheet Sheet) ([]Table, error) {
	dir, base := path.Split(sheet.Part)
	if !a.Has(dir + "_rels/" + base + ".rels") {
		return nil, nil
	}
	links, err := a.Links(sheet.Part)
	if err != nil {
		return nil, err
	}
	var tables []Table
	for _, link := range links {
		if link.Kind != "table" || !a.Has(link.Part) {
			continue
		}
		var doc struct {
			Name    string `xml:"name,attr"`
			Shown   string `xml:"displayName,attr"`
			Ref     string `xml:"ref,attr"`
			Headers string `xml:"headerRowCount,attr"`
			Totals  int    `xml:"totalsRowCount,attr"`
			Columns []struct {
				Name string `xml:"name,attr"`
			} `xml:"tableColumns>tableColumn"`
		}
		if err := a.Unmarshal(link.Part, &doc); err != nil {
			return nil, err
		}
		t := Table{Name: cmp.Or(doc.Shown, doc.Name), HasHeader: doc.Headers != "0", TotalsRows: doc.Totals}
		t.Area, err = ParseArea(doc.Ref)
		if err != nil {
			return nil, err
		}
		for _, column := range doc.Columns {
			t.Columns = append(t.Columns, Unescape(column.Name))
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// Name is a name that a workbook defines, and the formula that it stands for.
type Name struct {
	Name    string `xml:"name,attr"`
	Formula string `xml:",chardata"`
}

var reference = regexp.MustCompile(
	`^=?(?:'((?:[^']|'')+)'!|([^'!(),]+)!)?\$?([A-Za-z]{1,3})\$?(\d*):\$?([A-Za-z]{1,3})\$?(\d*)$`)

// ParseReference reads a range such as 'Open items'!$A$3:$D$40, A3:D or A:D. The sheet may be "".
func ParseReference(text string) (sheet string, area Area, ok bool) {
	m := reference.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return "", Area{}, false
	}
	area, err := ParseArea(m[3] + cmp.Or(m[4], "1") + ":" + m[5] + cmp.Or(m[6], strconv.Itoa(excelize.TotalRows)))
	return Unescape(strings.ReplaceAll(m[1], "''", "'") + m[2]), area, err == nil
}
