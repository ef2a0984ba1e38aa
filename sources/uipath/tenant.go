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
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/table"
)

// tenant is the source for a server that has only Orchestrator's protocol.
type tenant struct {
	*queue
	options Options
	idle    orchestrator.Idle
	// served is true once an item was handed out, and looked once an empty answer was checked.
	served, looked atomic.Bool
	// onceSteps is what is in doubt for an item whose history cannot be read.
	onceSteps atomic.Pointer[[]framework.Checkpoint]
	holding   sync.Map // of item IDs
}

func (*tenant) RetryOwner() framework.RetryOwner { return framework.Queue }

// Admit notes the bot's Once steps.
func (t *tenant) Admit(_ context.Context, bot framework.Bot) error {
	var steps []framework.Checkpoint
	for _, s := range bot.Steps {
		if s.Once {
			steps = append(steps, framework.Checkpoint{Step: s.Name, Verifiable: s.Verify != nil})
		}
	}
	t.onceSteps.Store(&steps)
	return nil
}

func (t *tenant) Next(ctx context.Context) (*framework.Item, error) {
	it, err := t.start(ctx)
	if it == nil && err == nil {
		later := t.idle.AskAgain()
		if !t.served.Load() && (later == nil || !t.looked.Swap(true)) {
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
	return t.hand(ctx, it), nil
}

// start asks for an item. When no answer comes it asks again only if nothing seems to have been taken.
func (t *tenant) start(ctx context.Context) (*orchestrator.Item, error) {
	var request orchestrator.StartRequest
	data := &request.TransactionData
	data.Name, data.RobotIdentifier = t.definition.Name, t.RobotKey()
	if data.Reference = t.options.Reference; data.Reference != "" {
		data.ReferenceFilterOption = "Equals"
	} else if data.Reference = t.options.Prefix; data.Reference != "" {
		data.ReferenceFilterOption = "StartsWith"
	}
	for since, p := t.justBefore(), t.Backoff(); ; {
		var it orchestrator.Item
		err := t.Do(ctx, orchestrator.Call{Path: queueCalls + "StartTransaction", Body: request, Into: &it, Once: true})
		if !orchestrator.IsUnanswered(err) {
			if err != nil || it.ID == 0 {
				return nil, err
			}
			t.holding.Store(it.ID, true)
			return &it, nil
		}
		if err := p.Wait(ctx, err); err != nil {
			return nil, err
		}
		started, listErr := t.items(ctx, fmt.Sprintf("Status eq 'InProgress' and StartProcessing ge %s", since), 10*orchestrator.MaxPage)
		var strays []string
		for _, it := range started {
			if _, held := t.holding.Load(it.ID); !held {
				strays = append(strays, fmt.Sprintf("%d (%s)", it.ID, it.Reference))
			}
		}
		// Nothing shows whose such an item is, so working it could do another robot's item twice.
		if listErr != nil || len(strays) > 0 {
			return nil, fmt.Errorf("the request for an item got no answer, and may have left one InProgress until Orchestrator abandons it; started since: %.300s: %w",
				cmp.Or(strings.Join(strays, ", "), "unknown"), err)
		}
	}
}

// checkEmpty tells an empty queue from one that will not serve this login, which answers the same.
func (t *tenant) checkEmpty(ctx context.Context) (*orchestrator.Item, error) {
	filter := fmt.Sprintf("Status eq 'New' and (DeferDate eq null or DeferDate lt %s)", t.justBefore())
	if t.options.Reference != "" {
		filter += " and Reference eq " + orchestrator.Literal(t.options.Reference)
	} else if t.options.Prefix != "" {
		filter += " and startswith(Reference," + orchestrator.Literal(t.options.Prefix) + ")"
	}
	due, err := t.items(ctx, filter, 1)
	if err != nil {
		t.Log.Warn("The queue gave no item, and could not be listed to confirm that it is empty.", zap.Error(err))
	}
	if len(due) == 0 {
		return nil, nil
	}
	if it, err := t.start(ctx); it != nil || err != nil {
		return it, err
	}
	if it, err := t.item(ctx, due[0].ID); err != nil || it.Status != "New" || it.DeferDate.After(t.Now().Add(-time.Second)) {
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

func contentOf(it *orchestrator.Item) (data table.Data, settled string) {
	for _, f := range it.SpecificContent {
		if table.Fold(f.Name) == table.Fold(settleField) {
			settled = strings.ToLower(strings.Join(strings.Fields(f.Value.Text), " "))
		} else {
			data = append(data, f)
		}
	}
	return data, settled
}

func (t *tenant) hand(ctx context.Context, it *orchestrator.Item) *framework.Item {
	data, settled := contentOf(it)
	h := &held{tenant: t, id: it.ID, started: it.StartProcessing.Time, retry: it.RetryNumber, data: data}
	h.text, _, _ = orchestrator.Open(string(it.Progress), data)
	envelope, err := t.history(ctx, it, data)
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
		h.sealed, h.checkpoints = true, settle(envelope, settled)
	}
	return &framework.Item{
		Reference: cmp.Or(string(it.Reference), strconv.FormatInt(it.ID, 10)), Key: it.Key, Data: framework.Data(data),
		Retry: it.RetryNumber, Spent: it.RetryNumber, Checkpoints: slices.Clone(h.checkpoints), Handle: h, SetProgress: h.setProgress,
	}
}

// history finds the newest envelope of an item's retry chain, or nil if none has one.
func (t *tenant) history(ctx context.Context, it *orchestrator.Item, data table.Data) (*orchestrator.Envelope, error) {
	for {
		_, envelope, err := orchestrator.Open(string(it.Progress), data)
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
		if it, err = t.item(ctx, ancestor); err != nil {
			return nil, fmt.Errorf("item %d: %w", ancestor, err)
		}
	}
}

// settle applies a person's word to the envelope's doubt, or to its change of data.
func settle(e *orchestrator.Envelope, word string) []framework.Checkpoint {
	word, meant := strings.CutPrefix(word, strconv.FormatInt(e.Item, 10)+" ")
	if !meant || word != "done" && word != "not done" {
		return e.Checkpoints
	}
	for i := range e.Checkpoints {
		e.Checkpoints[i].Accepted = true
	}
	doubt := retry.Doubt(e.Checkpoints)
	switch {
	case doubt == nil:
	case word == "done":
		doubt.Done, doubt.Ended = true, true
	default:
		step := doubt.Step
		return slices.DeleteFunc(e.Checkpoints, func(c framework.Checkpoint) bool { return c.Step == step })
	}
	return e.Checkpoints
}
