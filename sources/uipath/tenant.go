package uipath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/remote"
	"github.com/reframe/reframe/internal/value"
)

// tenantSource is the source for a server that has only Orchestrator's protocol.
type tenantSource struct {
	*queue
	options Options
	idle    orchestrator.Idle
	// served is true once an item was handed out, and checkedEmpty once an empty answer was checked.
	served, checkedEmpty atomic.Bool
	// onceSteps is what is in doubt for an item whose history cannot be read.
	onceSteps  atomic.Pointer[[]framework.Checkpoint]
	inProgress sync.Map // of item IDs
}

func (*tenantSource) RetryOwner() framework.RetryOwner { return framework.Queue }

// SourceName names the source in the machine's messages.
func (t *tenantSource) SourceName() string {
	return fmt.Sprintf("%s (the queue %q of a UiPath Orchestrator)", t.URL, t.definition.Name)
}

// Admit notes the bot's Once steps.
func (t *tenantSource) Admit(_ context.Context, bot framework.Bot) error {
	var steps []framework.Checkpoint
	for _, s := range bot.Steps {
		if s.Once {
			steps = append(steps, framework.Checkpoint{Step: s.Name, Verifiable: s.Verify != nil})
		}
	}
	t.onceSteps.Store(&steps)
	return nil
}

func (t *tenantSource) Next(ctx context.Context) (*framework.Item, error) {
	it, err := t.startTransaction(ctx)
	if it == nil && err == nil {
		later := t.idle.AskAgain()
		if !t.served.Load() && (later == nil || !t.checkedEmpty.Swap(true)) {
			it, err = t.checkEmpty(ctx)
		}
		if it == nil {
			return nil, cmp.Or(err, later)
		}
	}
	if err != nil {
		return nil, err
	}
	t.served.Store(true)
	t.idle.Reset()
	return t.newItem(ctx, it), nil
}

// startTransaction asks for an item. When no answer comes it asks again only if nothing seems to have been taken.
func (t *tenantSource) startTransaction(ctx context.Context) (*orchestrator.Item, error) {
	var request orchestrator.StartRequest
	data := &request.TransactionData
	data.Name, data.RobotIdentifier = t.definition.Name, t.RobotKey()
	if t.options.Reference != "" {
		data.Reference, data.ReferenceFilterOption = t.options.Reference, "Equals"
	} else if t.options.Prefix != "" {
		data.Reference, data.ReferenceFilterOption = t.options.Prefix, "StartsWith"
	}
	for since, backoff := t.justBefore(), t.Backoff(); ; {
		var it orchestrator.Item
		err := t.Do(ctx, orchestrator.Call{Path: queueCalls + "StartTransaction", Body: request, Into: &it, Once: true})
		if !orchestrator.IsUnanswered(err) {
			if err != nil || it.ID == 0 {
				return nil, err
			}
			t.inProgress.Store(it.ID, true)
			return &it, nil
		}
		if err := backoff.Wait(ctx, err); err != nil {
			return nil, err
		}
		started, listErr := t.listItems(ctx, fmt.Sprintf("Status eq 'InProgress' and StartProcessing ge %s", since),
			10*orchestrator.MaxPage)
		var unexplained []string
		for _, it := range started {
			if _, ours := t.inProgress.Load(it.ID); !ours {
				unexplained = append(unexplained, fmt.Sprintf("%d (%s)", it.ID, it.Reference))
			}
		}
		// Nothing shows whose such an item is, so working it could do another robot's item twice.
		if listErr != nil || len(unexplained) > 0 {
			return nil, fmt.Errorf("the request for an item got no answer, and may have left one InProgress until Orchestrator abandons it; started since: %.300s: %w",
				cmp.Or(strings.Join(unexplained, ", "), "unknown"), err)
		}
	}
}

