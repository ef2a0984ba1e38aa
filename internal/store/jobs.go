package store

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
)

// Running is the state of a job that has not ended. The others are Successful, Stopped and Faulted.
const Running = "Running"

// ByCommand is the trigger of a job that no watcher started.
const ByCommand = "command"

// Job is one run of a bot on a queue or batch.
type Job struct {
	ID, QueueID     int64
	GUID, Bot, Host string
	State, Reason   string
	// Message says why it faulted or was stopped. Activity is its workers' states and items.
	Message, Activity string
	// Config holds the framework's keys that were not at their defaults.
	Config        map[string]any
	StopRequested bool
	// StoppedBy is the person who asked it to stop, if that is known.
	StoppedBy string
	// HeartbeatTimeout is the silence after which the job counts as dead. It is 60 s if zero.
	HeartbeatTimeout          time.Duration
	Started, Heartbeat, Ended time.Time

	// HasOnce is true when its bot has a Once step.
	HasOnce bool
	// OncePer is that of its Config.
	OncePer string
	// BotVersion is the Version that its bot declared.
	BotVersion string
	// Trigger is ByCommand, or what made a watcher start it.
	Trigger string
	// Counts are those of the items that it worked, as it last sent them. They are nil if it sent none.
	Counts *JobCounts

	lockPath string
	gone     bool
}

const selectJobs = `SELECT id, queue_id, guid, bot, host, state, reason, message, activity, config, stop, patience,
	started, heartbeat, ended, lock_path, has_once, gone, once_per, bot_version, started_by, counts,
	stopped_by FROM jobs `

func scanJob(r sqldb.Row) (*Job, error) {
	j := &Job{}
	err := r.Scan(&j.ID, &j.QueueID, &j.GUID, &j.Bot, &j.Host, &j.State, &j.Reason, &j.Message, &j.Activity, sqldb.FromJSON(&j.Config),
		&j.StopRequested, (*int64)(&j.HeartbeatTimeout), sqldb.Time(&j.Started), sqldb.Time(&j.Heartbeat), sqldb.Time(&j.Ended),
		&j.lockPath, &j.HasOnce, &j.gone, &j.OncePer, &j.BotVersion, &j.Trigger, sqldb.FromJSON(&j.Counts),
		&j.StoppedBy)
	j.HeartbeatTimeout *= time.Millisecond
	return j, err
}

// JobsWhere lists the jobs that meet a condition.
func (t *Tx) JobsWhere(condition string, args ...any) ([]*Job, error) {
	return sqldb.All(t, scanJob, selectJobs+`WHERE `+condition, args...)
}

// Job finds a job.
func (t *Tx) Job(id int64) (*Job, error) {
	j, err := sqldb.First(t, scanJob, selectJobs+`WHERE id = ?`, id)
	return j, sqldb.NotFound(err, "there is no job %d", id)
}

// InsertJob records the start of a job.
func (t *Tx) InsertJob(j *Job) error {
	j.GUID, j.State, j.Started, j.Heartbeat = cmp.Or(j.GUID, uuid.NewString()), Running, t.Now, t.Now
	j.HeartbeatTimeout = cmp.Or(j.HeartbeatTimeout, time.Minute)
	j.OncePer = OncePerOf(j.Config)
	j.Trigger = knownTrigger(j.Trigger)
	return t.One(`INSERT INTO jobs (guid, queue_id, bot, host, lock_path, state, config, started, heartbeat, patience,
		once_per, in_ledger, started_by) VALUES (`+sqldb.Marks(13)+`) RETURNING id`,
		[]any{j.GUID, j.QueueID, j.Bot, j.Host, j.lockPath, j.State, sqldb.ToJSON(j.Config), sqldb.Millis(t.Now),
			sqldb.Millis(t.Now), j.HeartbeatTimeout.Milliseconds(),
			j.OncePer, j.OncePer == "key", j.Trigger}, &j.ID)
}

// StartJob records a job that runs in another process, from its QueueID, Bot, Host, Config and
// HeartbeatTimeout. Only its heartbeats show that it lives.
func (s *Store) StartJob(ctx context.Context, j Job) (*Job, error) {
	return Writing(ctx, s, func(t *Tx) (*Job, error) { return &j, t.InsertJob(&j) })
}

