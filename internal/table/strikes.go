package table

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

// applyStruckRows takes a row for struck if its whole key is, or most of its values are.
// Less than that may be an old price beside a new one, so it gets only a warning.
func (g *grid) applyStruckRows(o Options) error {
	if o.StruckRows == "include" {
		return nil
	}
	key, _ := g.keyColumns(o.Key) // Keys reports a wrong one
	own := g.inputColumns()
	struckCells := func(r gridRow) (all, inKey int) {
		for _, column := range g.struck[r.Number] {
			if c, inUse := g.slots[column]; inUse && c < own && !r.At(c).Blank() {
				all++
				inKey += countFunc(key, func(k int) bool { return k == c })
			}
		}
		return all, inKey
	}
	isStruck := func(r gridRow) bool {
		all, inKey := struckCells(r)
		return all > 0 && (2*all > filled(r.Values()[:own]) || inKey > 0 && inKey == len(key))
	}
	partly := g.rowsWhere(func(r gridRow) bool {
		all, _ := struckCells(r)
		return all > 0 && !isStruck(r)
	})
	if partly != nil {
		g.warnf(0, "%s struck through only in part, and read whole. To cancel a row, strike all of it and set "+
			"StruckRows to skip; to have no warning, set it to include", rowsAre(partly))
	}
	switch struck := g.rowsWhere(isStruck); {
	case struck == nil:
	case o.StruckRows == "":
		g.warnf(0, "%s struck through, and read like any other. Set StruckRows to skip or include", rowsAre(struck))
	default:
		g.warnf(0, "%s struck through, and passed over because StruckRows is skip", rowsAre(struck))
		g.passOverWhere(isStruck, "it is struck through, and StruckRows is skip")
	}
	return g.checkUnknownStrikes(o.StruckRows)
}

// formatRule is a rule of a conditional format.
type formatRule struct {
	ranges         string // such as "A2:C9 E2:E9"
	kind, operator string
	formula        string
	priority       int
	strikes, stops bool
}

// formatRules gathers a sheet's rules. The extended form has its font within the rule, and its ranges after it.
type formatRules struct {
	all    []formatRule
	ranges string // of the format that is being read
	first  int    // its first rule
}

// visit takes an element of a conditional format. strikes says which of the workbook's formats strike.
func (f *formatRules) visit(x *xmlStream, e xml.StartElement, strikes []bool) (err error) {
	attribute := func(name string) string { return xlsx.Attribute(e.Attr, name) }
	switch name := e.Name.Local; {
	case name == "conditionalFormatting":
		f.ranges, f.first = attribute("sqref"), len(f.all)
	case name == "cfRule":
		id, missing := strconv.Atoi(attribute("dxfId"))
		priority, _ := strconv.Atoi(attribute("priority"))
		f.all = append(f.all, formatRule{
			ranges: f.ranges, kind: attribute("type"), operator: attribute("operator"), priority: priority,
			strikes: missing == nil && entry(strikes, id), stops: xlsx.IsTrue(attribute("stopIfTrue")),
		})
	case f.first == len(f.all):
	case name == "formula" || name == "f":
		f.all[len(f.all)-1].formula, err = x.text()
	case name == "strike":
		f.all[len(f.all)-1].strikes = (&toggle{attribute("val")}).isOn()
	case name == "sqref":
		f.ranges, err = x.text()
		for i := f.first; i < len(f.all); i++ {
			f.all[i].ranges = f.ranges
		}
	}
	return err
}

// comparison matches the formulas that are worked out: a cell that equals a constant, or does not.
var comparison = regexp.MustCompile(`^(\$?)([A-Z]+)(\$?)(\d+) *(=|<>) *("[^"]*"|-?[\d.]+|TRUE|FALSE)(?:\(\))?$`)

// unknownStrike is a range that a rule may strike, where the rule cannot be worked out.
type unknownStrike struct {
	xlsx.Area
	formula string
}