// checkEmpty tells an empty queue from one that will not serve this login, which answers the same.
func (t *tenantSource) checkEmpty(ctx context.Context) (*orchestrator.Item, error) {
	filter := fmt.Sprintf("Status eq 'New' and (DeferDate eq null or DeferDate lt %s)", t.justBefore())
	if t.options.Reference != "" {
		filter += " and Reference eq " + orchestrator.Literal(t.options.Reference)
	} else if t.options.Prefix != "" {
		filter += " and startswith(Reference," + orchestrator.Literal(t.options.Prefix) + ")"
	}
	due, err := t.listItems(ctx, filter, 1)
	if err != nil {
		t.Log.Warn("The queue gave no item, and could not be listed to confirm that it is empty.", zap.Error(err))
	}
	if len(due) == 0 {
		return nil, nil
	}
	if it, err := t.startTransaction(ctx); it != nil || err != nil {
		return it, err
	}
	if it, err := t.readItem(ctx, due[0].ID); err != nil || it.Status != "New" || it.DeferDate.After(t.Now().Add(-time.Second)) {
		return nil, err
	}
	advice := "run the bot as an Orchestrator job, which sets UIPATH_ROBOT_KEY"
	if t.RobotKey() != "" {
		advice = "check that the robot of UIPATH_ROBOT_KEY is in the queue's folder, and that the token is that robot's"
	}
	return nil, fmt.Errorf("queue %q has items that are due, such as item %d, but %s handed out none. Orchestrator gives items only to a robot, not to a user or an external application: %s",
		t.definition.Name, due[0].ID, t.URL, advice)
}

// settleField is the value that a person adds to an item's data to settle its doubt: "7 done" or
// "7 not done". Since it names the item that ended in doubt, it cannot settle a later one.
const settleField = "ReframeSettle"

func contentOf(it *orchestrator.Item) (data value.Data, settled string) {
	for _, f := range it.SpecificContent {
		if value.Fold(f.Name) == value.Fold(settleField) {
			settled = strings.ToLower(strings.Join(strings.Fields(f.Value.Text), " "))
		} else {
			data = append(data, f)
		}
	}
	return data, settled
}

func (t *tenantSource) newItem(ctx context.Context, it *orchestrator.Item) *framework.Item {
	data, settled := contentOf(it)
	a := &attempt{tenant: t, id: it.ID, started: it.StartProcessing.Time, retry: it.RetryNumber, data: data}
	a.text, _, _ = orchestrator.ParseProgress(string(it.Progress), data)
	envelope, err := t.latestEnvelope(ctx, it, data)
	if err != nil {
		envelope = &orchestrator.Envelope{Checkpoints: []framework.Checkpoint{{Step: "unknown"}}}
		if steps := t.onceSteps.Load(); steps != nil {
			envelope.Checkpoints = slices.Clone(*steps)
		}
		if len(envelope.Checkpoints) == 0 {
			envelope = nil
		} else {
			t.Log.Warn(fmt.Sprintf("The history of item %d cannot be read, so its Once steps are in doubt.", it.ID), zap.Error(err))
		}
	}
	if envelope != nil {
		a.needsEnvelope, a.checkpoints, a.cut = true, settle(envelope, settled), envelope.Cut
		for _, step := range a.cut {
			t.Log.Warn(fmt.Sprintf("Item %d lacks the longest outputs of step %q, which did not fit in its Progress.", it.ID, step))
		}
	}
	return &framework.Item{
		Reference: cmp.Or(string(it.Reference), strconv.FormatInt(it.ID, 10)), Key: it.Key, Data: framework.Data(data),
		Retry: it.RetryNumber, Spent: it.RetryNumber, Checkpoints: slices.Clone(a.checkpoints), Handle: a, SetProgress: a.setProgress,
		Priority: it.Priority, Deadline: it.DueDate.Time, Files: remote.NoFiles{Source: t.SourceName()},
	}
}

// latestEnvelope finds the newest envelope of an item's retry chain, or nil if none has one.
func (t *tenantSource) latestEnvelope(ctx context.Context, it *orchestrator.Item, data value.Data) (*orchestrator.Envelope, error) {
	for {
		_, envelope, err := orchestrator.ParseProgress(string(it.Progress), data)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", it.ID, err)
		}
		ancestor := int64(0)
		for _, id := range []*int64{it.AncestorID, it.ManualAncestorID} {
			if id != nil {
				ancestor = max(ancestor, *id)
			}
		}
		switch {
		case envelope != nil, ancestor == 0 && it.RetryNumber == 0:
			return envelope, nil
		case ancestor == 0, ancestor >= it.ID:
			return nil, errors.New("a retry does not name an earlier item")
		}
		if it, err = t.readItem(ctx, ancestor); err != nil {
			return nil, fmt.Errorf("item %d: %w", ancestor, err)
		}
	}
}

// settle applies what a person wrote in settleField to the envelope's doubt, or to its change of data.
func settle(e *orchestrator.Envelope, word string) []framework.Checkpoint {
	word, meant := strings.CutPrefix(word, strconv.FormatInt(e.Item, 10)+" ")
	if !meant || word != "done" && word != "not done" {
		return e.Checkpoints
	}
	for i := range e.Checkpoints {
		e.Checkpoints[i].Accepted = true
	}
	return item.Settle(e.Checkpoints, word == "done")
}
