package table

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

const totalWords = `(?:(?:grand|sub|overall|net|sous)[- ]?)?(?:totals?|sum|summe|gesamt(?:summe|betrag|ergebnis)?|zwischensumme|` +
	`totale?s?|totaal|eindtotaal|totalt|summa|suma|somme|soma|razem|celkem|toplam|итого|всего|合計|合计|总计|総計|小計|小计|합계|average)`

var (
	totalLabel = regexp.MustCompile(`(?i)^[*\s]*` + totalWords +
		`(?: (?:amount|due|value|général|general|geral|invoices|rows|items|(?:for|of) .*))?(?: ?\(.*\))?[*:\s]*$`)
	totalMention = regexp.MustCompile(`(?i)(?:^|\s)` + totalWords + `(?:[\s:]|$)`)
	unitText     = regexp.MustCompile(`(?i)^(?:[(\[].*[)\]]|in .{1,12}|%|#|[^\d]{0,4}000s?|units?|pcs|qty|k?g|t|lbs?|[kcm]?m[²³23]?|m?l|k?wh?|°[cf]|m?s|sec|min|h|hrs|hours|days|` +
		`date|text|number|string|int|integer|decimal|float|currency|[dmyjt]{1,4}[-./][dmyjt]{1,4}[-./][dmyjt]{1,4})$`)
	noteStart = regexp.MustCompile(`(?i)^(?:[#*]+ |//|notes?\b|source:|end of\b|page \d|\(?\d+ (?:rows?|records?)\b)`)

	totalStems   = []string{"tota", "sum", "som", "gesamt", "razem", "celkem", "toplam", "average"}
	placeholders = []string{"n/a", "na", "nan", "null", "none", "tbd", "tbc", "unknown", "pending", "-", "--", "?"}
)

// isPlaceholder reports what people type for a value that they do not have.
func isPlaceholder(v value.Value) bool {
	return value.IsError(v) || slices.Contains(placeholders, strings.ToLower(value.Trim(v.Text)))
}

// isBlankOrDash reports a cell that is blank, or struck out with a dash.
func isBlankOrDash(v value.Value) bool {
	return v.Blank() || v.Kind == value.Text && strings.Trim(v.Text, "-–— ") == ""
}

// columnProfile is what a column usually holds, judged from a sample of rows.
type columnProfile struct {
	rows, filled int
	typed        int // cells with a number, date or time
	digits       int // cells with a digit or an @
	words        int // the most in one cell
}

func (p columnProfile) usuallyFilled() bool { return 4*p.filled >= 3*p.rows && p.rows > 0 }
func (p columnProfile) isTyped() bool       { return 2*p.typed > p.filled }
func (p columnProfile) holdsCodes() bool    { return 10*p.digits >= 9*p.filled && p.filled > 0 }

// inputColumns counts the columns before those that a bot wrote.
func (g *grid) inputColumns() int {
	if i := slices.IndexFunc(g.Columns, func(name string) bool { return value.Fold(name) == "botstatus" }); i > 0 {
		return i
	}
	return len(g.Columns)
}

// profiles samples the rows that pass the test, from all over the table.
func (g *grid) profiles(width int, use func(gridRow) bool) []columnProfile {
	ps := make([]columnProfile, width)
	for i := 0; i < len(g.rows); i += 1 + len(g.rows)/200 {
		if !use(g.rows[i]) {
			continue
		}
		for c, v := range g.rows[i].Values[:width] {
			p := &ps[c]
			p.rows++
			if v.Blank() {
				continue
			}
			p.filled++
			p.words = max(p.words, len(strings.Fields(v.Text)))
			if isTyped(v) {
				p.typed++
			}
			if hasDigits(v) {
				p.digits++
			}
		}
	}
	return ps
}

// nonDataRows finds rows that are not transactions: totals, units, notes and repeated headers.
type nonDataRows struct {
	*grid
	width   int
	columns []columnProfile
	since   int // the first row after the last one that was found
	budget  int // of cells to add up, which keeps the search linear
}

func (g *grid) applyTotalsRows(setting string) error {
	if setting == "include" {
		return nil
	}
	s := nonDataRows{grid: g, width: g.inputColumns(), budget: 20*len(g.rows) + 10_000}
	var found []string
	drop := map[int]bool{}
	for i, r := range g.rows {
		// In a short table, the row that is judged would sway the profiles, so it is left out of them.
		if i < 2 || len(g.rows) <= 30 {
			s.columns = g.profiles(s.width, func(other gridRow) bool { return other.Number != r.Number && s.isOrdinary(other) })
		}
		if what := s.classify(i); what != "" {
			found = append(found, fmt.Sprintf("row %d looks like %s (%s)", r.Number, what, quoteRow(r.Values[:s.width])))
			drop[r.Number], s.since = true, i+1
		}
	}
	if found == nil {
		return nil
	}
	if setting == "" {
		return g.errorf(0, "%s. Delete such rows, or set TotalsRows to skip to pass over them, "+
			"or to include if they are transactions", wording.List(found, 5, "; "))
	}
	g.warnf(0, "passed over because TotalsRows is skip: %s", wording.List(found, 20, "; "))
	g.rows = slices.DeleteFunc(g.rows, func(r gridRow) bool { return drop[r.Number] })
	return nil
}