// applyFormatRules notes the cells that the rules strike through, and the ranges for which it cannot tell.
func (g *grid) applyFormatRules(rules []formatRule) {
	slices.SortStableFunc(rules, func(a, b formatRule) int { return a.priority - b.priority })
	budget, stopped := maxCells, false
	for _, rule := range rules {
		if !rule.strikes {
			stopped = stopped || rule.stops // it may keep the later rules from applying
			continue
		}
		areas := parseAreas(rule.ranges)
		if len(areas) == 0 {
			continue
		}
		test := g.testOf(rule, areas[0])
		for _, a := range areas {
			top, _ := g.rowIndex(a.Top)
			end, _ := g.rowIndex(a.Bottom + 1)
			budget -= (end - top) * len(g.columns)
			if test == nil || stopped || budget < 0 || a.Left < areas[0].Left || a.Top < areas[0].Top {
				g.unknownStrikes = append(g.unknownStrikes, unknownStrike{a, rule.formula})
				continue
			}
			for i := top; i < end; i++ {
				row := g.rows[i].Number
				for _, column := range g.columns {
					if a.Left <= column && column <= a.Right && test(column, row) && !slices.Contains(g.struck[row], column) {
						g.struck[row] = append(g.struck[row], column)
					}
				}
			}
		}
	}
}

func parseAreas(ranges string) []xlsx.Area {
	var areas []xlsx.Area
	for text := range strings.FieldsSeq(ranges) {
		a, err := xlsx.ParseArea(text)
		if err != nil { // whole rows or columns
			a = xlsx.Area{Left: 1, Top: 1, Right: excelize.MaxColumns, Bottom: maxRows}
		}
		areas = append(areas, a)
	}
	return areas
}

// testOf returns what tells whether a rule applies to a cell, or nil if it is no comparison.
// Its formula is written for the first cell of origin.
func (g *grid) testOf(rule formatRule, origin xlsx.Area) func(column, row int) bool {
	formula := strings.TrimPrefix(strings.TrimSpace(rule.formula), "=")
	if rule.kind == "cellIs" {
		operators := map[string]string{"equal": "=", "notEqual": "<>"}
		formula = value.CellName(origin.Left, origin.Top) + operators[rule.operator] + formula
	}
	m := comparison.FindStringSubmatch(formula)
	if m == nil {
		return nil
	}
	cell, err := xlsx.ParseArea(m[2] + m[4])
	if err != nil {
		return nil
	}
	return func(column, row int) bool {
		c, r := cell.Left, cell.Top
		if m[1] == "" {
			c += column - origin.Left
		}
		if m[3] == "" {
			r += row - origin.Top
		}
		var v value.Value
		slot, inUse := g.slots[c]
		if i, found := g.rowIndex(r); found && inUse {
			v = g.rows[i].At(slot)
		}
		return v.Kind != value.Error && equalsConstant(v, m[6]) == (m[5] == "=")
	}
}

// equalsConstant compares as a formula does: texts in any letter case, and an empty cell as "", 0 or FALSE.
func equalsConstant(v value.Value, constant string) bool {
	switch v.Kind {
	case value.Empty:
		return constant == `""` || constant == "0" || constant == "FALSE"
	case value.Text:
		return strings.EqualFold(`"`+v.Text+`"`, constant)
	}
	return strings.EqualFold(v.Text, constant)
}

// checkUnknownStrikes names a conditional format that may strike rows of the table. To skip those is then impossible.
func (g *grid) checkUnknownStrikes(setting string) error {
	at := slices.IndexFunc(g.unknownStrikes, func(u unknownStrike) bool {
		top, _ := g.rowIndex(u.Top)
		left, _ := slices.BinarySearch(g.columns, u.Left)
		return top < len(g.rows) && g.rows[top].Number <= u.Bottom && left < g.inputColumns() && g.columns[left] <= u.Right
	})
	if at < 0 {
		return nil
	}
	const text = "a conditional format (%s) may strike through cells in %s, and the bot cannot tell which. " +
		"Name the column that marks such rows in SkipColumn, and set StruckRows to include"
	u := g.unknownStrikes[at]
	if setting == "skip" {
		return g.errorf(0, text, wording.Quote(u.formula), u.Area)
	}
	g.warnf(0, text+". Until then they are read like any other", wording.Quote(u.formula), u.Area)
	return nil
}
