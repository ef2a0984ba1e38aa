package store

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// Running is the state of a job that has not ended. The others are Successful, Stopped and Faulted.
const Running = "Running"

// Job is one run of a bot on a queue or batch.
type Job struct {
	ID, QueueID     int64
	GUID, Bot, Host string
	State, Reason   string
	// Message says why it faulted. Activity is its workers' states and items.
	Message, Activity string
	// Config holds the framework's keys that were not at their defaults.
	Config        map[string]any
	StopRequested bool
	// Patience is the silence after which the job counts as dead. It is 60 s if zero.
	Patience                  time.Duration
	Started, Heartbeat, Ended time.Time

	lockPath      string
	hasOnce, gone bool
}

const selectJobs = `SELECT id, queue_id, guid, bot, host, state, reason, message, activity, config, stop, patience,
	started, heartbeat, ended, lock_path, has_once, gone FROM jobs `

func scanJob(r sqldb.Row) (*Job, error) {
	j := &Job{}
	err := r.Scan(&j.ID, &j.QueueID, &j.GUID, &j.Bot, &j.Host, &j.State, &j.Reason, &j.Message, &j.Activity, sqldb.FromJSON(&j.Config),
		&j.StopRequested, (*int64)(&j.Patience), sqldb.Time(&j.Started), sqldb.Time(&j.Heartbeat), sqldb.Time(&j.Ended), &j.lockPath, &j.hasOnce, &j.gone)
	j.Patience *= time.Millisecond
	return j, err
}

func (t *Tx) job(id int64) (*Job, error) {
	j, err := sqldb.First(t, scanJob, selectJobs+`WHERE id = ?`, id)
	return j, sqldb.NotFound(err, "there is no job %d", id)
}

func (t *Tx) insertJob(j *Job) error {
	j.GUID, j.State, j.Started, j.Heartbeat = cmp.Or(j.GUID, uuid.NewString()), Running, t.Now, t.Now
	j.Patience = cmp.Or(j.Patience, time.Minute)
	return t.One(`INSERT INTO jobs (guid, queue_id, bot, host, lock_path, state, config, started, heartbeat, patience) VALUES (`+sqldb.Marks(10)+`) RETURNING id`,
		[]any{j.GUID, j.QueueID, j.Bot, j.Host, j.lockPath, j.State, sqldb.ToJSON(j.Config), sqldb.Millis(t.Now), sqldb.Millis(t.Now), j.Patience.Milliseconds()}, &j.ID)
}

// StartJob records a job that runs in another process, from its QueueID, Bot, Host, Config and
// Patience. Only its heartbeats show that it lives.
func (s *Store) StartJob(ctx context.Context, j Job) (*Job, error) {
	return Writing(ctx, s, func(t *Tx) (*Job, error) { return &j, t.insertJob(&j) })
}

// Heartbeat says that a job lives, even one that was given up for dead, and returns whether a
// person has asked it to stop.
func (s *Store) Heartbeat(ctx context.Context, id int64, activity string) (stop bool, err error) {
	return Writing(ctx, s, func(t *Tx) (stop bool, err error) {
		err = t.One(`UPDATE jobs SET heartbeat = ?, activity = ?, state = 'Running', reason = '', message = '', ended = 0
			WHERE id = ? AND NOT gone AND (state = 'Running' OR reason = 'died') RETURNING stop`, []any{sqldb.Millis(t.Now), activity, id}, &stop)
		return stop, sqldb.NotFound(err, "job %d has ended", id)
	})
}

// EndJob records how a job ended. An item that it still holds counts as interrupted.
func (s *Store) EndJob(ctx context.Context, id int64, state, reason, message string) error {
	return s.Write(ctx, func(t *Tx) error {
		return t.Do(`UPDATE jobs SET state = ?, reason = ?, message = ?, activity = '', ended = ? WHERE id = ?`, state, reason, message, sqldb.Millis(t.Now), id)
	})
}

