package commands

import (
	"iter"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
)

// itemFilter holds the flags that choose items.
type itemFilter struct {
	queue, batch, status, step, code, reference, search string
	tags                                                []string
}

func (c *itemFilter) addFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&c.queue, "queue", "", "the queue (default: the queue or batch of the last job)")
	f.StringVar(&c.batch, "batch", "", "the batch")
	f.StringVar(&c.status, "status", "", "only items with this status: "+strings.Join(statusNames(), ", "))
	f.StringVar(&c.step, "step", "", "only items that failed in this step")
	f.StringVar(&c.code, "code", "", "only items that failed with this error code")
	f.StringVar(&c.reference, "reference", "", "only items with this reference or key")
	f.StringVar(&c.search, "search", "", "only items with this text in their reference, data or message")
	f.StringSliceVar(&c.tags, "tag", nil, "only items with this tag; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("queue", "batch")
}

const exhausted = "Exhausted"

// leftStatus chooses the rows that left their sheet unfinished.
const leftStatus = "left"

// outcomes are the words of the results file that are not also statuses.
var outcomes = []framework.Status{framework.InDoubt, framework.BusinessException, framework.SystemException, framework.Postponed, item.Pending}

func statusNames() []string {
	return slices.Concat(texts(item.Statuses), texts(item.Fallouts), texts(outcomes), []string{exhausted, leftStatus})
}

func texts[T ~string](list []T) []string {
	out := make([]string, len(list))
	for i, v := range list {
		out[i] = string(v)
	}
	return out
}

// chosen yields the items of q that c describes, from the oldest.
func (s *itemSession) chosen(c *itemFilter, q *store.Queue, fallout item.Fallout) iter.Seq2[*item.Item, error] {
	return func(yield func(*item.Item, error) bool) {
		f := query.Filter{QueueIDs: []int64{q.ID}, Fallout: fallout, Reference: strings.TrimSpace(c.reference), Search: c.search, Tags: c.tags}
		keep, err := c.byStatus(&f)
		if err != nil {
			yield(nil, err)
			return
		}
		for it, err := range query.Items(s.Ctx, s.Store, f) {
			if err == nil && (!keep(it) || !matches(c.step, it.Step) || !matches(c.code, it.Code, it.Cause, it.Verdict().Code)) {
				continue
			}
			if !yield(it, err) {
				return
			}
		}
	}
}

func matches(wanted string, values ...string) bool {
	return wanted == "" || slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(wanted)) })
}

// byStatus narrows f as far as the store can, and returns the rest of the test.
func (c *itemFilter) byStatus(f *query.Filter) (func(*item.Item) bool, error) {
	if c.status == "" {
		return func(*item.Item) bool { return true }, nil
	}
	name, err := refusal.Choose("status", c.status, statusNames())
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(item.Statuses, item.Status(name)):
		f.Status = item.Status(name)
		return func(*item.Item) bool { return true }, nil
	case slices.Contains(item.Fallouts, item.Fallout(name)):
		if f.Fallout == "" {
			f.Fallout = item.Fallout(name)
		}
		return func(it *item.Item) bool { return it.Fallout() == item.Fallout(name) }, nil
	case name == leftStatus:
		return (*item.Item).LeftUnfinished, nil
	case name == exhausted:
		f.Fallout = item.Waiting
		return func(it *item.Item) bool { return it.Exhausted }, nil
	}
	return func(it *item.Item) bool {
		return it.Status != item.Retried && it.Status != item.Deleted && it.Verdict().Status == framework.Status(name)
	}, nil
}
