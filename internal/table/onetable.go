package table

import (
	"slices"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
	"github.com/reframe/reframe/internal/xlsx"
)

func (g *grid) oneTableAdvice() string {
	if g.Sheet == "" {
		return "Put each table in a file of its own, or set InputTable to the range (such as A1:D40) that holds the work"
	}
	return "Set InputTable to the Excel table, named range or address (such as A1:D40) that holds the work"
}

// declaredHeader returns the position of the header that HeaderRow or the sheet's Excel table gives, or -1.
// It refuses a sheet with several Excel tables.
func (g *grid) declaredHeader(o Options) (int, error) {
	if len(g.excelTables) > 1 {
		var names []string
		for _, t := range g.excelTables {
			names = append(names, t.Name)
		}
		first := g.excelTables[0]
		unlike := slices.ContainsFunc(g.excelTables, func(t xlsx.Table) bool {
			return t.Left != first.Left || !slices.Equal(t.Columns, first.Columns)
		})
		if unlike || o.TotalsRows != "skip" && !o.rereading {
			return 0, g.errorf(0, "there are several tables: %s. Set InputTable to the one that holds the work",
				wording.QuoteAll(names))
		}
		g.warnf(0, "the tables %s have the same columns, and are read as one because TotalsRows is skip. "+
			"To read only one, set InputTable", wording.QuoteAll(names))
	}
	switch {
	case len(g.excelTables) == 1 && o.Table != "":
		return 0, nil
	case o.HeaderRow > 0:
		header, found := g.rowIndex(o.HeaderRow)
		if !found {
			return 0, g.errorf(0, "HeaderRow is %d, and that row holds no names. Set it to the number of the row "+
				"that names the columns, counting blank rows, or leave it empty", o.HeaderRow)
		}
		return header, g.checkHeaderRow(header, o)
	case len(g.excelTables) != 1:
		return -1, nil
	}
	t := g.excelTables[0]
	header, found := g.rowIndex(t.Top)
	guess, hits := g.findHeader(o.Expect)
	switch {
	case !t.HasHeader && g.rows[0].Number >= t.Top:
		g.addHeader(t)
		return 0, nil
	case !t.HasHeader && g.rows[guess].Number >= t.Top:
		return 0, g.errorf(0, "the table %s has no header row. Set InputTable to %s", wording.Quote(t.Name), t.Name)
	case !found || !t.HasHeader:
		return -1, nil
	case guess < header && guess+1 < header && (hits > 1 || g.headsRows(guess, header)):
		return 0, g.errorf(0, "there is the table %s, and another with its header in row %d. %s",
			wording.Quote(t.Name), g.rows[guess].Number, g.oneTableAdvice())
	case guess > header && hits > 1 && g.rows[guess].Number > t.Bottom:
		return 0, g.errorf(0, "there is the table %s, and the bot's columns are under it in row %d. %s",
			wording.Quote(t.Name), g.rows[guess].Number, g.oneTableAdvice())
	}
	return header, nil
}

// checkHeaderRow doubts a HeaderRow that looks like data. If it goes on from a row of names, the file has probably
// lost a line of its title, and its first transactions would be lost too.
func (g *grid) checkHeaderRow(h int, o Options) error {
	row := g.rows[h]
	if o.rereading || !g.isData(h) {
		return nil
	}
	for i := h - 1; i >= 0 && !g.gapAbove(i+1); i-- {
		names := g.rows[i].Values()
		if labels(names) < filled(names) {
			continue
		}
		areDistinct := len(slices.Compact(slices.Clone(names))) >= filled(names)
		if filled(names) >= max(2, filled(row.Values())) && areDistinct && !isCaption(names) {
			return g.errorf(row.Number, "HeaderRow is %d, but this looks like data (%s) under the names in row %d. "+
				"Set HeaderRow to %[3]d, or leave it empty. If this is the header, put a blank row above it and count that",
				row.Number, quoteRow(row.Values()), g.rows[i].Number)
		}
		break
	}
	g.warnf(row.Number, "this looks like data (%s), and is taken as the header because of HeaderRow", quoteRow(row.Values()))
	return nil
}

// headsRows reports whether row i is all words, over a row with numbers or dates that is above row end.
func (g *grid) headsRows(i, end int) bool {
	row, next := g.rows[i].Values(), g.rows[i+1].Values()
	return i+1 < end && !isCaption(row) && !g.isGroupRow(g.rows[i], i+1) && labels(row) == filled(row) &&
		g.hasLabelOver(i, isTyped) && labels(next) < filled(next) &&
		(filled(row) >= filled(g.rows[end].Values()) || i+2 < end && filled(row) > 2)
}

// passOverTableTotals believes an Excel table about its totals row, whatever TotalsRows says.
func (g *grid) passOverTableTotals() {
	for _, t := range g.excelTables {
		isTotals := func(r gridRow) bool { return r.Number <= t.Bottom && r.Number > t.Bottom-t.TotalsRows }
		g.passOverWhere(isTotals, "it is the totals row of the table "+t.Name)
	}
}

