package store

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"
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

func scanJob(r scanner) (*Job, error) {
	j := &Job{}
	var config string
	err := r.Scan(&j.ID, &j.QueueID, &j.GUID, &j.Bot, &j.Host, &j.State, &j.Reason, &j.Message, &j.Activity, &config, &j.StopRequested,
		(*int64)(&j.Patience), when{&j.Started}, when{&j.Heartbeat}, when{&j.Ended}, &j.lockPath, &j.hasOnce, &j.gone)
	if j.Patience *= time.Millisecond; err == nil {
		err = fromJSON(config, &j.Config)
	}
	return j, err
}

func (t *tx) job(id int64) (*Job, error) {
	j, err := first(t, scanJob, selectJobs+`WHERE id = ?`, id)
	return j, notFound(err, "there is no job %d", id)
}

func (t *tx) insertJob(j *Job) error {
	j.GUID, j.State, j.Started, j.Heartbeat = cmp.Or(j.GUID, uuid.NewString()), Running, t.now, t.now
	j.Patience = cmp.Or(j.Patience, time.Minute)
	return t.one(`INSERT INTO jobs (guid, queue_id, bot, host, lock_path, state, config, started, heartbeat, patience) VALUES (`+marks(10)+`) RETURNING id`,
		[]any{j.GUID, j.QueueID, j.Bot, j.Host, j.lockPath, j.State, jsonOf(j.Config), ms(t.now), ms(t.now), j.Patience.Milliseconds()}, &j.ID)
}

// StartJob records a job that runs in another process, from its QueueID, Bot, Host, Config and
// Patience. Only its heartbeats show that it lives.
func (s *Store) StartJob(ctx context.Context, j Job) (*Job, error) {
	return writing(ctx, s, func(t *tx) (*Job, error) { return &j, t.insertJob(&j) })
}

// Heartbeat says that a job lives, even one that was given up for dead, and returns whether a
// person has asked it to stop.
func (s *Store) Heartbeat(ctx context.Context, id int64, activity string) (stop bool, err error) {
	return writing(ctx, s, func(t *tx) (stop bool, err error) {
		err = t.one(`UPDATE jobs SET heartbeat = ?, activity = ?, state = 'Running', reason = '', message = '', ended = 0
			WHERE id = ? AND NOT gone AND (state = 'Running' OR reason = 'died') RETURNING stop`, []any{ms(t.now), activity, id}, &stop)
		return stop, notFound(err, "job %d has ended", id)
	})
}

// EndJob records how a job ended. An item that it still holds counts as interrupted.
func (s *Store) EndJob(ctx context.Context, id int64, state, reason, message string) error {
	return s.write(ctx, func(t *tx) error {
		return t.do(`UPDATE jobs SET state = ?, reason = ?, message = ?, activity = '', ended = ? WHERE id = ?`, state, reason, message, ms(t.now), id)
	})
}

// RequestStop asks a running job to stop after its items in hand.
func (s *Store) RequestStop(ctx context.Context, who string, id int64) error {
	return s.write(ctx, func(t *tx) error {
		j, err := t.job(id)
		if err != nil {
			return err
		}
		if j.State != Running {
			return refuse(ErrState, "job %d has already ended", id)
		}
		if err := t.do(`UPDATE jobs SET stop = TRUE WHERE id = ?`, id); err != nil {
			return err
		}
		return t.audit(j.QueueID, 0, who, "stop job", j.Bot+" on "+j.Host)
	})
}

// Job finds a job.
func (s *Store) Job(ctx context.Context, id int64) (*Job, error) {
	return reading(ctx, s, func(t *tx) (*Job, error) { return t.job(id) })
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
	var w where
	w.addIf(f.Bot != "", `bot = ?`, f.Bot)
	w.addIf(f.QueueID != 0, `queue_id = ?`, f.QueueID)
	w.addIf(f.Running, `state = 'Running'`)
	return reading(ctx, s, func(t *tx) ([]*Job, error) {
		return all(t, scanJob, selectJobs+w.String()+` ORDER BY id DESC LIMIT ?`, append(w.args, cmp.Or(f.Limit, 100))...)
	})
}

var hostname, _ = os.Hostname()

// lockFor gives a job of this process a file that stays locked for as long as the process lives.
func (s *Store) lockFor(j *Job) (*flock.Flock, error) {
	j.GUID, j.Host = uuid.NewString(), hostname
	if s.lockDir == "" {
		return nil, nil
	}
	if err := os.MkdirAll(s.lockDir, 0o750); err != nil {
		return nil, err
	}
	j.lockPath = filepath.Join(s.lockDir, j.GUID)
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
	if j.lockPath == "" || s.postgres && j.Host != hostname {
		return unseen
	}
	// Without O_CREATE, since a missing file proves nothing.
	lock := flock.New(filepath.Join(s.lockDir, j.GUID), flock.SetFlag(os.O_RDONLY))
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
func (t *tx) over(j *Job, l life) bool {
	return l == dead || j.State != Running || t.now.Sub(j.Heartbeat) > j.Patience
}

// bury records that a job died or went silent.
func (t *tx) bury(j *Job, l life) error {
	message := "It sent no heartbeat in time."
	if l == dead {
		message = "Its process ended without warning."
		if err := t.do(`UPDATE jobs SET gone = TRUE WHERE id = ?`, j.ID); err != nil {
			return err
		}
	}
	return t.do(`UPDATE jobs SET state = 'Faulted', reason = 'died', message = ?, activity = '', ended = heartbeat WHERE id = ? AND state = 'Running'`, message, j.ID)
}

// tidyLocks removes the files of jobs that are recorded as dead.
func (s *Store) tidyLocks(ctx context.Context) {
	files, _ := os.ReadDir(s.lockDir)
	if len(files) == 0 {
		return
	}
	gone, _ := reading(ctx, s, func(t *tx) ([]string, error) {
		return all(t, scanOne[string], `SELECT guid FROM (SELECT guid, gone FROM jobs ORDER BY id DESC LIMIT 50) AS recent WHERE gone`)
	})
	for _, guid := range gone {
		_ = os.Remove(filepath.Join(s.lockDir, filepath.Base(guid)))
	}
}
