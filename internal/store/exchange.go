package store

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/sqldb"
)

// AnyToken lets Exchange choose the claim's token.
const AnyToken = -1

// NewToken returns a token for a claim.
func NewToken() int64 { return 1 + rand.Int64N(math.MaxInt64-1) }

// An exchange is one worker's result, request for an item, or both.
type exchange struct {
	item   *framework.Item
	result *framework.Result
	token  int64

	next *Item
	err  error
	// woken receives the group that the exchange must lead, or nil when it is done.
	woken chan []*exchange
}

// group holds the exchanges that wait for a commit in flight, and will share the next one.
type group struct {
	busy    int // commits in flight
	waiting []*exchange
}

// Exchange stores the result of item, unless that is nil, and in the same commit claims the next
// item under token, unless that is 0. Repeating it with the same token returns the same item and
// counts no result twice. A refused result gives framework.ErrLost, along with any next item.
func (d *Desk) Exchange(ctx context.Context, item *framework.Item, result *framework.Result, token int64) (*framework.Item, error) {
	e := &exchange{item: item, result: result, token: token}
	if item != nil {
		if claim, ok := item.Handle.(Claim); !ok || claim.Token == 0 {
			return nil, framework.ErrLost
		}
	}
	// A claim that is cut off in flight would strand its item.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	if token != 0 {
		// A fault here must not keep a result from being stored; the write below will meet it too.
		if err := d.doChores(ctx, item == nil); err != nil && item == nil {
			return nil, err
		}
	}
	if token <= 0 && (item == nil || plainSuccess(item, result)) {
		d.join(ctx, e)
	} else {
		d.commitCarefully(ctx, []*exchange{e}, cmp.Or(max(token, 0), NewToken()))
	}
	if e.next == nil {
		return nil, e.err
	}
	d.mu.Lock()
	d.idle = time.Time{}
	d.mu.Unlock()
	next, err := d.inspect(ctx, e.next)
	return next, cmp.Or(err, e.err)
}

// plainSuccess is a result that can be stored without reading the item.
func plainSuccess(item *framework.Item, r *framework.Result) bool {
	return r.Status == framework.Successful && len(r.FollowUps) == 0 && item.Unverified == nil
}

