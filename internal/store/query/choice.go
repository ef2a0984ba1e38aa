package query

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
)

// Choice is the items that a person asks for: a Filter, and what only the whole item can tell.
type Choice struct {
	Filter Filter
	// Status is one of StatusNames, and Code may also be the cause. All three are as typed, or empty.
	Status, Step, Code string
	// Order is Oldest if empty.
	Order Order
}

// Exhausted chooses the items that have used up their retries, Left the rows that left their sheet unfinished,
// and Overdue the items whose question is.
const (
	Exhausted = "Exhausted"
	Left      = "left"
	Overdue   = "overdue"
)

// StatusNames are the statuses, the fallouts, the other words of the results file, Exhausted, Left and Overdue.
func StatusNames() []string {
	outcomes := []framework.Status{
		framework.InDoubt, framework.BusinessException, framework.SystemException, framework.Postponed, item.Pending,
		item.NeedsApproval,
	}
	return slices.Concat(texts(item.Statuses), texts(item.Fallouts), texts(outcomes), []string{Exhausted, Left, Overdue})
}

func texts[T ~string](list []T) []string {
	out := make([]string, len(list))
	for i, v := range list {
		out[i] = string(v)
	}
	return out
}

// Items yields the chosen items.
func (c Choice) Items(ctx context.Context, s *store.Store) iter.Seq2[*item.Item, error] {
	return func(yield func(*item.Item, error) bool) {
		f := c.Filter
		keep, err := narrow(&f, c.Status, s.Now())
		if err != nil {
			yield(nil, err)
			return
		}
		for it, err := range itemsInOrder(ctx, s, f, cmp.Or(c.Order, Oldest)) {
			if err == nil {
				err = s.NoteAtWork(ctx, it)
			}
			wanted := err != nil || keep(it) && matches(c.Step, it.Step) && matches(c.Code, it.Code, it.Cause, it.Verdict().Code)
			if wanted && !yield(it, err) {
				return
			}
		}
	}
}

func matches(wanted string, values ...string) bool {
	same := func(v string) bool { return strings.EqualFold(v, strings.TrimSpace(wanted)) }
	return wanted == "" || slices.ContainsFunc(values, same)
}

// narrow adds a status to f as far as SQL can tell it, and returns the rest of the test.
func narrow(f *Filter, status string, now time.Time) (func(*item.Item) bool, error) {
	if status == "" {
		return func(*item.Item) bool { return true }, nil
	}
	name, err := refusal.Choose("status", status, StatusNames())
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(item.Statuses, item.Status(name)):
		f.Status = item.Status(name)
		return func(*item.Item) bool { return true }, nil
	case slices.Contains(item.Fallouts, item.Fallout(name)):
		f.Fallout = cmp.Or(f.Fallout, item.Fallout(name))
		return func(it *item.Item) bool { return it.Fallout() == item.Fallout(name) }, nil
	case name == string(item.NeedsApproval):
		f.Asking = true
		return (*item.Item).WaitsForAnswer, nil
	case name == Overdue:
		f.OverdueAt = now
		return (*item.Item).WaitsForAnswer, nil
	case name == Left:
		return (*item.Item).LeftUnfinished, nil
	case name == Exhausted:
		f.Fallout = item.Waiting
		return func(it *item.Item) bool { return it.Exhausted }, nil
	}
	return func(it *item.Item) bool {
		is := it.Verdict().Status
		if is == item.Working {
			is = item.Pending
		}
		return it.Status != item.Retried && it.Status != item.Deleted && is == framework.Status(name)
	}, nil
}

// Bulk is what an action takes of a Choice.
type Bulk struct {
	Items []*item.Item
	// PassedOver are the IDs of those that refuse the action, or need a look of their own.
	PassedOver []int64
	// More is true if the limit left some out.
	More bool
}

// ForAction is the one way to choose items for an action without naming them. It takes up to limit of
// those that item.Item.AllowsUnseen. With a limit of 0 it takes all, without their data, output and attempts.
func (c Choice) ForAction(ctx context.Context, s *store.Store, verb item.Verb, limit int) (b Bulk, err error) {
	status, _ := refusal.Choose("status", c.Status, StatusNames()) // Items reports a wrong one
	if verb.IsAnswer() || status == string(item.NeedsApproval) || status == Overdue {
		c.Filter.Asking = true
	}
	if verb != item.Delete && !c.Filter.asking() {
		c.Filter.Fallout = cmp.Or(c.Filter.Fallout, item.Waiting)
	}
	askedCode := strings.ToUpper(c.Code)
	if status == string(framework.InDoubt) {
		askedCode = item.CodeInDoubt
	} else if askedCode == "" && c.Filter.Code != nil {
		askedCode = *c.Filter.Code
	}
	for it, err := range c.Items(ctx, s) {
		switch {
		case err != nil:
			return Bulk{}, err
		case it.Status == item.Deleted:
		case verb == item.Delete && it.IsRow():
			return Bulk{}, it.CheckAction(verb)
		case !it.AllowsUnseen(verb, askedCode):
			b.PassedOver = append(b.PassedOver, it.ID)
		case limit == 0:
			it.Data, it.Output, it.Attempts = nil, nil, nil
			b.Items = append(b.Items, it)
		case len(b.Items) < limit:
			b.Items = append(b.Items, it)
		default:
			b.More = true
			return b, nil
		}
	}
	return b, nil
}
