package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// Verb is something that a person does to an item.
type Verb string

// The verbs. All but Delete and Review need a fallout that is waiting.
const (
	// Retry goes on from the failed step: finished Once steps are skipped.
	Retry Verb = "retry"
	// RetryFromStart runs finished Once steps again. The caller asks first.
	RetryFromStart Verb = "retry from the start"
	// RetryEdited is Retry with Action.Data, if the rule or the queue allows.
	RetryEdited Verb = "retry with edited data"
	// RetryWorkflow runs Action.Workflow in place of the usual steps.
	RetryWorkflow Verb = "retry through a workflow"
	// Resolve says that the matter was dealt with by hand, and Discard that it never will be.
	Resolve Verb = "resolve"
	Discard Verb = "discard"
	// SettleDone and SettleNotDone say whether the step in doubt happened, and the item goes on.
	SettleDone    Verb = "settle as done"
	SettleNotDone Verb = "settle as not done"
	// Delete marks a queue's item Deleted.
	Delete Verb = "delete"
	// Review sets Orchestrator's review status to Action.Note.
	Review Verb = "review"
)

// Action is a verb with who does it.
type Action struct {
	Verb      Verb
	Who, Note string
	// Data is RetryEdited's new data, or the outputs that a step settled as done would have set.
	Data     table.Data
	Workflow string
}

// Target names an item. A Version other than 0 must be the current one.
type Target struct{ ID, Version int64 }

// Act does a to all targets or, if one refuses, to none. For each it returns the item that carries
// on: a queue's retry copy, or the item itself.
func (s *Store) Act(ctx context.Context, a Action, targets ...Target) ([]*Item, error) {
	return writing(ctx, s, func(t *tx) ([]*Item, error) {
		var items []*Item
		for _, target := range targets {
			it, err := t.lockTarget(target)
			if err != nil {
				return nil, err
			}
			detail := strings.TrimSpace(a.describe(it) + " " + a.Note)
			next, err := t.act(a, it)
			if err == nil {
				err = t.audit(it.QueueID, it.ID, a.Who, string(a.Verb), detail)
			}
			if err != nil {
				return nil, err
			}
			items = append(items, next)
		}
		return items, nil
	})
}

func (t *tx) lockTarget(target Target) (*Item, error) {
	it, err := t.lockItem(target.ID)
	if err == nil && target.Version != 0 && target.Version != it.Version {
		return nil, refuse(ErrStale, "%s changed while you were looking at it; look at it again", it.label())
	}
	return it, err
}

func (it *Item) label() string {
	if it.Reference == "" {
		return fmt.Sprintf("item %d", it.ID)
	}
	return fmt.Sprintf("item %d (%s)", it.ID, it.Reference)
}

func (a Action) describe(it *Item) string {
	switch doubt := it.Doubt(); {
	case a.Verb == RetryEdited:
		return (&Item{Data: it.Data, NewData: a.Data}).changes()
	case a.Verb == RetryWorkflow:
		return a.Workflow + "."
	case doubt != nil:
		return fmt.Sprintf("Step %q.", doubt.Step)
	}
	return ""
}

func (t *tx) act(a Action, it *Item) (*Item, error) {
	switch {
	case a.Verb == Review:
		it.Review = a.Note
		return it, t.save(it)
	case a.Verb == Delete && it.IsRow():
		return nil, refuse(ErrState, "%s is a sheet's row; remove it from the sheet, or discard it", it.label())
	case a.Verb == Delete && it.Doubt() != nil && it.Status != Retried && it.Resolution == "":
		return nil, refuse(ErrState, "%s has the step %q in doubt; settle it or discard it first", it.label(), it.Doubt().Step)
	case a.Verb == Delete:
		if err := it.become(Deleted); err != nil {
			return nil, err
		}
		return it, t.save(it)
	case it.Fallout() != Waiting || it.Status == InProgress:
		return nil, refuse(ErrState, "%s is %s, and only an item that waits for a person can take %q", it.label(), cmp.Or(string(it.Fallout()), string(it.Status)), a.Verb)
	case a.Verb == Resolve, a.Verb == Discard:
		return it, t.close(it, map[Verb]Fallout{Resolve: Resolved, Discard: Discarded}[a.Verb])
	case it.Unreadable != "":
		return nil, refuse(ErrState, "%s cannot be read, so it can only be resolved or discarded", it.label())
	case a.Verb == SettleDone, a.Verb == SettleNotDone:
		return t.settle(it, a)
	}
	return t.retry(it, a)
}

