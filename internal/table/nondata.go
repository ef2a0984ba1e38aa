package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/wording"
)

var (
	// unitText is the shape of a unit: in brackets, a sign, thousands, or a date's pattern.
	unitText = regexp.MustCompile(`(?i)^(?:[(\[].*[)\]]|%|#|\D{0,4}1?000s?|[dmyjt]{1,4}(?:[-./][dmyjt]{1,4}){2})$`)
	// pageLine ends in a page's number.
	pageLine  = regexp.MustCompile(`(?i)(?:^|\s)\W*\d{1,3}(?:\D{1,6}\d{1,3})?\W*$|\bpage\W*\d|\bcontinued\b`)
	noteStart = regexp.MustCompile(`(?i)^(?:[#*]+ |//|\pL+: |notes?\b|end of\b|page \d|\(?\d+ (?:rows?|records?)\b)`)
)

// What a row that is no transaction looks like.
const (
	totalsRow    = "a totals row"
	headerAgain  = "the header again"
	titleAgain   = "the title of a page"
	unitsRow     = "a row of units"
	secondHeader = "a second header row"
	noteRow      = "a note"
	otherHeader  = "the header of another table"
	headingRow   = "the heading of a group"
	figureRow    = "a count, average, extreme or tax of the rows above it"
	unsureRow    = "a transaction, and also like a figure that belongs to the total above it"
	unsureSum    = "a transaction, and also like a total or a balance"
	balanceRow   = "an opening or closing balance"
)

// rangeAdvice begins at A1, since such a range keeps the batch of the whole sheet.
const rangeAdvice = "set InputTable to a range from A1 to the last row of work, such as A1:F20"

// nonDataRows finds rows that are not transactions: totals, units, notes and repeated headers.
type nonDataRows struct {
	*grid
	width   int             // of the input's own columns
	key     []bool          // by column
	columns []columnProfile // see focus
	found   []string        // what each row looks like, or ""
	// pageTitles are the lines above the header, by their lettersOf.
	pageTitles map[string]bool
	// starsAreData is set when nearly every row begins with a star, as in a list with bullets.
	starsAreData bool
	twoReadings  []bool          // by column, see hasTwoReadings
	currencies   map[string]bool // see isCurrency
	hasGroups    bool            // findGroupSums found some
	amountRows   []int           // the positions of those that hold a number
	doubts       map[int]string  // by position: what is odd about a row that gets a warning if it is kept

	lastAsked int // see cells
	lastCells []value.Value
}

// findNonData says what such rows look like, by their numbers. It must see the hidden and struck rows,
// since a total may add them up.
func (g *grid) findNonData(o Options) map[int]string {
	s := &nonDataRows{grid: g, width: g.inputColumns(), found: make([]string, len(g.rows))}
	s.currencies, s.doubts = map[string]bool{}, map[int]string{}
	for c := range s.width {
		s.twoReadings = append(s.twoReadings, slices.ContainsFunc(g.rows, func(r gridRow) bool {
			return hasTwoReadings(r.At(c))
		}))
	}
	s.key = make([]bool, len(g.Columns))
	keyColumns, _ := g.keyColumns(o.Key) // Keys reports a wrong one
	for _, c := range keyColumns {
		s.key[c] = true
	}
	s.starsAreData = 10*countFunc(g.rows, func(r gridRow) bool { return startsWithStar(r.Values()) }) > 9*len(g.rows)
	s.columns = g.profiles(s.width, s.isOrdinary)
	s.findPageHeads()
	s.findAmountRows()
	s.findRunningBalances(s.keptRows())
	s.findTotals()
	s.findGroupLabels()
	s.findClosingBalance(s.keptRows())
	s.doubtLoneSum()
	found := map[int]string{}
	for i, r := range g.rows {
		if s.found[i] == "" && filled(s.cells(i)) > 0 {
			s.found[i] = s.classifyWords(i)
		}
		if s.found[i] == headerAgain && s.hasOwnTitle(i) {
			s.found[i] = otherHeader
		}
		if s.found[i] != "" {
			found[r.Number] = s.found[i]
		} else if sign := s.doubts[i]; sign != "" {
			s.warnf(r.Number, "this row (%s) %s, and is read as a transaction. If it is a total, "+
				"delete it, or label it Total and set TotalsRows to skip", quoteRow(s.cells(i)), sign)
		}
	}
	g.mismatch = s.reconcile()
	if o.TotalsRows == "skip" {
		s.warnOfOddRows()
	}
	return found
}

