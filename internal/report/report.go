// Package report writes what a job did: the results file, the result columns
// of the input itself, and an HTML report.
package report

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/table"
)

// Attempt is one try at a row.
type Attempt struct {
	Job                   int64
	Worker, Number, Retry int
	Status                string // as Row.Status
	Step, Code, Message   string
	Screenshot            string // the path of a PNG, JPEG, GIF or WebP file
	Started, Ended        time.Time
	Steps                 []StepRun
}

// StepRun is one step of an attempt.
type StepRun struct {
	Name   string
	Result string // ok, failed, skipped or verified
	Took   time.Duration
}

// Row is an item with its outcome.
type Row struct {
	Number              int // in the input sheet; 0 if it has none
	Key, Reference      string
	Data, Output        table.Data
	Status              string // Successful, Business exception, System exception, In doubt, Postponed or Pending
	Retries             int
	Step, Code, Message string
	Finished            time.Time // shown in the local zone
	Attempts            []Attempt // only the HTML report shows them
}

// Results is all that is reported.
type Results struct {
	Title   string
	Facts   [][2]string // label and value, for the summary sheet and the head of the HTML report
	Columns []string    // the input's own columns
	Outputs []string    // the names of the steps' outputs
	Rows    iter.Seq2[Row, error]
}

// BotColumns follow the input's columns, and the outputs follow them.
var BotColumns = []string{"Bot Status", "Bot Retries", "Bot Error Code", "Bot Message", "Bot Finished"}

// status is a value of Bot Status and its colours.
type status struct{ name, fill, ink string }

var statuses = [...]status{
	{"Successful", "D9F2DF", "14632D"},
	{"Business exception", "FFF0C7", "7A5200"},
	{"System exception", "FBDADA", "A11A1A"},
	{"In doubt", "EADCF8", "5B2499"},
	{"Postponed", "DAE9FB", "174F94"},
	{"Pending", "ECEEF1", "4A5361"},
}

// Positions in statuses.
const (
	successful = iota
	business
	system
	inDoubt
	postponed
	pending
)

// statusIndex is -1 for a status that has no colour.
func statusIndex(name string) int {
	for i := range statuses {
		if statuses[i].name == name {
			return i
		}
	}
	return -1
}

func failed(status string) bool {
	i := statusIndex(status)
	return i == business || i == system || i == inDoubt
}

// OutputHeader is the header of an output's column: its name, or
// "name (output)" where that is taken by one of columns or BotColumns.
func OutputHeader(name string, columns []string) string {
	header := name
	for n := 1; indexFold(columns, header) >= 0 || indexFold(BotColumns, header) >= 0 || strings.TrimSpace(header) == ""; n++ {
		header = name + " (output)"
		if n > 1 {
			header = fmt.Sprintf("%s (output %d)", name, n)
		}
	}
	return strings.TrimSpace(header)
}

func indexFold(names []string, name string) int {
	name = table.Fold(name)
	return slices.IndexFunc(names, func(n string) bool { return table.Fold(n) == name })
}

// Write writes the results as a workbook or as CSV, by the name of path, and
// makes its folder. A file that is there is replaced whole or not at all.
func Write(path string, r Results) error {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".xlsx":
		return replaceFile(path, func(w io.Writer) error { return WriteXLSX(w, r) }, nil)
	case ".csv":
		return replaceFile(path, func(w io.Writer) error { return writeCSV(w, r) }, nil)
	}
	return fmt.Errorf("cannot write results to %s: the name must end in .xlsx or .csv", path)
}

func (r Results) rows() iter.Seq2[Row, error] {
	if r.Rows == nil {
		return func(func(Row, error) bool) {}
	}
	return r.Rows
}

// withoutBotColumns drops what an earlier write-back left among the input's columns.
func (r Results) withoutBotColumns() Results {
	r.Columns = slices.DeleteFunc(slices.Clone(r.Columns), func(c string) bool { return indexFold(BotColumns, c) >= 0 })
	return r
}

func (r Results) resultHeaders() []string {
	headers := slices.Clone(BotColumns)
	for _, name := range r.Outputs {
		headers = append(headers, OutputHeader(name, slices.Concat(r.Columns, headers)))
	}
	return headers
}

// appendInputs adds the row's value for each of Columns.
func (r Results) appendInputs(values []table.Value, row Row) []table.Value {
	return appendNamed(values, r.Columns, row.Data)
}

// appendResults adds the row's value for each of resultHeaders.
func (r Results) appendResults(values []table.Value, row Row) []table.Value {
	var finished table.Value
	if !row.Finished.IsZero() {
		finished = table.Value{Kind: table.DateTime, Text: row.Finished.Local().Format("2006-01-02T15:04:05")}
	}
	values = append(values, table.TextValue(row.Status), table.Value{Kind: table.Number, Text: strconv.Itoa(row.Retries)},
		table.TextValue(row.Code), table.TextValue(row.Message), finished)
	return appendNamed(values, r.Outputs, row.Output)
}

func appendNamed(values []table.Value, names []string, data table.Data) []table.Value {
	for i, name := range names {
		var v table.Value
		if i < len(data) && data[i].Name == name {
			v = data[i].Value
		} else if len(data) > 0 {
			v, _ = data.Get(name)
		}
		values = append(values, v)
	}
	return values
}

// tally counts rows by status, and failures by code.
type tally struct {
	total    int
	byStatus map[string]int
	byCode   map[[2]string]*failure
}

// failure is the rows that ended with one status and code.
type failure struct {
	Status, Code  string
	Step, Message string // of the first of them
	Count         int
}

func (t *tally) add(row Row) {
	if t.byStatus == nil {
		t.byStatus, t.byCode = map[string]int{}, map[[2]string]*failure{}
	}
	t.total++
	t.byStatus[row.Status]++
	if !failed(row.Status) {
		return
	}
	key := [2]string{row.Status, row.Code}
	if t.byCode[key] == nil {
		t.byCode[key] = &failure{Status: row.Status, Code: row.Code, Step: row.Step, Message: row.Message}
	}
	t.byCode[key].Count++
}

// names lists the usual statuses, then any other that was counted.
func (t *tally) names() []string {
	var names []string
	for _, s := range statuses {
		names = append(names, s.name)
	}
	for name := range t.byStatus {
		if statusIndex(name) < 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names[len(statuses):])
	return names
}

// failures lists the commonest first.
func (t *tally) failures() []failure {
	out := make([]failure, 0, len(t.byCode))
	for _, f := range t.byCode {
		out = append(out, *f)
	}
	slices.SortFunc(out, func(a, b failure) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Code, b.Code), strings.Compare(a.Status, b.Status))
	})
	return out
}
