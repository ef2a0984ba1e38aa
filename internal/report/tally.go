package report

import (
	"cmp"
	"slices"
	"strings"
)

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
	if row.furtherLine {
		return
	}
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

func failed(status string) bool {
	i := statusIndex(status)
	return i == business || i == system || i == inDoubt
}
