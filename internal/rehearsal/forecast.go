package rehearsal

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/report"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/value"
)

// Forecast is what a real run would do.
type Forecast struct {
	// Steps is nil if the bot was never asked for them, as a plugin with nothing to do is not.
	Steps  *Steps
	Counts map[Status]int
	// NeedPerson counts the items that need one, or would.
	NeedPerson int
	// Notable are the first items that would not simply be done, and were not.
	Notable []Outcome
	// Results are the files that were written.
	Results []string
}

const maxNotable = 100

// NewForecast returns one that covers no batch or queue yet.
func (r *Run) NewForecast() *Forecast {
	return &Forecast{Steps: r.steps, Counts: map[Status]int{}, Notable: []Outcome{}}
}

func (f *Forecast) add(o Outcome) {
	f.Counts[o.Status]++
	if o.needsPerson {
		f.NeedPerson++
	}
	isPlain := slices.Contains([]Status{WouldRun, Rehearsed, DoneAlready, Continued, Pending}, o.Status)
	if !isPlain && len(f.Notable) < maxNotable {
		f.Notable = append(f.Notable, o)
	}
}

// ResultsPath names a dry run's results after those of a real run, which they must never replace.
func ResultsPath(real string) string {
	ext := filepath.Ext(real)
	return strings.TrimSuffix(strings.TrimSuffix(real, ext), ".results") + ".dry-run" + ext
}

// Tell adds a batch or queue to f, and writes its results to path.
func (r *Run) Tell(ctx context.Context, f *Forecast, q *store.Queue, path string) error {
	q, err := r.copied.QueueByID(ctx, q.ID) // a later file may have passed some of its rows over
	if err != nil {
		return err
	}
	var columns, outputs nameList
	err = r.each(ctx, q, func(it *item.Item, o Outcome) bool {
		f.add(o)
		outputs.add(it.Output)
		if !q.IsBatch() {
			columns.add(queueData(it))
		}
		return true
	})
	if err != nil {
		return err
	}
	results := report.Results{
		Title: "Dry run of " + q.Name, Columns: append(columns.names, q.Sheet.Columns...), Outputs: outputs.names,
		Facts:      [][2]string{{"Dry run", "Nothing was recorded."}, {"Written", time.Now().Format(time.DateTime)}},
		PassedOver: batch.ListPassed(q.Sheet), OwnStatuses: true,
	}
	results.Rows = func(yield func(report.Row, error) bool) {
		err := r.each(ctx, q, func(it *item.Item, o Outcome) bool { return yield(rowOf(it, o), nil) })
		if err != nil {
			yield(report.Row{}, err)
		}
	}
	if err := report.Write(path, results); err != nil {
		return err
	}
	f.Results = append(f.Results, path)
	return nil
}

// each visits all of a batch, and of a queue the items that wait or that this run ended.
func (r *Run) each(ctx context.Context, q *store.Queue, visit func(*item.Item, Outcome) bool) error {
	items := query.Items(ctx, r.copied, query.InQueue(q.ID))
	if q.IsBatch() {
		items = query.BatchRows(ctx, r.copied, q.ID)
	} else {
		r.copied.AllowUnfetched() // the rest was finished before this run
	}
	for it, err := range items {
		if err != nil {
			return err
		}
		if !q.IsBatch() && it.Status != item.New && (it.Status == item.Retried || it.Ended.Before(r.began)) {
			continue
		}
		o, err := r.outcome(ctx, it)
		if err != nil || !visit(it, o) {
			return err
		}
	}
	return nil
}

func rowOf(it *item.Item, o Outcome) report.Row {
	row := report.Row{
		Number: it.Row, Reference: it.Reference, Data: it.LatestData(), Output: it.Output, Retries: it.Retry,
		Status: string(o.Status), Step: o.Step, Code: o.Code, Message: o.Message,
	}
	if !it.IsRow() {
		row.Data = queueData(it)
	}
	return row
}

// queueData puts the reference before a queue item's values, since it need not be among them.
func queueData(it *item.Item) value.Data {
	return append(value.Data{{Name: "Item Reference", Value: value.TextValue(it.Reference)}}, it.Data...)
}

// nameList gathers the names of values, in the order first seen.
type nameList struct {
	names []string
	seen  map[string]bool
}

func (l *nameList) add(data value.Data) {
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	for _, f := range data {
		if key := value.Fold(f.Name); !l.seen[key] {
			l.seen[key], l.names = true, append(l.names, f.Name)
		}
	}
}
