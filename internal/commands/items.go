package commands

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

// tool holds the flags that all the subcommands share.
type tool struct {
	place workspace.Paths
	bot   string
	json  bool
}

// itemsCommand returns the `items` command. A bot's own sees that bot's batches and every queue. With
// an empty bot it sees all, and --name chooses one.
func itemsCommand(bot string) *cobra.Command {
	t := &tool{bot: bot}
	root := t.list()
	root.Use, root.Short = "items", "List the rows or items of a batch or queue, and act on failed ones"
	root.Long = root.Short + ".\n\nOn its own it is `items list`, and shows the batch or queue of the last job."
	AddStoreFlags(root, &t.place)
	root.PersistentFlags().BoolVar(&t.json, "json", false, "print a line of JSON for each item")
	root.PersistentFlags().StringVar(&t.place.Input, "input", "", "the run's input file: with no Config, the store is beside it")
	if bot == "" {
		root.PersistentFlags().StringVar(&t.bot, "name", "", "the bot whose batches and jobs are meant")
	}
	root.AddCommand(t.list(), t.batches(), t.show(), t.edit(), t.retry(), t.settle(), t.closing(store.Resolve), t.closing(store.Discard), t.remove())
	return root
}

// session is one command's way to the store.
type session struct {
	*tool
	cmd    *cobra.Command
	ctx    context.Context
	store  *store.Store
	queues map[int64]*store.Queue
}

func (t *tool) run(f func(s *session, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		st, err := t.place.Open(cmd.Context())
		if err != nil {
			return err
		}
		defer st.Close()
		return f(&session{tool: t, cmd: cmd, ctx: cmd.Context(), store: st, queues: map[int64]*store.Queue{}}, args)
	}
}

func (s *session) say(format string, args ...any) {
	fmt.Fprintln(s.cmd.OutOrStdout(), terminal.OneLine(fmt.Sprintf(format, args...)))
}

// note goes to standard error, so that it never mixes with JSON.
func (s *session) note(format string, args ...any) {
	fmt.Fprintln(s.cmd.ErrOrStderr(), terminal.OneLine(fmt.Sprintf(format, args...)))
}

// item finds an item by the id that a person typed, and remembers its queue.
func (s *session) item(arg string) (*store.Item, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(arg), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("%q is not an item's id, which is the number in the first column of `items list`; `items list --reference %s` finds it", arg, terminal.Quote(arg))
	}
	it, err := s.store.Item(s.ctx, id)
	if err != nil {
		return nil, err
	}
	if s.queues[it.QueueID] == nil {
		if s.queues[it.QueueID], err = s.store.QueueByID(s.ctx, it.QueueID); err != nil {
			return nil, err
		}
	}
	if q := s.queues[it.QueueID]; s.bot != "" && q.IsBatch() && q.Bot != s.bot {
		return nil, fmt.Errorf("item %d is a row of the bot %q, and not of %q", id, q.Bot, s.bot)
	}
	return it, nil
}

// scope finds the named queue or batch, or else that of the last job.
func (s *session) scope(c *choice) (q *store.Queue, err error) {
	switch {
	case c.queue != "":
		q, err = s.store.Queue(s.ctx, c.queue)
	case c.batch != "":
		q, err = s.store.Batch(s.ctx, s.bot, c.batch)
	default:
		q, err = s.lastWorked()
	}
	if err == nil {
		s.queues[q.ID] = q
	}
	return q, err
}

func (s *session) lastWorked() (*store.Queue, error) {
	jobs, err := s.store.Jobs(s.ctx, store.JobFilter{Bot: s.bot, Limit: 1})
	if err != nil {
		return nil, err
	}
	if len(jobs) > 0 {
		q, err := s.store.QueueByID(s.ctx, jobs[0].QueueID)
		if errors.Is(err, store.ErrNotFound) {
			err = errors.New("the last job worked no batch or queue that this store holds; give --queue or --batch")
		}
		return q, err
	}
	queues, err := s.store.Queues(s.ctx)
	if err == nil && len(queues) == 1 {
		return queues[0], nil
	}
	if err == nil {
		err = fmt.Errorf("no job has run yet in the store %s; give --queue or --batch", s.store)
	}
	return nil, err
}

func title(q *store.Queue) string {
	if q.IsBatch() {
		return fmt.Sprintf("batch %q of the bot %q", q.Name, q.Bot)
	}
	return fmt.Sprintf("queue %q", q.Name)
}

func label(it *store.Item) string {
	if it.Reference == "" {
		return fmt.Sprintf("Item %d", it.ID)
	}
	return fmt.Sprintf("Item %d (%s)", it.ID, it.Reference)
}
