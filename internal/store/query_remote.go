package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// requestLife is how long the repeat of a request to add items is recognised.
const requestLife = 24 * time.Hour

// Delivery is a request to add items that came over the network.
type Delivery struct {
	Who     string
	QueueID int64
	Drafts  []Draft
	Mode    AddMode
	// Request, unless empty, is the same in a repeat of this request and in no other.
	Request string
	// StartAs, unless empty, is the robot that holds the items from the start. It sends no heartbeats.
	StartAs string
}

// receipt is an Added in its stored form.
type receipt struct {
	IDs     []int64             `json:"ids"`
	Refused map[int]refusedItem `json:"refused,omitempty"`
}

type refusedItem struct {
	Message   string `json:"message"`
	Duplicate bool   `json:"duplicate,omitempty"`
}

// Deliver is Add for a caller whose reply may be lost: a repeat gets the first answer again.
func (s *Store) Deliver(ctx context.Context, d Delivery) (added Added, err error) {
	err = s.Write(ctx, func(t *Tx) error {
		q, err := t.queueByID(d.QueueID, t.ForUpdate())
		if err != nil {
			return err
		}
		if added, err = t.recall(d.Request); err != nil || added.IDs != nil {
			return err
		}
		var items []*Item
		if added, items, err = t.vet(q, d.Drafts, d.Mode); err != nil {
			return err
		}
		if err := t.insertAll(items); err != nil {
			return err
		}
		for i, it := range items {
			if it == nil {
				continue
			}
			added.IDs[i] = it.ID
			if added.Count++; d.StartAs == "" {
				continue
			}
			err := t.Do(`UPDATE items SET status = 'InProgress', turn = 0, postponed = FALSE, bot = ?, token = ?, started = ? WHERE id = ?`, d.StartAs, NewToken(), sqldb.Millis(t.Now), it.ID)
			if err != nil {
				return err
			}
		}
		switch {
		case added.Count == 0:
			return nil
		case len(items) == 1:
			err = t.Audit(q.ID, added.IDs[0], d.Who, "add", "")
		default:
			err = t.Audit(q.ID, 0, d.Who, "add", fmt.Sprintf("%d items", added.Count))
		}
		if err != nil || d.Request == "" {
			return err
		}
		return t.remember(d.Request, added)
	})
	return added, err
}

func (t *Tx) recall(request string) (Added, error) {
	if request == "" {
		return Added{}, nil
	}
	var r receipt
	err := t.Each(`SELECT reply FROM requests WHERE hash = ? AND expires >= ?`, []any{digest(request), sqldb.Millis(t.Now)}, func(row sqldb.Row) error {
		text, err := sqldb.ScanOne[string](row)
		return cmp.Or(err, sqldb.FromJSON(&r).Scan(text))
	})
	added := Added{IDs: r.IDs, Refused: map[int]error{}}
	for _, id := range r.IDs {
		added.Count += int(min(id, 1))
	}
	for i, why := range r.Refused {
		added.Refused[i] = &refusal.Error{Kind: map[bool]error{true: ErrDuplicate, false: ErrInvalid}[why.Duplicate], Message: why.Message}
	}
	return added, err
}

func (t *Tx) remember(request string, added Added) error {
	r := receipt{IDs: added.IDs, Refused: map[int]refusedItem{}}
	for i, err := range added.Refused {
		r.Refused[i] = refusedItem{err.Error(), errors.Is(err, ErrDuplicate)}
	}
	if err := t.Do(`DELETE FROM requests WHERE hash IN (SELECT hash FROM requests WHERE expires < ?`+t.SkipLocked()+`)`, sqldb.Millis(t.Now)); err != nil {
		return err
	}
	return t.Do(`INSERT INTO requests (hash, reply, expires) VALUES (?, ?, ?)`, digest(request), sqldb.ToJSON(r), sqldb.Millis(t.Now.Add(requestLife)))
}

