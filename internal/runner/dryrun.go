package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/batch"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/inbox"
	"github.com/reframe/reframe/internal/rehearsal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/workspace"
	"github.com/reframe/reframe/states"
)

// Rehearsed is the state of a dry run that a real one would call Successful.
const Rehearsed = "Rehearsed"

// rehearse is Run for a dry run: the same jobs, on a copy of the store.
func (s *Setup) rehearse(ctx context.Context, spec Spec) (Summary, error) {
	log := cmp.Or(spec.Log, zap.NewNop())
	run := rehearsal.New(log)
	defer run.Close()
	spec.rehearsal, spec.DryRun = run, true
	spec.AnnounceStore, spec.ScreenshotPath, spec.Confirm = false, nil, nil
	spec.Store = func(ctx context.Context) (*store.Store, error) {
		return run.Store(ctx, func(ctx context.Context) (*store.Store, error) { return s.openOriginal(ctx, log) })
	}
	if s.Bot.Describe != nil && s.KnowsSteps() { // a plugin's source hears of its steps only after Open
		run.Announce(s.Bot)
	}
	summary, err := s.runJobs(ctx, spec)
	if err != nil {
		return summary, err
	}
	summary.Forecast = run.NewForecast()
	reason := summary.Reason
	for _, q := range summary.queues {
		path := s.rehearsalResults(q)
		err := s.Paths.CheckOutput(path, q.Sheet.File)
		if err == nil {
			err = run.Tell(context.WithoutCancel(ctx), summary.Forecast, q, path)
		}
		if err != nil {
			summary.Err, reason = errors.Join(summary.Err, err), states.SourceError
			summary.Message = s.Config.Redact(summary.Err.Error())
		}
	}
	summary.NeedPerson = summary.Forecast.NeedPerson
	if summary.Inbox != nil {
		summary.NeedPerson += len(summary.Inbox.Rejected)
	}
	summary.Outcome = outcomeOf(reason, s.Settings, Summary{NeedPerson: summary.NeedPerson})
	if summary.State == Successful {
		summary.State = Rehearsed
	}
	return summary, nil
}

// openOriginal returns nil, and warns, where a real run would make a new store.
func (s *Setup) openOriginal(ctx context.Context, log *zap.Logger) (*store.Store, error) {
	db, err := s.openStore(ctx)
	if !errors.Is(err, sqldb.ErrAbsent) {
		return db, err
	}
	text := fmt.Sprintf("There is no store at %s, so all work counts as new.", sqldb.Name(s.Paths.Location()))
	if last := workspace.LastStore(s.Bot.Name); last != "" {
		text += fmt.Sprintf(" On this machine the bot %q last used %s.", s.Bot.Name, last)
	}
	log.Warn(text)
	return nil, nil
}

// rehearsalResults is beside the results of a real run, or beside Config where that writes none.
func (s *Setup) rehearsalResults(q *store.Queue) string {
	if a := q.Sheet.Arrival; a != nil {
		return rehearsal.ResultsPath(inbox.At(a.Inbox, a.Pattern).RehearsalPath(q.Name))
	}
	besideConfig := filepath.Join(filepath.Dir(s.Paths.Home()), batch.FileName(q.Name)+".xlsx")
	return rehearsal.ResultsPath(cmp.Or(s.Files.Results, q.Sheet.Results, besideConfig))
}

// checkDryRun refuses the flags that a dry run cannot honour.
func (s *Setup) checkDryRun() error {
	if !s.DryRun {
		return nil
	}
	return s.refuseFlags("--dry-run, which looks at the work as it is now and writes only its own results",
		"write-back", "html", "wait")
}

// IsDryRun says whether the job is one.
func (j *job) IsDryRun() bool { return j.rehearsal != nil }

// OpenListing is that of opener.Opener.
func (j *job) OpenListing(ctx context.Context, list func(claim.JobSpec) (rehearsal.Listing, error)) (framework.Source, error) {
	if err := j.checkOpen(false); err != nil {
		return nil, err
	}
	spec := j.jobSpec()
	l, err := list(spec)
	if err != nil {
		return nil, err
	}
	j.store, err = j.rehearsal.Load(ctx, l)
	if err != nil {
		return nil, err
	}
	if l.IsTenant() {
		delete(spec.Config, "OncePer")
	}
	return j.startOnQueue(ctx, l.Queue, spec, l.Filter)
}

// checkOwnSource refuses what only a built-in source can do.
func (j *job) checkOwnSource(source framework.Source) error {
	const advice = "use a sheet, sources/list or a queue"
	switch {
	case j.DryRun:
		return fmt.Errorf("--dry-run cannot read the source %T without taking its items; %s", source, advice)
	case j.Only != nil:
		return fmt.Errorf("--only cannot choose among the items of the source %T; %s", source, advice)
	}
	return nil
}

// queuesOf lists the batches and queues of sources, each once.
func queuesOf(sources []*claim.Source) (queues []*store.Queue) {
	for _, source := range sources {
		q := source.Queue()
		if !slices.ContainsFunc(queues, func(other *store.Queue) bool { return other.ID == q.ID }) {
			queues = append(queues, q)
		}
	}
	return queues
}