// join commits e together with those of other workers that arrive while every lane is busy.
func (d *Desk) join(ctx context.Context, e *exchange) {
	lanes := 1
	if d.store.Postgres {
		lanes = 2 // so that the database works on one group while we work on the other
	}
	members := []*exchange{e}
	d.mu.Lock()
	if d.group.busy < lanes {
		d.group.busy++
		d.mu.Unlock()
	} else {
		e.woken = make(chan []*exchange, 1)
		d.group.waiting = append(d.group.waiting, e)
		d.mu.Unlock()
		if members = <-e.woken; members == nil {
			return
		}
	}

	d.commit(ctx, members)

	for _, m := range members[1:] {
		m.woken <- nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if next := d.group.waiting; len(next) > 0 {
		d.group.waiting = nil
		next[0].woken <- next
	} else {
		d.group.busy--
	}
}

// commit is the quick way: blind writes in one round trip. Whatever is unusual goes the careful way.
func (d *Desk) commit(ctx context.Context, members []*exchange) {
	token, now := NewToken(), d.store.Now()
	var reports []*exchange
	wanted := 0
	for _, e := range members {
		if e.token != 0 {
			wanted++
		}
		if e.item != nil {
			reports = append(reports, e)
		}
	}
	stored := make([]int64, len(reports))
	statements := d.succeedAll(reports, now, stored)
	var claimed []*Item
	if wanted > 0 {
		statements = append(statements, d.claim(wanted, token, now, &claimed)...)
	}
	if err := d.store.Send(ctx, statements...); err != nil {
		d.commitCarefully(ctx, members, token)
		return
	}
	deal(members, claimed)
	for i, e := range reports {
		if stored[i] == 0 {
			again := &exchange{item: e.item, result: e.result}
			d.commitCarefully(ctx, []*exchange{again}, 0)
			e.err = again.err
		}
	}
}

// commitCarefully reads before it writes, so it can follow a commit whose fate is unknown.
func (d *Desk) commitCarefully(ctx context.Context, members []*exchange, token int64) {
	results, refusals := make([]framework.Result, len(members)), make([]error, len(members))
	var claimed []*Item
	err := d.store.Write(ctx, func(t *Tx) (err error) {
		wanted := 0
		for i, e := range members {
			if e.token != 0 {
				wanted++
			}
			if e.item == nil {
				continue
			}
			results[i], refusals[i] = *e.result, nil
			if err := d.finish(t, e.item, &results[i]); errors.Is(err, framework.ErrLost) {
				refusals[i] = err
			} else if err != nil {
				return err
			}
		}
		if wanted == 0 {
			return nil
		}
		claimed, err = d.claimOnce(t, wanted, token)
		return err
	})
	for i, e := range members {
		if e.err = cmp.Or(err, refusals[i]); e.err == nil && e.item != nil {
			*e.result = results[i]
		}
	}
	if err == nil {
		deal(members, claimed)
	}
}

// claimOnce returns the items that token already holds, or else claims up to n under it.
func (d *Desk) claimOnce(t *Tx, n int, token int64) ([]*Item, error) {
	claimed, err := sqldb.All(t, scanItem, selectItems+`WHERE queue_id = ? AND status = 'InProgress' AND token = ? AND job_id = ?`, d.queue.ID, token, d.job.ID)
	if err == nil && len(claimed) == 0 {
		err = t.Run(d.claim(n, token, t.Now, &claimed)...)
	}
	return claimed, err
}

// deal gives out claimed items, the most urgent to whoever asked first.
func deal(members []*exchange, claimed []*Item) {
	slices.SortFunc(claimed, func(a, b *Item) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.ID, b.ID)) })
	for _, e := range members {
		if e.token != 0 && len(claimed) > 0 {
			e.next, claimed = claimed[0], claimed[1:]
		}
	}
}

// inspect reads the rest of a claimed item that has a history. One that cannot be read is failed,
// so that it blocks no others, and nil is returned in its place if no other is due.
func (d *Desk) inspect(ctx context.Context, it *Item) (*framework.Item, error) {
	if it.Unreadable == "" && len(it.Checkpoints) == 0 && it.OnceJob == 0 {
		return d.hand(it), nil
	}
	whole, err := Reading(ctx, d.store, func(t *Tx) (*Item, error) {
		whole, err := sqldb.First(t, scanItem, selectItems+`WHERE id = ?`, it.ID)
		if err != nil {
			return nil, err
		}
		// A robot that went silent may have been found dead since.
		if doubt := whole.Doubt(); doubt != nil && !doubt.Ended {
			j, err := t.job(whole.OnceJob)
			doubt.Ended = err == nil && d.store.probe(j) == dead
		}
		return whole, nil
	})
	if err != nil {
		return nil, err
	}
	if whole.Token = it.Token; whole.Unreadable == "" {
		return d.hand(whole), nil
	}
	failure := &framework.Result{Status: framework.SystemException, Code: CodeUnreadable, Message: whole.Unreadable, Final: true}
	next, err := d.Exchange(ctx, d.hand(whole), failure, it.Token)
	if errors.Is(err, framework.ErrLost) {
		err = nil
	}
	return next, err
}

// nextDue is when the first sleeping item that meets a condition wakes, or zero.
func (t *Tx) nextDue(queueID int64, condition string) (time.Time, error) {
	turns, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT turn FROM items WHERE queue_id = ? AND status = 'New' AND turn >= ? AND turn < ? AND `+
		condition+` ORDER BY turn LIMIT 1`, queueID, asleep, parked)
	if len(turns) == 0 {
		return time.Time{}, err
	}
	return time.UnixMilli(turns[0] - asleep), err
}
