package sourcetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

// withoutCheckpoints is true for a source that cannot run Once steps. The error then says whether
// the machine failed to refuse one.
func (r *rig) withoutCheckpoints() (bool, error) {
	var keeps bool
	err := r.direct(func(source framework.Source) error { _, keeps = source.(framework.Checkpointer); return nil })
	if keeps || err != nil {
		return err != nil, err
	}
	pay := succeed
	pay.Once = true
	if h, _ := r.run(1, 0, pay); h.reason != states.Refused || len(h.retries) > 0 {
		return true, errors.New("a Once step was not refused, though the source keeps no checkpoints")
	}
	return true, nil
}

// checkpoints shows that they reach a retry in another job whole.
func checkpoints(r *rig) error {
	if without, err := r.withoutCheckpoints(); without {
		return err
	}
	output, err := framework.NewData(map[string]any{"Receipt": "R-007", "Total": json.Number("12.5")})
	if err != nil {
		return err
	}
	var want []byte
	err = r.direct(func(source framework.Source) error {
		item, err := r.take(source)
		if err != nil {
			return err
		}
		item.Checkpoints = []framework.Checkpoint{
			{Step: "pay", Done: true, Ended: true, Data: item.Data, Output: output,
				FollowUps: []framework.FollowUp{{Queue: "letters", Reference: "L-1", Data: output}}},
			{Step: "send", Ended: true, Verifiable: true, Data: item.Data},
		}
		if want, err = json.Marshal(item.Checkpoints); err != nil {
			return err
		}
		for range 2 { // as after a lost reply
			if err := source.(framework.Checkpointer).SaveCheckpoints(r.ctx, item); err != nil {
				return fmt.Errorf("SaveCheckpoints failed: %w", err)
			}
		}
		result := failure(source)
		if err := r.report(source, item, &result); err != nil {
			return err
		}
		if err := source.(framework.Checkpointer).SaveCheckpoints(r.ctx, item); !errors.Is(err, framework.ErrLost) {
			return errors.Join(errors.New("SaveCheckpoints must give framework.ErrLost for an item that the robot has given back"), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	items, err := r.drain()
	if err != nil {
		return err
	}
	if len(items) != 1 {
		return fmt.Errorf("the retry was handed out %d times; want once", len(items))
	}
	got, err := json.Marshal(items[0].Checkpoints)
	if err == nil && string(got) != string(want) {
		err = fmt.Errorf("the retry has the checkpoints\n%s\nwant\n%s", got, want)
	}
	return err
}

// onceSteps fails row 1 after its payment, row 2 in a payment that went through, row 3 in one that
// did not, and row 4 in one that says so.
func onceSteps(r *rig) error {
	if without, err := r.withoutCheckpoints(); without {
		return err
	}
	paid := map[string]int{}
	pay := step("pay", func(row string, tx *framework.Transaction) error {
		switch first := tx.Retry == 0; {
		case first && row == key(3):
			return errDown
		case first && row == key(4):
			return framework.NotDone(errDown)
		}
		paid[row]++
		if row == key(2) {
			return errDown
		}
		tx.SetOutput("Receipt", "R-"+row)
		return nil
	})
	pay.Once = true
	pay.Verify = func(_ context.Context, tx *framework.Transaction) (bool, error) {
		row := tx.Data.Text("Key")
		tx.SetOutput("Receipt", "R-"+row)
		return paid[row] > 0, nil
	}
	h, err := r.run(1, 0, pay, step("file", func(row string, tx *framework.Transaction) error {
		if row == key(1) && tx.Retry == 0 {
			return errDown
		}
		return nil
	}))
	if err != nil {
		return err
	}
	if want := map[string]int{key(1): 1, key(2): 1, key(3): 1, key(4): 1}; !maps.Equal(paid, want) {
		return fmt.Errorf("the payments were %v; want each once", paid)
	}
	for i, row := range r.rows {
		if err := h.expect(i+1, framework.Successful, 0, 1); err != nil {
			return err
		}
		if receipt := h.outputs[row.Key].Text("Receipt"); receipt != "R-"+row.Key {
			return fmt.Errorf("%s ended with the output Receipt %q; want that of its Once step", row.Key, receipt)
		}
	}
	return r.nothingLeft()
}

// doubt shows that nothing automatic runs a step again that may have happened.
func doubt(r *rig) error {
	if without, err := r.withoutCheckpoints(); without {
		return err
	}
	pay := step("pay", func(string, *framework.Transaction) error { return errDown })
	pay.Once = true
	h, err := r.run(1, 0, pay)
	if err != nil {
		return err
	}
	return errors.Join(h.expect(1, framework.InDoubt, 0), r.nothingLeft())
}