// isOrdinary reports a row that may be sampled for the profiles.
func (s *nonDataRows) isOrdinary(r gridRow) bool {
	row := r.Values[:s.width]
	if filled(row) == 1 && s.width > 1 && (isCaption(row) || strings.Contains(value.Trim(row[firstFilled(row)].Text), " ")) {
		return false
	}
	return !r.sumsColumn && !s.repeatsHeader(row) && !slices.ContainsFunc(row, isTotalLabel)
}

func (s *nonDataRows) classify(i int) string {
	row := s.rows[i].Values[:s.width]
	switch {
	case filled(row) == 0:
		return ""
	case s.rows[i].sumsColumn || s.isTotal(i, row):
		return "a totals row"
	case s.repeatsHeader(row):
		return "the header again"
	}
	if i == 0 {
		if what := s.units(row); what != "" {
			return what
		}
	}
	switch {
	case s.isNote(i, row):
		return "a note"
	case s.gapAbove(i) && s.namesTypedColumns(row) > 0 && filled(row) > 1:
		return "the header of another table"
	}
	return ""
}

func (s *nonDataRows) repeatsHeader(row []value.Value) bool {
	same := 0
	for c, v := range row {
		if v.Blank() {
			continue
		}
		if v.Kind == value.Text && len(v.Text) < 2*len(s.Columns[c])+4 && value.Fold(v.Text) == value.Fold(s.Columns[c]) {
			same++
		} else if !strings.HasPrefix(s.Columns[c], v.Text+" (") && !strings.HasSuffix(s.Columns[c], " "+v.Text) {
			return false
		}
	}
	return same >= min(2, len(row))
}

// lacksUsual reports whether row is blank in a column that is usually filled.
func (s *nonDataRows) lacksUsual(row []value.Value) bool {
	for c, v := range row {
		if isBlankOrDash(v) && s.columns[c].usuallyFilled() {
			return true
		}
	}
	return false
}

// mayMentionTotal is a quick test that saves running the regular expressions on most cells.
func mayMentionTotal(v value.Value) bool {
	if v.Kind != value.Text || len(v.Text) > value.MaxTyped {
		return false
	}
	lower := strings.ToLower(v.Text)
	return strings.ContainsFunc(lower, func(r rune) bool { return r > 0x400 }) ||
		slices.ContainsFunc(totalStems, func(stem string) bool { return strings.Contains(lower, stem) })
}

func isTotalLabel(v value.Value) bool { return mayMentionTotal(v) && totalLabel.MatchString(v.Text) }

// isTotal needs two signs, since a vendor may be called Total and an amount
// may happen to equal those above it.
func (s *nonDataRows) isTotal(i int, row []value.Value) bool {
	at := slices.IndexFunc(row, func(v value.Value) bool { return mayMentionTotal(v) && totalMention.MatchString(v.Text) })
	lacksUsual := s.lacksUsual(row)
	if at < 0 && !lacksUsual {
		return false
	}
	others := 0 // names and dates, which a totals row has no use for
	for c, v := range row {
		if c != at && (isDate(v) || isLabel(v) && !isPlaceholder(v) && !value.IsCurrency(value.Trim(v.Text))) {
			others++
		}
	}
	if at < 0 {
		lead := slices.IndexFunc(s.columns, columnProfile.usuallyFilled)
		if others == 0 && isBlankOrDash(row[lead]) {
			return s.isSumOfAbove(i, 2)
		}
		least := 2
		if s.columns[lead].holdsCodes() && hasDigits(row[lead]) { // a code like the others, or their count
			least = 3
		}
		return others <= 1 && i == len(s.rows)-1 && s.lacksMost(row) && s.isSumOfAbove(i, least)
	}
	leads, p := at == firstFilled(row), s.columns[at]
	unlikeColumn := p.holdsCodes() && !hasDigits(row[at]) // a word among numbers or codes
	if isTotalLabel(row[at]) {
		return leads && (others == 0 || lacksUsual || unlikeColumn) ||
			others == 0 && lacksUsual || (leads || lacksUsual) && s.isSumOfAbove(i, 2)
	}
	if lacksUsual && p.isTyped() || leads && unlikeColumn && s.isSumOfAbove(i, 2) { // such as "Sum: 30.5", or "Batch total"
		return true
	}
	return others == 0 && leads && (unlikeColumn || lacksUsual && s.isSumOfAbove(i, 1) || i == len(s.rows)-1 && s.isSumOfAbove(i, 3))
}