// checkOneTable keeps what stands under or beside a table from being joined to it in silence.
func (g *grid) checkOneTable(o Options, nonData map[int]string) error {
	if o.Table != "" || o.wholeSheet || o.rereading {
		return nil
	}
	if len(g.excelTables) == 1 && g.excelTables[0].Top == g.HeaderRow {
		if err := g.checkUnderTable(g.excelTables[0], o, nonData); err != nil {
			return err
		}
	}
	return g.checkSideBySide(o, nonData)
}

// checkUnderTable passes over the notes under an Excel table. Rows that go on right under it are read, since
// programs append to a table without extending it.
func (g *grid) checkUnderTable(t xlsx.Table, o Options, nonData map[int]string) error {
	left, _ := slices.BinarySearch(g.columns, t.Left)
	right, _ := slices.BinarySearch(g.columns, t.Right+1)
	isOutside := func(r gridRow) bool {
		return filled(r.Values()[left:right]) == 0 || r.Number > t.Bottom && nonData[r.Number] != ""
	}
	under := g.rowsWhere(func(r gridRow) bool { return r.Number > t.Bottom && !isOutside(r) })
	if under != nil {
		goesOn := t.TotalsRows == 0 && under[len(under)-1].Number == t.Bottom+len(under)
		if !goesOn && o.TotalsRows != "include" {
			return g.errorf(0, "%s under the table %s, and not in it. To read only the table, set InputTable to %s. "+
				"If that is work too, extend the table", rowsAre(under), wording.Quote(t.Name), t.Name)
		}
		g.warnf(0, "%s under the table %s, and read with it. To read only the table, set InputTable",
			rowsAre(under), wording.Quote(t.Name))
	}
	g.passOverWhere(isOutside, "it is outside the table "+t.Name)
	return nil
}

// checkSideBySide looks at blocks of named columns that have an empty column between them. They are two tables
// if both could stand alone and the right one has rows of its own, if it repeats a column of the bot's, or if it
// repeats all the names over numbers or other rows. If it merely repeats names or ends sooner, it may be.
func (g *grid) checkSideBySide(o Options, nonData map[int]string) error {
	own := g.inputColumns()
	for c := 2; c+2 <= own; c++ {
		if g.columns[c] == g.columns[c-1]+1 || g.columns[c+1] != g.columns[c]+1 {
			continue
		}
		repeats := g.repeatedAt[0] == g.columns[c]
		if !repeats && (g.unnamed[c] || g.unnamed[c+1]) {
			continue
		}
		isRightOnly := func(r gridRow) bool {
			return filled(r.Values()[:c]) == 0 && filled(r.Values()[c:own]) > 1 && nonData[r.Number] == ""
		}
		isLeftOnly := func(r gridRow) bool { return filled(r.Values()[c:own]) == 0 }
		rightOnly := len(g.rows) > 0 && isRightOnly(g.rows[len(g.rows)-1]) && !g.gapAbove(len(g.rows)-1)
		ends := slices.IndexFunc(g.rows, isLeftOnly)
		endsSooner := ends > 0 && countFunc(g.rows, isLeftOnly) == len(g.rows)-ends
		isWanted := func(name string) bool {
			return slices.ContainsFunc(value.Match(value.Trim(name), g.Columns), func(k int) bool { return g.repeatedAt[k] > 0 })
		}
		hasOwnRows := rightOnly || endsSooner || len(g.rows) > 0 && slices.ContainsFunc(g.rows[0].Values()[c:own], hasDigits)
		isTwin := repeats && (len(g.repeatedAt) == c && hasOwnRows || slices.ContainsFunc(o.Expect, isWanted))
		const text = "the columns from %s on look like another table, beside the first. %s"
		letters := value.ColumnLetters(g.columns[c])
		switch {
		case (isTwin || rightOnly && g.standsAlone(c, o.Expect)) && o.HeaderRow == 0:
			return g.errorf(0, text+". If it is all one table, set HeaderRow to %d", letters, g.oneTableAdvice(), g.HeaderRow)
		case repeats || rightOnly || endsSooner:
			g.warnf(0, text, letters, g.oneTableAdvice())
			return nil
		}
	}
	return nil
}

// standsAlone reports whether the columns before c could be a table by themselves: most have names,
// and the bot does not want columns from both sides.
func (g *grid) standsAlone(c int, expect []string) bool {
	holdsExpected := func(columns []string) bool {
		return slices.ContainsFunc(expect, func(name string) bool { return value.Match(value.Trim(name), columns) != nil })
	}
	unnamed := countFunc(g.unnamed[:c], func(is bool) bool { return is })
	return 2*unnamed < c && (!holdsExpected(g.Columns[:c]) || !holdsExpected(g.Columns[c:]))
}
