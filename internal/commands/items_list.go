package commands

import (
	"bufio"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
)

// alignedRows is how many rows of a table are held back to be aligned together.
const alignedRows = 2000

func (t *tool) list() *cobra.Command {
	var c choice
	var limit uint
	cmd := &cobra.Command{
		Use: "list", Short: "List items with their attempts, retry copies included", Args: cobra.NoArgs,
		RunE: t.run(func(s *session, _ []string) error { return s.printList(&c, int(limit)) }),
	}
	c.addFlags(cmd)
	cmd.Flags().UintVar(&limit, "limit", 0, "list at most this many, from the oldest (default all)")
	return cmd
}

func (s *session) printList(c *choice, limit int) error {
	q, err := s.scope(c)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(s.cmd.OutOrStdout())
	defer out.Flush()
	rows, n := terminal.NewTable(out), 0
	for it, err := range s.chosen(c, q, "") {
		if err != nil {
			return err
		}
		if n++; s.json {
			err = terminal.PrintJSON(out, s.view(it))
		} else {
			if n == 1 {
				rows.Row("ID", "REFERENCE", "STATUS", "RETRY", "STEP", "CODE", "MESSAGE")
			}
			if listRow(rows, it); n%alignedRows == 0 {
				err = rows.Flush()
			}
		}
		if err != nil {
			return Fault(err)
		}
		if n == limit {
			break
		}
	}
	if !s.json {
		_ = rows.Flush() // out keeps the error
		fmt.Fprintln(out, terminal.OneLine(fmt.Sprintf("%s of the %s.", terminal.Plural(n, "item"), title(q))))
	}
	return Fault(out.Flush())
}

// listRow adds an item, and under it its attempts if its own line does not tell them all.
func listRow(rows terminal.Table, it *store.Item) {
	v := verdict(it)
	rows.Row(it.ID, it.Reference, standing(it), retryName(it.Retry), it.Step, v.Code, shorten(v.Message))
	if len(it.Attempts) < 2 && (len(it.Attempts) == 0 || it.Attempts[0].Retry == it.Retry) {
		return
	}
	for i, a := range it.Attempts {
		rows.Row("", fmt.Sprintf("  attempt %d", i+1), attemptOutcome(a), retryName(a.Retry), a.Step, a.Code, shorten(a.Message))
	}
}

func attemptOutcome(a store.Attempt) string {
	if a.Refused {
		return string(a.Status) + " (refused: it came too late)"
	}
	return string(a.Status)
}

type batchJSON struct {
	Name string `json:"name"`
	Bot  string `json:"bot"`
	// Generation counts from 1, and grows with each restart. Only the last is Current.
	Generation int            `json:"generation"`
	Current    bool           `json:"current"`
	File       string         `json:"file,omitempty"`
	Created    time.Time      `json:"created"`
	Counts     map[string]int `json:"counts"`
}

func (t *tool) batches() *cobra.Command {
	return &cobra.Command{
		Use: "batches", Short: "List the batches, from the newest", Args: cobra.NoArgs,
		RunE: t.run(func(s *session, _ []string) error { return s.printBatches() }),
	}
}

func (s *session) printBatches() error {
	batches, err := s.store.Batches(s.ctx)
	if err != nil {
		return err
	}
	rows := terminal.NewTable(s.cmd.OutOrStdout())
	if !s.json {
		rows.Row("BATCH", "BOT", "BEGUN", "SUCCESSFUL", "FAILED", "LEFT", "FILE")
	}
	seen := map[[2]string]bool{}
	for _, q := range batches {
		if s.bot != "" && q.Bot != s.bot {
			continue
		}
		counts, err := s.store.Counts(s.ctx, q.ID)
		if err != nil {
			return err
		}
		key := [2]string{q.Bot, strings.ToLower(q.Name)}
		current, name := !seen[key], q.Name
		if seen[key] = true; !current {
			name += " (before a restart)"
		}
		if !s.json {
			rows.Row(name, q.Bot, clock(q.Created), counts[store.Successful], counts[store.Failed], counts[store.New]+counts[store.InProgress], q.Sheet.File)
		} else if err := terminal.PrintJSON(s.cmd.OutOrStdout(), batchJSON{q.Name, q.Bot, q.Generation, current, q.Sheet.File, q.Created.UTC(), CountsJSON(counts)}); err != nil {
			return Fault(err)
		}
	}
	return Fault(rows.Flush())
}

// CountsJSON gives a count for every status, under the status's own name.
func CountsJSON(counts map[store.Status]int) map[string]int {
	out := map[string]int{}
	for _, status := range store.Statuses {
		out[string(status)] = counts[status]
	}
	return out
}