// RequestStop asks a running job to stop after its items in hand.
func (s *Store) RequestStop(ctx context.Context, who string, id int64) error {
	return s.Write(ctx, func(t *Tx) error {
		j, err := t.job(id)
		if err != nil {
			return err
		}
		if j.State != Running {
			return refusal.New(refusal.ErrState, "job %d has already ended", id)
		}
		if err := t.Do(`UPDATE jobs SET stop = TRUE WHERE id = ?`, id); err != nil {
			return err
		}
		return t.Audit(j.QueueID, 0, who, "stop job", j.Bot+" on "+j.Host)
	})
}

// Job finds a job.
func (s *Store) Job(ctx context.Context, id int64) (*Job, error) {
	return Reading(ctx, s, func(t *Tx) (*Job, error) { return t.job(id) })
}

// JobFilter chooses jobs. Its zero values choose all, up to 100.
type JobFilter struct {
	Bot     string
	QueueID int64
	Running bool
	Limit   int
}

// Jobs lists jobs from the newest.
func (s *Store) Jobs(ctx context.Context, f JobFilter) ([]*Job, error) {
	var w sqldb.Where
	w.AddIf(f.Bot != "", `bot = ?`, f.Bot)
	w.AddIf(f.QueueID != 0, `queue_id = ?`, f.QueueID)
	w.AddIf(f.Running, `state = 'Running'`)
	return Reading(ctx, s, func(t *Tx) ([]*Job, error) {
		return sqldb.All(t, scanJob, selectJobs+w.String()+` ORDER BY id DESC LIMIT ?`, append(w.Args, cmp.Or(f.Limit, 100))...)
	})
}

var hostname, _ = os.Hostname()

// lockFor gives a job of this process a file that stays locked for as long as the process lives.
func (s *Store) lockFor(j *Job) (*flock.Flock, error) {
	j.GUID, j.Host = uuid.NewString(), hostname
	if s.LockDir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(s.LockDir, 0o750); err != nil {
		return nil, err
	}
	j.lockPath = filepath.Join(s.LockDir, j.GUID)
	lock := flock.New(j.lockPath)
	return lock, lock.Lock()
}

// life is what is known of a job's process.
type life int

const (
	alive  life = iota // it holds its lock on this machine
	dead               // it is known to have ended
	unseen             // only its heartbeats can tell
)

func (s *Store) probe(j *Job) life {
	if j.gone {
		return dead
	}
	if j.lockPath == "" || s.Postgres && j.Host != hostname {
		return unseen
	}
	// Without O_CREATE, since a missing file proves nothing.
	lock := flock.New(filepath.Join(s.LockDir, j.GUID), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	switch free, err := lock.TryRLock(); {
	case err != nil:
		return unseen
	case free:
		return dead
	}
	return alive
}

// over says whether a job can no longer be expected to report.
func (t *Tx) over(j *Job, l life) bool {
	return l == dead || j.State != Running || t.Now.Sub(j.Heartbeat) > j.Patience
}

// bury records that a job died or went silent.
func (t *Tx) bury(j *Job, l life) error {
	message := "It sent no heartbeat in time."
	if l == dead {
		message = "Its process ended without warning."
		if err := t.Do(`UPDATE jobs SET gone = TRUE WHERE id = ?`, j.ID); err != nil {
			return err
		}
	}
	return t.Do(`UPDATE jobs SET state = 'Faulted', reason = 'died', message = ?, activity = '', ended = heartbeat WHERE id = ? AND state = 'Running'`, message, j.ID)
}

// tidyLocks removes the files of jobs that are recorded as dead.
func (s *Store) tidyLocks(ctx context.Context) {
	files, _ := os.ReadDir(s.LockDir)
	if len(files) == 0 {
		return
	}
	gone, _ := Reading(ctx, s, func(t *Tx) ([]string, error) {
		return sqldb.All(t, sqldb.ScanOne[string], `SELECT guid FROM (SELECT guid, gone FROM jobs ORDER BY id DESC LIMIT 50) AS recent WHERE gone`)
	})
	for _, guid := range gone {
		_ = os.Remove(filepath.Join(s.LockDir, filepath.Base(guid)))
	}
}