// applyTotalsRows refuses or passes over the rows that findNonData found.
func (g *grid) applyTotalsRows(setting string, found map[int]string) error {
	if setting == "include" || len(found) == 0 {
		return nil
	}
	var list []string
	advice := ""
	for i, r := range g.rows {
		what := found[r.Number]
		if what == "" {
			continue
		}
		text := fmt.Sprintf("row %d looks like %s (%s)", r.Number, what, quoteRow(r.Values()[:g.inputColumns()]))
		list = append(list, text)
		if what == secondHeader && advice == "" {
			advice = fmt.Sprintf(". If row %d names the columns, set HeaderRow to %[1]d", r.Number)
		}
		switch {
		case what == unsureRow:
			return g.errorf(0, "%s, so TotalsRows cannot settle it. If it is work, delete that total. If it is not, "+
				"delete it, or %s", text, rangeAdvice)
		case what == unsureSum:
			return g.errorf(0, "%s, so skip cannot settle it. If every row is work, set TotalsRows to include. "+
				"Otherwise delete those that are not", text)
		case r.Number == g.mismatch.row && g.mismatch.isStale:
			g.warnf(0, "%s. Check that the total is only out of date or rounded", g.mismatch.text)
		case r.Number == g.mismatch.row:
			return g.errorf(0, "%s, so TotalsRows cannot settle which rows are work. Delete any subtotals among them. "+
				"If there are none, correct or delete that total", g.mismatch.text)
		}
		// Passing over another table's header alone would work its rows under the wrong names.
		if what == otherHeader && slices.ContainsFunc(g.rows[i:], func(r gridRow) bool { return found[r.Number] == "" }) {
			if i <= maxTitleRows && !g.repeatsHeader(r.Values()[:g.inputColumns()]) {
				text += fmt.Sprintf(". If the rows above it are only a title, set HeaderRow to %d", r.Number)
			}
			return g.errorf(0, "%s. %s. If all these rows are transactions, set TotalsRows to include", text, g.oneTableAdvice())
		}
	}
	if list == nil {
		return nil
	}
	if setting == "" {
		return g.errorf(0, "%s. Delete such rows, or set TotalsRows to skip to pass over them, "+
			"or to include if they are transactions%s", wording.List(list, 5, "; "), advice)
	}
	g.warnf(0, "passed over because TotalsRows is skip: %s%s", wording.List(list, 20, "; "), advice)
	g.passOver(func(r gridRow) string {
		if what := found[r.Number]; what != "" {
			return "it looks like " + what + ", and TotalsRows is skip"
		}
		return ""
	})
	return nil
}

// cells returns the input's own values of a row. It keeps the last, since most questions are about one row.
func (s *nonDataRows) cells(i int) []value.Value {
	if s.lastCells == nil || s.lastAsked != i {
		s.lastAsked, s.lastCells = i, s.rows[i].First(s.width)
	}
	return s.lastCells
}

// focus leaves row i out of the profiles of a short table, where the row that is judged would sway them.
func (s *nonDataRows) focus(i int) {
	if len(s.rows) <= 30 {
		s.columns = s.profiles(s.width, func(r gridRow) bool { return r.Number != s.rows[i].Number && s.isOrdinary(r) })
	}
}

// isOrdinary reports a row that may be sampled for the profiles.
func (s *nonDataRows) isOrdinary(r gridRow) bool {
	row := r.Values()[:s.width]
	if filled(row) == 1 && s.width > 1 {
		// A lone word is a heading or a transaction that lacks the rest. In two columns it is mostly the latter.
		v := row[firstFilled(row)]
		if isCaption(row) || strings.Contains(value.Trim(v.Text), " ") || s.width > 2 && !hasDigits(v) {
			return false
		}
	}
	found, _ := s.markOf(row)
	return !hasCaptions(row) && !r.sumsColumn && !s.repeatsHeader(row) && found < labelled
}

