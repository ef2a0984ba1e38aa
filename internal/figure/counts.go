// Package figure says what each item adds to the statistics, and holds the sums. It knows no SQL.
//
// An item's share depends on that item alone, and sums can be added in any order. So the figures are the
// same whether an item is counted where it stands or was counted when it was purged.
package figure

import (
	"maps"
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
)

// Counts are the figures of some stretch of time. docs/stats.md defines each. Their JSON is a stored format.
type Counts struct {
	Added           int                      `json:"added,omitempty"`
	DoneAlready     int                      `json:"done_already,omitempty"`
	Outcomes        map[framework.Status]int `json:"outcomes,omitempty"`
	DeadlinesMet    int                      `json:"met,omitempty"`
	DeadlinesMissed int                      `json:"missed,omitempty"`
	Handling        Durations                `json:"handling,omitempty"`
	Waiting         Durations                `json:"waiting,omitempty"`
	// Errors counts failed attempts by step, and then by code.
	Errors map[string]map[string]int `json:"errors,omitempty"`
}

// Add adds other's figures to c's.
func (c *Counts) Add(other *Counts) {
	c.Added += other.Added
	c.DoneAlready += other.DoneAlready
	c.DeadlinesMet += other.DeadlinesMet
	c.DeadlinesMissed += other.DeadlinesMissed
	addAll(&c.Outcomes, other.Outcomes)
	addAll(&c.Handling, other.Handling)
	addAll(&c.Waiting, other.Waiting)
	for step, codes := range other.Errors {
		for code, n := range codes {
			c.addError(step, code, n)
		}
	}
}

func (c *Counts) addError(step, code string, n int) {
	if c.Errors == nil {
		c.Errors = map[string]map[string]int{}
	}
	codes := c.Errors[step]
	add(&codes, code, n)
	c.Errors[step] = codes
}

// add raises a count in a map, which it makes if there is none.
func add[M ~map[K]int, K comparable](m *M, key K, n int) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] += n
}

func addAll[M ~map[K]int, K comparable](m *M, other M) {
	if len(*m) == 0 && len(other) > 0 {
		*m = maps.Clone(other)
		return
	}
	for key, n := range other {
		add(m, key, n)
	}
}

// Durations counts lengths of time by their milliseconds, rounded to three significant digits.
type Durations map[int64]int

func (d *Durations) add(length time.Duration) {
	ms := max(0, length.Milliseconds())
	unit := int64(1)
	for ms >= 1000*unit {
		unit *= 10
	}
	add(d, (ms+unit/2)/unit*unit, 1)
}

// Count is how many lengths there are.
func (d Durations) Count() (total int) {
	for _, n := range d {
		total += n
	}
	return total
}

// Percentiles gives, for each percent in rising order, the least length that so many of them do not exceed.
// With no lengths, each is 0.
func (d Durations) Percentiles(percents ...int) []time.Duration {
	found := make([]time.Duration, len(percents))
	total, seen, next := d.Count(), 0, 0
	for _, ms := range slices.Sorted(maps.Keys(d)) {
		seen += d[ms]
		for ; next < len(percents) && seen*100 >= total*percents[next]; next++ {
			found[next] = time.Duration(ms) * time.Millisecond
		}
	}
	return found
}