// close ends a fallout. For a changed row that means accepting the change without working it.
func (t *tx) close(it *Item, as Fallout) error {
	if it.NewData != nil {
		it.Data, it.NewData, it.editedFrom = it.NewData, nil, ""
	}
	if it.Status == New {
		// It was only held back by its changed data, and must not start now.
		it.Status, it.Outcome, it.Code, it.Message = Failed, framework.SystemException, "DATA_CHANGED", "the row changed after work on it began"
	}
	if it.Token, it.unverified = 0, false; it.Status != Successful {
		it.Resolution = as
	}
	return t.save(it)
}

func (t *tx) settle(it *Item, a Action) (*Item, error) {
	doubt := it.Doubt()
	if doubt == nil {
		return nil, refuse(ErrState, "%s has no step in doubt", it.label())
	}
	step := doubt.Step
	return t.again(it, func(next *Item) {
		if a.Verb == SettleDone {
			c := next.Doubt()
			c.Done, c.Ended = true, true
			for _, f := range a.Data {
				c.Output = framework.Data(table.Data(c.Output).With(f.Name, f.Value))
			}
		} else {
			next.Checkpoints = slices.DeleteFunc(next.Checkpoints, func(c framework.Checkpoint) bool { return c.Step == step })
		}
		next.Outcome, next.Code, next.Cause, next.Message = "", "", "", ""
		if len(next.Checkpoints) > 0 {
			return
		}
		if next.NewData != nil {
			next.Data, next.NewData = next.NewData, nil
		}
		if next.IsRow() && next.Row == 0 {
			next.Status = Deleted // it left the sheet, and nothing happened
		}
	})
}

func (t *tx) retry(it *Item, a Action) (*Item, error) {
	if doubt := it.Doubt(); doubt != nil {
		return nil, refuse(ErrState, "%s is in doubt: first settle whether the step %q happened", it.label(), doubt.Step)
	}
	var err error
	switch {
	case it.Code == missingKey && it.IsRow():
		err = refuse(ErrState, "%s has no key; give it one in the sheet", it.label())
	case it.Status == Successful && a.Verb != RetryFromStart:
		err = refuse(ErrState, "%s was done before its row changed; resolve it to accept that, or retry it from the start to do it again", it.label())
	case a.Verb == RetryEdited:
		err = t.checkEdit(it, a.Data)
	case a.Verb == RetryWorkflow:
		err = t.checkWorkflow(it, a.Workflow)
	case a.Verb != Retry && a.Verb != RetryFromStart:
		err = refuse(ErrInvalid, "%q is not an action", a.Verb)
	}
	if err != nil {
		return nil, err
	}
	return t.again(it, func(next *Item) {
		next.Manual, next.Workflow = true, ""
		before := next.Data.Hash()
		if next.NewData != nil {
			next.Data, next.NewData, next.editedFrom = next.NewData, nil, ""
		}
		switch a.Verb {
		case RetryFromStart:
			if len(next.Checkpoints) > 0 || it.Ended.IsZero() {
				next.Checkpoints, next.Key, next.mayRepeat = nil, uuid.NewString(), true
			}
		case RetryWorkflow:
			next.Workflow = a.Workflow
		case RetryEdited:
			if next.IsRow() {
				next.editedFrom = cmp.Or(next.editedFrom, next.Data.Hash())
			}
			next.Data = a.Data
		}
		if next.Data.Hash() != before && len(next.Checkpoints) == 0 {
			next.Key = uuid.NewString()
		}
		for i := range next.Checkpoints {
			next.Checkpoints[i].Accepted = true
		}
	})
}

