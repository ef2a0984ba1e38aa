package retry

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/reframe/reframe/internal/jsonfile"
	"github.com/reframe/reframe/internal/table"
	"github.com/reframe/reframe/internal/value"
)

// ReadSheets reads the optional sheets Errors, RetryRules and RetryPolicies of
// a workbook, and reports every problem by its cell. An empty path, or a JSON Config, has no rules.
func ReadSheets(path string) (Rules, error) {
	if path == "" || jsonfile.Named(path) {
		return Rules{}, nil
	}
	book, err := table.Open(path)
	if err != nil {
		return Rules{}, err
	}
	rd := &reader{book: book, rowsOf: map[string][]row{}}
	var r Rules

	for _, row := range rd.rows(sheetRules, []string{colCode, colPolicy}, colActive, colBot, colStep, colAllowEdit) {
		rule := Rule{Active: true, Bot: row.text(colBot), Step: row.text(colStep), Code: row.text(colCode),
			Policy: row.text(colPolicy)}
		row.decode(colActive, &rule.Active)
		row.decode(colAllowEdit, &rule.AllowEdit)
		r.Rules = append(r.Rules, rule)
	}
	for _, row := range rd.rows(sheetPolicies, []string{colName, colMaxRetries},
		colActive, colBackoff, colRetryAfter, colMultiplier, colMaxDelay, colDays, colHours, colTimeZone, colEligible) {
		r.Policies = append(r.Policies, row.policy())
	}
	hasRules := len(r.Rules) > 0 || len(rd.errs) > 0
	before := len(rd.errs)
	rows := rd.rows(sheetErrors, []string{colCode}, colType, colPattern)
	if rows == nil && !hasRules {
		rd.errs = rd.errs[:before] // a sheet of the bot's own that happens to have this name
	}
	for _, row := range rows {
		r.Errors = append(r.Errors, Definition{row.text(colCode), row.text(colDescription), row.text(colType), row.text(colPattern)})
	}

	// A sheet that could not be read would make the others seem wrong too.
	if !rd.unreadable || !hasRules {
		r.check(func(sheet string, i int, field, text string) { rd.rowsOf[sheet][i].addError(field, text) })
	}
	if len(rd.errs) > 0 {
		return Rules{}, errors.Join(rd.errs...)
	}
	return r, nil
}

// otherHeaders are further spellings of our columns, folded.
var otherHeaders = map[string][]string{
	colCode:       {"errorcode"},
	colType:       {"errortype"},
	colPolicy:     {"retrypolicy", "policyname"},
	colName:       {"policy", "policyname"},
	colAllowEdit:  {"alloweditdata", "allowdataedit", "editable"},
	colBackoff:    {"type", "kind", "exponential"},
	colRetryAfter: {"retryinterval", "interval"},
	colMaxRetries: {"maxretrynumber", "retries"},
	colDays:       {"activedays"},
	colHours:      {"activehours"},
	colTimeZone:   {"zone"},
	colEligible:   {"eligibleerrors", "eligibletypes", "eligibleerrortypes", "errortypes"},
}

// noteHeader matches the folded header of a column for people only, or of one that has no header.
var noteHeader = regexp.MustCompile(`^(?:description|note|comment|column)`)

type reader struct {
	book       *table.Book
	rowsOf     map[string][]row
	errs       []error
	unreadable bool
}

// rows reads a sheet, if the book has it. A column that is not known is
// refused, since a misspelt one would silently widen a rule.
func (rd *reader) rows(sheet string, required []string, optional ...string) []row {
	name, ok := rd.book.FindSheet(sheet)
	if !ok {
		return nil
	}
	known := slices.Concat(required, optional, []string{colDescription})
	t, err := rd.book.Table(table.EveryRow(name, known...))
	if errors.Is(err, table.ErrEmpty) {
		return nil
	}
	var columns map[string]int
	if err == nil {
		columns, err = findColumns(t, known, required, sheet != sheetErrors)
	}
	if err != nil {
		rd.errs = append(rd.errs, err)
		rd.unreadable = true
		return nil
	}
	for i := range t.Rows {
		r := row{rd, t, columns, i}
		// A row with only a note or a tick in it counts as blank.
		if slices.ContainsFunc(known, func(c string) bool {
			return c != colDescription && c != colActive && c != colAllowEdit && !r.value(c).Blank()
		}) {
			rd.rowsOf[sheet] = append(rd.rowsOf[sheet], r)
		}
	}
	return rd.rowsOf[sheet]
}

func findColumns(t *table.Table, known, required []string, strict bool) (map[string]int, error) {
	columns := map[string]int{}
	var errs []error
	for i, header := range t.Columns {
		folded := value.Fold(header)
		k := slices.IndexFunc(known,
			func(c string) bool { return value.Fold(c) == folded || slices.Contains(otherHeaders[c], folded) })
		where := t.CellPlace(t.ColumnNumbers[i], t.HeaderRow)
		if k >= 0 {
			if first, twice := columns[known[k]]; twice {
				errs = append(errs, fmt.Errorf("%s: %q and %q both give %s; remove one", where, t.Columns[first], header, known[k]))
			}
			columns[known[k]] = i
		} else if strict && !noteHeader.MatchString(folded) {
			errs = append(errs, fmt.Errorf("%s: the column %q is not known; the columns are %s", where, header,
				strings.Join(known, ", ")))
		}
	}
	for _, name := range required {
		if _, ok := columns[name]; !ok {
			errs = append(errs, fmt.Errorf("%s: there is no column %s; add it",
				value.Origin{File: t.File, Sheet: t.Sheet, Row: t.HeaderRow}, name))
		}
	}
	return columns, errors.Join(errs...)
}

type row struct {
	reader  *reader
	table   *table.Table
	columns map[string]int
	index   int
}

func (r row) value(column string) value.Value {
	if c, ok := r.columns[column]; ok {
		return r.table.Rows[r.index].At(c)
	}
	return value.Value{}
}

func (r row) addError(column, text string) {
	if c, ok := r.columns[column]; ok {
		column = r.table.Columns[c]
	}
	r.reader.errs = append(r.reader.errs, fmt.Errorf("%s: %s", r.table.Origin(r.index).Cell(column), text))
}

// decode leaves target as it is for an empty cell.
func (r row) decode(column string, target any) {
	if v := r.value(column); !v.Blank() {
		if err := v.Decode(target); err != nil {
			r.addError(column, err.Error())
		}
	}
}

func (r row) text(column string) string {
	var s string
	r.decode(column, &s)
	return strings.TrimSpace(s)
}

func (r row) policy() Policy {
	p := Policy{Name: r.text(colName), Active: true, Days: r.text(colDays), Hours: r.text(colHours), TimeZone: r.text(colTimeZone)}
	r.decode(colActive, &p.Active)
	r.decode(colRetryAfter, &p.RetryAfter)
	r.decode(colMaxDelay, &p.MaxDelay)
	r.decode(colMultiplier, &p.Multiplier)
	r.decode(colMaxRetries, &p.MaxRetries)
	if r.value(colMaxRetries).Blank() {
		r.addError(colMaxRetries, fmt.Sprintf("it is empty; give a number from 0 to %d", MaxRetries))
	}
	switch backoff := r.text(colBackoff); fold(backoff) {
	case "":
		p.Exponential = p.Multiplier > 1
	case "exponential", "true", "yes":
		p.Exponential = true
	case "fixed", "false", "no":
	default:
		r.addError(colBackoff, fmt.Sprintf("%q is not a choice; write fixed or exponential", backoff))
	}
	p.Eligible = value.SplitList(r.text(colEligible))
	return p
}
