package table

import (
	"fmt"
	"slices"
)

// table finds the header and keeps the rows that are transactions.
func (g *grid) table(o Options) (*Table, error) {
	if len(g.rows) == 0 {
		return nil, fmt.Errorf("%s: %w. Put column names in the first row, and the data below them", g.at(0), ErrEmpty)
	}
	header, err := g.declaredHeader(o)
	guessed := header < 0
	if guessed {
		header, err = g.guessHeader(o)
	}
	if err != nil {
		return nil, err
	}
	fields := g.rows[header].fields
	if err := g.checkJoinedLines(int(fields)); err != nil && !o.rereading {
		return nil, err
	}
	g.takeHeader(header, guessed)
	if own := g.inputColumns(); own < len(g.Columns) {
		// A row that was cleared but for a bot's results is blank.
		g.rows = slices.DeleteFunc(g.rows, func(r gridRow) bool {
			return filled(r.Values()[:own]) == 0 && !r.At(own).Blank()
		})
	}
	if err := g.keepTransactions(o); err != nil {
		return nil, err
	}
	if !o.rereading {
		if err := g.checkLines(fields); err != nil {
			return nil, err
		}
	}
	g.sortPassed()
	g.Rows = make([]Row, len(g.rows))
	for i, r := range g.rows {
		g.Rows[i] = r.Row
	}
	g.rows = nil // or they would keep the old form of each row that a hint changes
	g.numbers = g.columnNumbers()
	for c := range g.Columns {
		g.addHints(c, o)
	}
	return g.Table, nil
}

// keepTransactions passes over the other rows, or refuses them where no setting says what to do.
func (g *grid) keepTransactions(o Options) error {
	g.passOverTableTotals()
	var nonData map[int]string
	if o.TotalsRows != "include" {
		nonData = g.findNonData(o)
	}
	if err := g.checkOneTable(o, nonData); err != nil {
		return err
	}
	if err := g.applyHiddenRows(o.HiddenRows); err != nil {
		return err
	}
	if err := g.applyStruckRows(o); err != nil {
		return err
	}
	return g.applyTotalsRows(o.TotalsRows, nonData)
}

func (g *grid) rowsWhere(test func(gridRow) bool) []gridRow {
	var rows []gridRow
	for _, r := range g.rows {
		if test(r) {
			rows = append(rows, r)
		}
	}
	return rows
}

// rowsAre begins a sentence about some rows.
func rowsAre(rows []gridRow) string {
	if len(rows) == 1 {
		return "row " + rowNumbers(rows) + " is"
	}
	return "rows " + rowNumbers(rows) + " are"
}

// passOverWhere passes over the rows that pass the test.
func (g *grid) passOverWhere(test func(gridRow) bool, reason string) {
	g.passOver(func(r gridRow) string {
		if test(r) {
			return reason
		}
		return ""
	})
}

func (g *grid) applyHiddenRows(setting string) error {
	isHidden := func(r gridRow) bool { return r.Hidden }
	hidden := g.rowsWhere(isHidden)
	if hidden == nil || setting == "include" {
		return nil
	}
	if setting == "" {
		return g.errorf(0, "%s hidden or filtered out. Show all rows, or set HiddenRows to skip or include", rowsAre(hidden))
	}
	g.warnf(0, "%s hidden or filtered out, and passed over because HiddenRows is skip", rowsAre(hidden))
	if g.Grouped() {
		for _, r := range hidden {
			g.hidden = append(g.hidden, r.Row)
		}
	}
	g.passOverWhere(isHidden, "it is hidden or filtered out, and HiddenRows is skip")
	return nil
}