// again gives an item another attempt that costs no retry: a row itself, or a queue item's copy.
func (t *tx) again(it *Item, adjust func(next *Item)) (*Item, error) {
	if !it.IsRow() {
		return t.retryCopy(it, adjust)
	}
	if err := it.reopen(); err != nil {
		return nil, err
	}
	it.unverified = false
	adjust(it)
	return it, t.save(it)
}

// mayEdit asks the rule that the item's failure meets, and with none its queue.
func (t *tx) mayEdit(it *Item) (bool, error) {
	q, err := t.queueByID(it.QueueID, "")
	if err != nil {
		return false, err
	}
	rules := q.Sheet.Rules
	if !q.IsBatch() {
		if rules, _, err = t.rules(); err != nil {
			return false, err
		}
	}
	if rule, ok := rules.Match(retry.Failure{Bot: it.Bot, Step: it.Step, Code: it.Code, Message: it.Message}); ok {
		return rule.AllowEdit, nil
	}
	return q.AllowEdit, nil
}

// MayEdit says whether RetryEdited is allowed for a failed item.
func (s *Store) MayEdit(ctx context.Context, it *Item) (bool, error) {
	return reading(ctx, s, func(t *tx) (bool, error) { return t.mayEdit(it) })
}

func (t *tx) checkEdit(it *Item, data table.Data) error {
	switch allowed, err := t.mayEdit(it); {
	case err != nil:
		return err
	case !allowed && it.IsRow():
		return refuse(ErrState, "no retry rule lets %s be edited here; correct it in its sheet and run the bot again", it.label())
	case !allowed:
		return refuse(ErrState, "the retry rule or the queue does not let the data of %s be edited", it.label())
	}
	return Draft{Data: data}.Validate()
}

func (t *tx) checkWorkflow(it *Item, name string) error {
	switch bot, err := t.bot(it.Bot); {
	case err != nil:
		return err
	case len(bot.Workflows) == 0:
		return refuse(ErrInvalid, "the bot %q declares no recovery workflow; add one to its Workflows (a plugin: to the workflows of its open reply), and start it once", it.Bot)
	case !slices.Contains(bot.Workflows, name):
		return refuse(ErrInvalid, "the bot %q has no recovery workflow %q; it has %s", it.Bot, name, strings.Join(bot.Workflows, ", "))
	}
	return nil
}

// Edit changes a queue's item. Description, comment and tags may change at any time, and the rest
// only while it is New. The data of a failed item changes through RetryEdited.
func (s *Store) Edit(ctx context.Context, who string, target Target, d Draft) (*Item, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	return writing(ctx, s, func(t *tx) (*Item, error) {
		it, err := t.lockTarget(target)
		if err != nil {
			return nil, err
		}
		old := *it
		it.apply(d)
		dataChanged := it.Data.Encode() != old.Data.Encode()
		if ms(it.NotBefore) == ms(old.NotBefore) {
			it.Postponed = old.Postponed
		}
		work := dataChanged || it.Reference != old.Reference || it.Priority != old.Priority || it.Progress != old.Progress ||
			ms(it.Deadline) != ms(old.Deadline) || ms(it.NotBefore) != ms(old.NotBefore)
		switch {
		case it.Unreadable != "":
			return nil, refuse(ErrState, "%s cannot be read, so it cannot be edited", old.label())
		case work && it.IsRow():
			return nil, refuse(ErrState, "%s is a sheet's row; change it in the sheet", old.label())
		case work && it.Status != New:
			return nil, refuse(ErrState, "%s is %s, so only its description, comment and tags can change; a failed item can be retried with edited data", old.label(), it.Status)
		case (dataChanged || it.Reference != old.Reference) && len(it.Checkpoints) > 0:
			return nil, refuse(ErrState, "a step that must not repeat has started for %s, so its data and reference cannot change now", old.label())
		}
		if it.Reference != old.Reference {
			q, err := t.queueByID(it.QueueID, s.forUpdate())
			if err == nil && q.Unique {
				err = t.checkReference(q, it, false)
			}
			if err != nil {
				return nil, err
			}
		}
		if err := t.save(it); err != nil {
			return nil, err
		}
		return it, t.audit(it.QueueID, it.ID, who, "edit", (&Item{Data: old.Data, NewData: it.Data}).changes())
	})
}
