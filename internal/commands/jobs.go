package commands

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
	"github.com/reframe/reframe/states"
)

// jobCommands makes the subcommands of `jobs`, and holds their flags.
type jobCommands struct {
	StoreFlags
	filter  store.JobFilter
	queue   string
	withLog bool
}

// jobsCommand returns the `jobs` command. A bot's own lists that bot's jobs. With an empty bot it lists all, and
// --name chooses one.
func jobsCommand(bot string) *cobra.Command {
	c := &jobCommands{filter: store.JobFilter{Bot: bot}}
	root := c.listCommand()
	root.Use, root.Short = "jobs", "List the jobs that ran or are running, show one, or stop one"
	root.Long = root.Short + ".\n\nOn its own it is `jobs list`."
	AddStoreFlags(root, &c.Paths)
	f := root.PersistentFlags()
	f.BoolVar(&c.JSON, "json", false, "print a line of JSON for each job")
	f.Var(InputFlag{&c.Paths.Input}, "input", "the run's input file: with no Config, the store is beside it")
	if bot == "" {
		f.StringVar(&c.filter.Bot, "name", "", "the bot whose jobs are listed (default BotName in Config, or all)")
		root.PersistentPreRun = takingBotName(&c.Paths)
	}
	show := New("show ID", "Show a job, and with --log its log", cobra.ExactArgs(1), c.Opening(c.show))
	show.Flags().BoolVar(&c.withLog, "log", false, "also print what the store has of its log")
	stop := New("stop ID", "Ask a job to stop after the items in hand", cobra.ExactArgs(1), c.Opening(stopJob))
	root.AddCommand(c.listCommand(), show, stop)
	return root
}

func (c *jobCommands) listCommand() *cobra.Command {
	cmd := New("list", "List jobs, from the newest", cobra.NoArgs, c.Opening(c.list))
	f := cmd.Flags()
	f.StringVar(&c.queue, "queue", "", "only the jobs on this queue")
	f.BoolVar(&c.filter.Running, "running", false, "only the jobs that are running")
	f.IntVar(&c.filter.Limit, "limit", 20, "how many jobs to list")
	return cmd
}

// jobView is a job as the commands print it. A start that made none has the ID 0.
type jobView struct {
	ID            int64            `json:"id"`
	Bot           string           `json:"bot"`
	Version       string           `json:"version"`
	Host          string           `json:"host"`
	Trigger       string           `json:"trigger"`
	Queue         string           `json:"queue,omitempty"`
	Batch         string           `json:"batch,omitempty"`
	State         string           `json:"state"`
	Reason        string           `json:"reason,omitempty"`
	Message       string           `json:"message,omitempty"`
	Activity      string           `json:"activity,omitempty"`
	StopRequested bool             `json:"stop_requested"`
	StoppedBy     string           `json:"stopped_by,omitempty"`
	Counts        *store.JobCounts `json:"counts,omitempty"`
	Started       time.Time        `json:"started"`
	Ended         time.Time        `json:"ended,omitzero"`
	Log           string           `json:"log,omitempty"`

	took, stopNote, standing string
}

func viewJob(s *Session, j *store.Job) (jobView, error) {
	j = s.Store.WithDeath(j)
	v := jobView{
		ID: j.ID, Bot: j.Bot, Version: j.BotVersion, Host: j.Host, Trigger: j.Trigger,
		State: j.State, Reason: j.Reason, Message: j.Message, Activity: j.Activity, StopRequested: j.StopRequested,
		Counts: j.Counts, Started: j.Started, Ended: j.Ended, took: j.Took(), StoppedBy: j.StoppedBy,
		stopNote: j.StopNote(), standing: j.Standing(),
	}
	q, err := s.Store.QueueByID(s.Ctx, j.QueueID)
	switch {
	case errors.Is(err, refusal.ErrNotFound): // a job outlasts its queue
	case err != nil:
		return v, err
	case q.IsBatch():
		v.Batch = q.Name
	default:
		v.Queue = q.Name
	}
	return v, nil
}

func (v jobView) stateText() string {
	ending := store.EndClause(v.Reason)
	switch {
	case v.State == store.Running && v.StopRequested:
		return v.State + " (stopping)"
	case ending == "", v.standing == store.Dead, v.Reason == string(states.NoMoreData):
		return v.standing
	}
	return v.standing + " (" + ending + ")"
}