// StartRemoteJob is StartJob for a user, under a GUID that the robot chose. A repeat starts no other.
func (s *Store) StartRemoteJob(ctx context.Context, userID int64, j Job) error {
	return s.Write(ctx, func(t *Tx) error {
		if _, err := t.queueByID(j.QueueID, t.ForUpdate()); err != nil {
			return err
		}
		owners, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT user_id FROM remote_jobs WHERE guid = ?`, j.GUID)
		switch {
		case err != nil, len(owners) > 0 && owners[0] == userID:
			return err
		case len(owners) > 0:
			return refusal.New(refusal.ErrExists, "there is already a job %s", j.GUID)
		}
		if err := t.insertJob(&j); err != nil {
			return err
		}
		return t.Do(`INSERT INTO remote_jobs (job_id, guid, user_id) VALUES (?, ?, ?)`, j.ID, j.GUID, userID)
	})
}

// RemoteJob is what must be known before a remote robot is believed.
type RemoteJob struct {
	// Job has only ID, QueueID, Bot, State, Reason and StopRequested.
	Job
	// Folder is the queue's. HasItem is true when the item asked about is in that queue.
	Folder  string
	HasItem bool
}

// RemoteJob finds a job that a user started.
func (s *Store) RemoteJob(ctx context.Context, userID int64, guid string, itemID int64) (*RemoteJob, error) {
	return LookingUp(ctx, s, func(t *Tx) (*RemoteJob, error) {
		j := &RemoteJob{}
		err := t.One(`SELECT j.id, j.queue_id, j.bot, j.state, j.reason, j.stop, q.folder, EXISTS (SELECT 1 FROM items WHERE id = ? AND queue_id = q.id)
			FROM remote_jobs r JOIN jobs j ON j.id = r.job_id JOIN queues q ON q.id = j.queue_id WHERE r.guid = ? AND r.user_id = ?`,
			[]any{itemID, sqldb.Clean(guid), userID}, &j.ID, &j.QueueID, &j.Bot, &j.State, &j.Reason, &j.StopRequested, &j.Folder, &j.HasItem)
		return j, sqldb.NotFound(err, "there is no such job, or its queue was deleted")
	})
}

// ExchangeRemote is Exchange under a robot's own token. The usual call, a success and a claim that
// were not made before, takes the short way that a local robot's does.
func (d *Desk) ExchangeRemote(ctx context.Context, item *framework.Item, result *framework.Result, token int64) (*framework.Item, error) {
	if item == nil && token > 0 {
		return d.takeRemote(ctx, token)
	}
	if item == nil || item.Handle == nil || token <= 0 || !plainSuccess(item, result) || d.doChores(ctx, false) != nil {
		return d.Exchange(ctx, item, result, token)
	}
	var claimed []*Item
	err := d.store.Write(ctx, func(t *Tx) error {
		claimed = nil
		held, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT id FROM items WHERE queue_id = ? AND status = 'InProgress' AND token = ?`, d.queue.ID, token)
		var changed int64
		if err == nil && len(held) == 0 {
			err = t.Run(d.succeed(item, result, t.Now, &changed))
		}
		if err != nil || changed == 0 {
			return err
		}
		return t.Run(d.claim(1, token, t.Now, &claimed)...)
	})
	if err != nil || len(claimed) == 0 {
		return d.Exchange(ctx, item, result, token)
	}
	return d.inspect(ctx, claimed[0])
}

// takeRemote claims one item for a token, even when a repeat arrives while the first call is still
// being served. Calls that bring a result take turns at its item, and these have only the token.
func (d *Desk) takeRemote(ctx context.Context, token int64) (*framework.Item, error) {
	if err := d.doChores(ctx, true); err != nil {
		return nil, err
	}
	claimed, err := Writing(ctx, d.store, func(t *Tx) ([]*Item, error) {
		if d.store.Postgres {
			if err := t.Do(`SELECT pg_advisory_xact_lock(?)`, token); err != nil {
				return nil, err
			}
		}
		return d.claimOnce(t, 1, token)
	})
	if err != nil || len(claimed) == 0 {
		return nil, err
	}
	return d.inspect(ctx, claimed[0])
}

// ExcuseRemoteJobs starts the silence of running remote jobs anew. While no server ran, they could
// send no heartbeats.
func (s *Store) ExcuseRemoteJobs(ctx context.Context) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.Do(`UPDATE jobs SET heartbeat = ? WHERE state = 'Running' AND id IN (SELECT job_id FROM remote_jobs)`, sqldb.Millis(t.Now))
	})
}

// Pressure counts a queue's items that wait for a person, and its running jobs.
func (s *Store) Pressure(ctx context.Context, queueID int64) (waiting, running int, err error) {
	err = s.Read(ctx, func(t *Tx) error {
		return t.One(`SELECT (SELECT COUNT(*) FROM items WHERE fallout <> '' AND fallout = 'waiting' AND queue_id + 0 = ?),
			(SELECT COUNT(*) FROM jobs WHERE state = 'Running' AND queue_id = ?)`, []any{queueID, queueID}, &waiting, &running)
	})
	return waiting, running, err
}