// lacksMost reports whether row leaves blank about half the usual columns.
func (s *nonDataRows) lacksMost(row []value.Value) bool {
	balance := 1
	for c, v := range row {
		if s.columns[c].usuallyFilled() {
			if isBlankOrDash(v) {
				balance++
			} else {
				balance--
			}
		}
	}
	return balance >= 0
}

// isSumOfAbove reports whether a number in row i is the sum of at least some rows
// above it, counted from the last non-data row or from the top.
func (s *nonDataRows) isSumOfAbove(i, least int) bool {
	for c, v := range s.rows[i].Values[:s.width] {
		for mark := range 2 {
			want, ok := toFloat(v, mark)
			if !ok || want == 0 {
				continue
			}
			sum, terms := 0.0, 0
			for j := i - 1; j >= 0 && (s.budget > 0 || i >= len(s.rows)-3); j-- {
				s.budget--
				if n, ok := toFloat(s.rows[j].Values[c], mark); ok && !slices.ContainsFunc(s.rows[j].Values[:s.width], isTotalLabel) {
					sum, terms = sum+n, terms+1
				}
				if (j == s.since || j == 0) && terms >= least && math.Abs(sum-want) < 0.006+math.Abs(want)*1e-12 {
					return true
				}
			}
		}
	}
	return false
}

// toFloat reads v with a decimal point (mark 0) or comma (mark 1).
func toFloat(v value.Value, mark int) (float64, bool) {
	text := v.Text
	if v.Kind == value.Text {
		point, comma := value.ParseNumber(text)
		text = [2]string{point, comma}[mark]
	} else if v.Kind != value.Number {
		return 0, false
	}
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// namesTypedColumns counts the words in columns of numbers or dates, in a row
// of nothing but words.
func (s *nonDataRows) namesTypedColumns(row []value.Value) int {
	n := 0
	for c, v := range row {
		switch {
		case v.Blank() || v.Kind == value.Text && isPlaceholder(v):
		case !isLabel(v) || hasDigits(v) && !unitText.MatchString(value.Trim(v.Text)):
			return 0
		case s.columns[c].isTyped():
			n++
		}
	}
	return n
}

// units names the row under the header if it holds units or a second header, and is otherwise "".
func (s *nonDataRows) units(row []value.Value) string {
	units, other := 0, 0
	typed, words := 0, 0 // what it has in columns of numbers or dates
	for c, v := range row {
		if s.columns[c].isTyped() && !isBlankOrDash(v) {
			typed++
			if isLabel(v) && !isPlaceholder(v) {
				words++
			}
		}
		text := value.Trim(v.Text)
		isUnit := v.Kind == value.Text && (unitText.MatchString(text) || value.IsCurrency(text))
		if isUnit && (s.columns[c].isTyped() || strings.ContainsAny(text[:1], "([")) {
			units++
		} else if !v.Blank() && !isPlaceholder(v) {
			other++
		}
	}
	named := s.namesTypedColumns(row)
	switch {
	case units > 0 && (named > 0 || other == 0), words > 0 && words == typed && isBlankOrDash(row[0]) && s.columns[0].usuallyFilled():
		return "a row of units"
	case named > 1 || named == 1 && filled(row) > 1 && s.lacksUsual(row):
		return "a second header row"
	}
	return ""
}

// isNote reports a footer or heading: a lone text unlike the rest of its column.
func (s *nonDataRows) isNote(i int, row []value.Value) bool {
	c, n := firstFilled(row), filled(row)
	if n > 2 || row[c].Kind != value.Text || len(row) > 1 && !s.lacksUsual(row) && !isCaption(row) || !isLabel(row[c]) {
		return false
	}
	text, p := value.Trim(row[c].Text), s.columns[c]
	words := len(strings.Fields(text))
	setApart := s.gapAbove(i) || i > 0 && s.since == i
	unlikeColumn := p.isTyped() || p.holdsCodes() && !hasDigits(row[c])
	switch {
	case isCaption(row):
		return n < len(row) || setApart || unlikeColumn
	case n == 2:
		return setApart && unlikeColumn && s.lacksMost(row)
	case len(row) == 1:
		return setApart && noteStart.MatchString(text) || words > 2 && p.isTyped()
	}
	return noteStart.MatchString(text) || unlikeColumn && (words > 1 || setApart) ||
		words > max(2, p.words) || setApart && words > 1 && i == len(s.rows)-1
}