func (v jobView) countsText() string {
	if v.Counts == nil {
		return ""
	}
	return v.Counts.String()
}

func (c *jobCommands) list(s *Session) error {
	filter := c.filter
	if filter.Limit < 1 {
		return errors.New("--limit must be at least 1")
	}
	if c.queue != "" {
		q, err := s.Store.Queue(s.Ctx, c.queue)
		if err != nil {
			return err
		}
		filter.QueueID = q.ID
	}
	jobs, err := s.Store.Jobs(s.Ctx, filter)
	if err != nil {
		return err
	}
	if !filter.Running {
		jobless, err := s.Store.JoblessStarts(s.Ctx, filter, 0)
		if err != nil {
			return err
		}
		jobs = append(jobs, jobless...)
		slices.SortStableFunc(jobs, func(a, b *store.Job) int { return b.Started.Compare(a.Started) })
		jobs = jobs[:min(len(jobs), filter.Limit)]
	}
	var views []jobView
	for _, j := range jobs {
		v, err := viewJob(s, j)
		if err != nil {
			return err
		}
		if v.State == store.Running || !filter.Running {
			views = append(views, v)
		}
	}
	headers := []any{"ID", "BOT", "VERSION", "MACHINE", "TRIGGER", "WORK", "STARTED", "TOOK", "STATE", "ITEMS"}
	return List(s, views, headers, func(v jobView) (any, []any) {
		id, items := fmt.Sprint(v.ID), v.countsText()
		if v.ID == 0 {
			id, items = "-", terminal.OneLine(v.Message)
		} else if v.stopNote != "" {
			items = strings.TrimSuffix(v.stopNote+"; "+items, "; ")
		}
		return v, []any{
			id, v.Bot, v.Version, v.Host, v.Trigger, v.Queue + v.Batch, v.Started.Local().Format(time.DateTime),
			v.took, v.stateText(), items,
		}
	})
}

// namedJob finds the job whose id is the command's argument.
func namedJob(s *Session) (*store.Job, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(s.Args[0]), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%q is not a job's id, which is the number in the first column of `jobs list`", s.Args[0])
	}
	return s.Store.Job(s.Ctx, id)
}

func (c *jobCommands) show(s *Session) error {
	j, err := namedJob(s)
	if err != nil {
		return err
	}
	v, err := viewJob(s, j)
	if err == nil && c.withLog {
		v.Log, err = s.Store.JobLog(s.Ctx, j.ID)
	}
	if err != nil {
		return err
	}
	if s.JSON {
		return s.Tell(v, "")
	}
	out := s.Cmd.OutOrStdout()
	rows := terminal.NewTable(out)
	for _, fact := range [][2]string{
		{"Job", fmt.Sprint(v.ID)}, {"Bot", v.Bot}, {"Version", v.Version}, {"Machine", v.Host}, {"Trigger", v.Trigger},
		{"Queue", v.Queue}, {"Batch", v.Batch}, {"Started", v.Started.Local().Format(time.DateTime)}, {"Took", v.took},
		{"State", v.stateText()}, {"Message", v.Message}, {"Doing", v.Activity}, {"Items", v.countsText()},
		{"Asked to stop by", v.StoppedBy},
	} {
		if fact[1] != "" {
			rows.Row(fact[0], fact[1])
		}
	}
	if err := rows.Flush(); err != nil || !c.withLog {
		return Fault(err)
	}
	if v.Log == "" {
		v.Log = "The store has no log of this job.\n"
	}
	_, err = fmt.Fprint(out, "\n", terminal.Printable(v.Log))
	return Fault(err)
}

func stopJob(s *Session) error {
	j, err := namedJob(s)
	if err != nil {
		return err
	}
	if err := s.Store.RequestStop(s.Ctx, workspace.Who(), j.ID); err != nil {
		return err
	}
	j.StopRequested, j.StoppedBy = true, workspace.Who()
	v, err := viewJob(s, j)
	if err != nil {
		return err
	}
	return s.Tell(v, "Job %d of %s on %s is asked to stop after the items in hand.", j.ID, j.Bot, j.Host)
}
