package store

import (
	"context"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/wording"
)

var endClauses = map[string]string{
	"no_more_data":           "it ran to the end",
	"limit":                  "it reached its limit of items",
	"stop":                   "it was asked to stop",
	"init_failed":            "Init failed to open its applications",
	"consecutive_exceptions": "there were too many system exceptions in a row",
	"source_error":           "the source, the store or the results file failed",
	"step_hung":              "a step or hook would not end",
	"refused":                "the bot or its input was refused",
	"died":                   "it died",
}

// EndClause tells a job's Reason as part of a sentence. It is "" for a job that runs.
func EndClause(reason string) string { return endClauses[reason] }

// Ending is EndClause as a sentence of its own.
func Ending(reason string) string {
	if clause := EndClause(reason); clause != "" {
		return wording.Capitalize(clause) + "."
	}
	return ""
}

// The standings that are no State of a job.
const (
	Finished             = "Finished"
	FinishedWithFailures = "Finished with failures"
	Dead                 = "Died"
)

// Standing is a job's state as people are told it. The stored Successful says only that it ran to its end.
func (j *Job) Standing() string {
	switch c := j.Counts; {
	case j.Reason == "died":
		return Dead
	case j.State != "Successful":
		return j.State
	case c != nil && c.Business+c.System+c.InDoubt > 0:
		return FinishedWithFailures
	}
	return Finished
}

// NoteAtWork sets an item's AtWork, for showing it. A job that reads its own items is ending, and so is not at work.
func (s *Store) NoteAtWork(ctx context.Context, it *item.Item) error {
	if it.Status != item.InProgress {
		return nil
	}
	jobs, err := Reading(ctx, s, func(t *Tx) ([]*Job, error) { return t.JobsWhere(`id = ?`, it.JobID) })
	it.AtWork = it.JobID == 0 // a client with no job holds its item until the queue's time limit
	for _, j := range jobs {
		_, own := s.ownJobs.Load(j.GUID)
		it.AtWork = !own && j.State == Running && !s.Died(j)
	}
	return err
}