// Heartbeat says that a job lives, even one that was given up for dead, and returns whether a
// person has asked it to stop.
func (s *Store) Heartbeat(ctx context.Context, id int64, activity string) (stop bool, err error) {
	return Writing(ctx, s, func(t *Tx) (stop bool, err error) {
		err = t.One(`UPDATE jobs SET heartbeat = ?, activity = ?, state = 'Running', reason = '', message = '', ended = 0
			WHERE id = ? AND NOT gone AND (state = 'Running' OR reason = 'died') RETURNING stop`,
			[]any{sqldb.Millis(t.Now), activity, id}, &stop)
		return stop, sqldb.NotFound(err, "job %d has ended", id)
	})
}

// EndJob records how a job ended. An item that it still holds counts as interrupted. told are the destinations
// to which its robot reports the end itself.
func (s *Store) EndJob(ctx context.Context, id int64, state, reason, message string, told ...string) error {
	return s.Write(ctx, func(t *Tx) error {
		err := t.Do(`UPDATE jobs SET state = ?, reason = ?, message = ?, activity = '', ended = ? WHERE id = ?`,
			state, reason, message, sqldb.Millis(t.Now), id)
		if err == nil {
			err = t.noteEnd(id)
		}
		if err != nil {
			return err
		}
		return t.leaveOut(id, told)
	})
}

// RequestStop asks a running job to stop after its items in hand.
func (s *Store) RequestStop(ctx context.Context, who string, id int64) error {
	return s.Write(ctx, func(t *Tx) error {
		j, err := t.Job(id)
		if err != nil {
			return err
		}
		if j.State != Running || s.Liveness(j).Dead {
			return refusal.New(refusal.ErrState, "job %d has already ended", id)
		}
		if err := t.Do(`UPDATE jobs SET stop = TRUE, stopped_by = ? WHERE id = ?`, who, id); err != nil {
			return err
		}
		return t.Audit(j.QueueID, 0, who, "stop job", j.Bot+" on "+j.Host)
	})
}

// Job finds a job.
func (s *Store) Job(ctx context.Context, id int64) (*Job, error) {
	return Reading(ctx, s, func(t *Tx) (*Job, error) { return t.Job(id) })
}

// WithDeath returns a job as people should see it: one that has died is not running, even if no one has recorded that.
func (s *Store) WithDeath(j *Job) *Job {
	if j.State != Running || !s.Died(j) {
		return j
	}
	dead := *j
	dead.State, dead.Reason, dead.Activity, dead.Ended = "Faulted", "died", "", j.Heartbeat
	dead.Message = s.Liveness(j).causeOfDeath()
	return &dead
}

// JobFilter chooses jobs. Its zero values choose all, up to 100.
type JobFilter struct {
	Bot     string
	QueueID int64
	// Among, unless it is nil, holds the queues that they may be on.
	Among []int64
	// Before is the ID of a job that they are older than.
	Before  int64
	Running bool
	Limit   int
}

// Jobs lists jobs from the newest.
func (s *Store) Jobs(ctx context.Context, f JobFilter) ([]*Job, error) {
	var w sqldb.Where
	w.AddIf(f.Bot != "", `bot = ?`, sqldb.Clean(f.Bot))
	w.AddIf(f.QueueID != 0, `queue_id = ?`, f.QueueID)
	w.AddIf(f.Among != nil, `queue_id `+sqldb.In(f.Among))
	w.AddIf(f.Before != 0, `id < ?`, f.Before)
	w.AddIf(f.Running, `state = 'Running'`)
	return Reading(ctx, s, func(t *Tx) ([]*Job, error) {
		return sqldb.All(t, scanJob, selectJobs+w.String()+` ORDER BY id DESC LIMIT ?`, append(w.Args, cmp.Or(f.Limit, 100))...)
	})
}

// OncePerOf takes OncePer from a job's Config.
func OncePerOf(config map[string]any) string {
	oncePer, _ := config["OncePer"].(string)
	return oncePer
}
