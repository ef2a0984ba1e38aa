// Package stats reports how the work is going, by day, week or month. docs/stats.md defines the figures.
package stats

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/figure"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/sums"
)

// shownErrors is how many kinds of error a report lists.
const shownErrors = 20

// Request says what to report on.
type Request struct {
	Span
	// QueueIDs, unless nil, are the only queues and batches to count. Bot, unless empty, is the only bot.
	QueueIDs []int64
	Bot      string
}

// Report is the answer. Its JSON is that of `stats --json`.
type Report struct {
	By Unit `json:"by"`
	// TimeZone is a name, or "Local" for this machine's.
	TimeZone string   `json:"time_zone"`
	Periods  []Period `json:"periods"`
	Total    Period   `json:"total"`
	// Errors are from the commonest.
	Errors []query.FailureCount `json:"errors"`
}

// Period has the figures of the days from First to Last.
type Period struct {
	Name            string `json:"period"`
	First           string `json:"first_day"`
	Last            string `json:"last_day"`
	Added           int    `json:"added"`
	Ended           int    `json:"ended"`
	Successful      int    `json:"successful"`
	Business        int    `json:"business_exceptions"`
	System          int    `json:"system_exceptions"`
	InDoubt         int    `json:"in_doubt"`
	DoneAlready     int    `json:"done_already"`
	FailedAttempts  int    `json:"failed_attempts"`
	Handling        Times  `json:"handling"`
	Waiting         Times  `json:"waiting"`
	DeadlinesMet    int    `json:"deadlines_met"`
	DeadlinesMissed int    `json:"deadlines_missed"`
}

// Times sums up Count lengths of time, in milliseconds. With none, the others are 0.
type Times struct {
	Count  int   `json:"count"`
	Median int64 `json:"median_ms"`
	P95    int64 `json:"p95_ms"`
}

// Read makes a report.
func Read(ctx context.Context, s *store.Store, r Request) (*Report, error) {
	n := len(r.days) - 1
	bounds := make([]time.Time, n+1)
	for i, day := range r.days {
		bounds[i] = r.begin(day)
	}
	byBot := make([]map[string]*figure.Counts, n)
	filter := store.FigureFilter{QueueIDs: r.QueueIDs, Bot: r.Bot, Since: bounds[0], Before: bounds[n]}
	err := sums.CountFigures(ctx, s, filter, func(bot string, t time.Time) *figure.Counts {
		i := sort.Search(n, func(i int) bool { return bounds[i+1].After(t) })
		if byBot[i] == nil {
			byBot[i] = map[string]*figure.Counts{}
		}
		if byBot[i][bot] == nil {
			byBot[i][bot] = &figure.Counts{}
		}
		return byBot[i][bot]
	})
	if err != nil {
		return nil, err
	}

	report := &Report{By: r.By, TimeZone: r.Zone.String()}
	var total figure.Counts
	for i, bots := range byBot {
		var sum figure.Counts
		for _, counts := range bots {
			sum.Add(counts)
		}
		total.Add(&sum)
		report.Periods = append(report.Periods, periodOf(r.By.name(r.days[i]), r.days[i], r.days[i+1], &sum))
	}
	report.Total = periodOf("Total", r.days[0], r.days[n], &total)
	report.Errors = commonestErrors(byBot)
	return report, nil
}

func periodOf(name string, first, after time.Time, c *figure.Counts) Period {
	p := Period{
		Name: name, First: first.Format(time.DateOnly), Last: after.AddDate(0, 0, -1).Format(time.DateOnly),
		Added: c.Added, DoneAlready: c.DoneAlready, DeadlinesMet: c.DeadlinesMet, DeadlinesMissed: c.DeadlinesMissed,
		Successful: c.Outcomes[framework.Successful], Business: c.Outcomes[framework.BusinessException],
		System: c.Outcomes[framework.SystemException], InDoubt: c.Outcomes[framework.InDoubt],
		Handling: timesOf(c.Handling), Waiting: timesOf(c.Waiting),
	}
	p.Ended = p.Successful + p.Business + p.System + p.InDoubt
	for _, codes := range c.Errors {
		for _, n := range codes {
			p.FailedAttempts += n
		}
	}
	return p
}

func timesOf(d figure.Durations) Times {
	p := d.Percentiles(50, 95)
	return Times{d.Count(), p[0].Milliseconds(), p[1].Milliseconds()}
}

func commonestErrors(periods []map[string]*figure.Counts) []query.FailureCount {
	kinds := map[query.FailureCount]int{}
	for _, bots := range periods {
		for bot, counts := range bots {
			for step, codes := range counts.Errors {
				for code, n := range codes {
					kinds[query.FailureCount{Bot: bot, Step: step, Code: code}] += n
				}
			}
		}
	}
	list := []query.FailureCount{}
	for kind, n := range kinds {
		kind.Count = n
		list = append(list, kind)
	}
	slices.SortFunc(list, func(a, b query.FailureCount) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Bot, b.Bot), cmp.Compare(a.Step, b.Step), cmp.Compare(a.Code, b.Code))
	})
	return list[:min(len(list), shownErrors)]
}

// IsEmpty says whether nothing happened in the period.
func (p Period) IsEmpty() bool { return p == Period{Name: p.Name, First: p.First, Last: p.Last} }

// Trim drops the periods before the first in which anything happened.
func (r *Report) Trim() {
	for len(r.Periods) > 0 && r.Periods[0].IsEmpty() {
		r.Periods = r.Periods[1:]
	}
}