// findPageHeads finds what a printed list repeats on each page: its header, and the lines above it.
func (s *nonDataRows) findPageHeads() {
	s.pageTitles = map[string]bool{}
	for _, title := range s.titles {
		s.pageTitles[lettersOf(title.Values())] = true
	}
	delete(s.pageTitles, "")
	for i := range s.rows {
		switch row := s.cells(i); {
		case filled(row) == 0:
		case s.repeatsHeader(row):
			s.found[i] = headerAgain
		case s.Separator == '|' && s.ColumnNumbers[0] == 1 && s.unnamed[0] && filled(row) == 1 && !row[0].Blank():
			s.found[i] = noteRow // it stands outside the bars
		case len(s.pageTitles) > 0 && s.lacksUsual(row) && s.pageTitles[lettersOf(row)]:
			s.found[i] = titleAgain
		}
	}
}

// hasOwnTitle reports whether the repeated header in row i stands under a line of text that heads no page,
// such as "Do not pay". The rows under it may then be of another kind.
func (s *nonDataRows) hasOwnTitle(i int) bool {
	titled := false
	for above := i - 1; above >= 0; above-- {
		row := s.cells(above)
		if s.pageTitles[lettersOf(row)] || s.found[above] == noteRow && slices.ContainsFunc(row, isPageLine) {
			return false
		}
		isLoneWord := s.found[above] == "" && s.width > 1 && filled(row) == 1 && !slices.ContainsFunc(row, hasDigits)
		if s.found[above] != noteRow && !isLoneWord {
			return titled
		}
		titled = true
	}
	return false
}

func isPageLine(v value.Value) bool { return pageLine.MatchString(v.Text) }

// lettersOf leaves out what changes from page to page, such as its number and the time.
func lettersOf(row []value.Value) string {
	var letters strings.Builder
	for _, v := range row {
		for _, r := range v.Text {
			if unicode.IsLetter(r) {
				letters.WriteRune(r)
			}
		}
	}
	return letters.String()
}

// classifyWords says what a row of words is, or gives "" for a transaction.
func (s *nonDataRows) classifyWords(i int) string {
	s.focus(i)
	row := s.cells(i)
	if i == 0 {
		if what := s.underHeader(row); what != "" {
			return what
		}
	}
	switch {
	case s.isNote(i, row):
		return noteRow
	case s.gapAbove(i) && s.namesTypedColumns(row) > 0 && filled(row) > 1:
		return otherHeader
	case i > 0 && s.found[i-1] == noteRow && s.namesTypedColumns(row) > 0 && filled(row) > 1 && !s.holdsCode(row):
		return otherHeader // under its title
	case s.endsTitles(i):
		return otherHeader
	case i == 0 && s.mayBeHeader(row):
		s.warnf(s.rows[i].Number, "this row (%s) has words where the others have digits, and is read as a "+
			"transaction. If it names the columns, set HeaderRow to %d", quoteRow(row), s.rows[i].Number)
	}
	return ""
}

// holdsCode reports a cell with digits in a column of such.
func (s *nonDataRows) holdsCode(row []value.Value) bool {
	for c, v := range row {
		if s.columns[c].holdsCodes() && hasDigits(v) {
			return true
		}
	}
	return false
}

func (g *grid) repeatsHeader(row []value.Value) bool {
	same := 0
	for c, v := range row {
		if v.Blank() {
			continue
		}
		if v.Kind == value.Text && foldsAlike(v.Text, g.Columns[c]) {
			same++
		} else if !strings.HasPrefix(g.Columns[c], v.Text+" (") && !strings.HasSuffix(g.Columns[c], " "+v.Text) {
			return false
		}
	}
	return same >= min(2, len(row))
}

// foldsAlike compares a cell with a column's name, and tells most apart by their length or first letter.
func foldsAlike(text, name string) bool {
	isLetter := func(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
	if len(text) >= 2*len(name)+4 || isLetter(text[0]) && isLetter(name[0]) && text[0]|0x20 != name[0]|0x20 {
		return false
	}
	return value.Fold(text) == value.Fold(name)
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

// isNote reports a footer or heading: a lone text unlike the rest of its column.
func (s *nonDataRows) isNote(i int, row []value.Value) bool {
	c, n := firstFilled(row), filled(row)
	if n > 2 || row[c].Kind != value.Text || len(row) > 1 && !s.lacksUsual(row) && !isCaption(row) || !isLabel(row[c]) {
		return false
	}
	text, p := value.Trim(row[c].Text), s.columns[c]
	words := len(strings.Fields(text))
	setApart := s.gapAbove(i) || i > 0 && s.found[i-1] != ""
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
