package store

import (
	"context"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// StartRemoteJob is StartJob for a user, under a GUID that the robot chose. A repeat starts no other.
func (s *Store) StartRemoteJob(ctx context.Context, userID int64, j Job) error {
	return s.Write(ctx, func(t *Tx) error {
		if _, err := t.QueueByID(j.QueueID, t.IfPostgres(" FOR KEY SHARE")); err != nil {
			return err
		}
		// Repeats take turns by their GUID, since a large addition holds the queue for long.
		if t.Postgres {
			if err := t.Do(`SELECT pg_advisory_xact_lock(hashtextextended(?, 0))`, j.GUID); err != nil {
				return err
			}
		}
		owners, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT user_id FROM remote_jobs WHERE guid = ?`, j.GUID)
		switch {
		case err != nil, len(owners) > 0 && owners[0] == userID:
			return err
		case len(owners) > 0:
			return refusal.New(refusal.ErrExists, "there is already a job %s", j.GUID)
		}
		if err := t.InsertJob(&j); err != nil {
			return err
		}
		return t.Do(`INSERT INTO remote_jobs (job_id, guid, user_id) VALUES (?, ?, ?)`, j.ID, j.GUID, userID)
	})
}

// RemoteJob is what must be known before a remote robot is believed.
type RemoteJob struct {
	// Job has only ID, QueueID, Bot, State, Reason, StopRequested, HasOnce, OncePer and BotVersion.
	Job
	// Folder is the queue's. HasItem is true when the item asked about is in that queue.
	Folder  string
	HasItem bool
}

// RemoteJob finds a job that a user started.
func (s *Store) RemoteJob(ctx context.Context, userID int64, guid string, itemID int64) (*RemoteJob, error) {
	return LookingUp(ctx, s, func(t *Tx) (*RemoteJob, error) {
		j := &RemoteJob{}
		err := t.One(`SELECT j.id, j.queue_id, j.bot, j.state, j.reason, j.stop, j.has_once, j.once_per, j.bot_version, q.folder,
			 EXISTS (SELECT 1 FROM items WHERE id = ? AND queue_id = q.id)
			FROM remote_jobs r JOIN jobs j ON j.id = r.job_id JOIN queues q ON q.id = j.queue_id WHERE r.guid = ? AND r.user_id = ?`,
			[]any{itemID, sqldb.Clean(guid), userID},
			&j.ID, &j.QueueID, &j.Bot, &j.State, &j.Reason, &j.StopRequested, &j.HasOnce, &j.OncePer, &j.BotVersion,
			&j.Folder, &j.HasItem)
		return j, sqldb.NotFound(err, "there is no such job, or its queue was deleted")
	})
}

// RenewRemoteHeartbeats records a heartbeat for every running remote job. A server calls it as it
// starts, since they could send none while it was away.
func (s *Store) RenewRemoteHeartbeats(ctx context.Context) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.Do(`UPDATE jobs SET heartbeat = ? WHERE state = 'Running' AND id IN (SELECT job_id FROM remote_jobs)`,
			sqldb.Millis(t.Now))
	})
}
