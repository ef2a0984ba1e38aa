package uipath

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"reflect"
	"sync"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
)

// job is the source for `reframe serve`, over its own routes. Every call to them may be repeated.
type job struct {
	*queue
	path    string
	options Options
	idle    idle
	stop    func()

	quit    context.CancelFunc
	beating sync.WaitGroup
	ending  sync.Once

	mu       sync.Mutex
	activity func() string
	declared orchestrator.Steps
	// unsettled holds the tokens of calls that failed. Each may hold an item, so it is used again.
	unsettled []int64
}

func startJob(ctx context.Context, q *queue, o Options, spec store.JobSpec) (framework.Source, error) {
	j := &job{queue: q, path: orchestrator.JobsPath + uuid.NewString(), options: o, idle: idle{wait: o.Wait, poll: time.Second}, stop: func() {}}
	if spec.OnStop != nil {
		j.stop = sync.OnceFunc(spec.OnStop)
	}
	machine, _ := os.Hostname()
	err := q.do(ctx, call{method: http.MethodPut, path: j.path, body: orchestrator.Job{
		Queue: q.definition.Name, Bot: cmp.Or(spec.Bot, "bot"), Host: machine, Config: spec.Config, Patience: spec.Patience.Milliseconds(),
	}})
	if err != nil {
		q.http.CloseIdleConnections()
		return nil, err
	}
	ctx, j.quit = context.WithCancel(context.WithoutCancel(ctx))
	j.beating.Go(func() { j.beat(ctx, cmp.Or(spec.Heartbeat, 10*time.Second)) })
	return j, nil
}

// beat sends heartbeats. Their faults are left to the next write to report.
func (j *job) beat(ctx context.Context, every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		j.mu.Lock()
		describe := j.activity
		j.mu.Unlock()
		var beat orchestrator.Heartbeat
		if describe != nil {
			beat.Activity = describe()
		}
		// One that hangs must not hold up the next.
		ctx, cancel := context.WithTimeout(ctx, max(every, 5*time.Second))
		_, _ = j.post(ctx, "heartbeat", beat)
		cancel()
	}
}

func (j *job) post(ctx context.Context, route string, body any) (orchestrator.Reply, error) {
	var reply orchestrator.Reply
	if err := j.do(ctx, call{path: j.path + "/" + route, body: body, into: &reply}); err != nil {
		return orchestrator.Reply{}, err
	}
	if reply.Stop {
		j.stop()
	}
	return reply, nil
}

// write makes a change under an item's claim.
func (j *job) write(ctx context.Context, route string, body any) error {
	reply, err := j.post(ctx, route, body)
	if reply.Lost {
		return framework.ErrLost
	}
	return err
}

func (*job) RetryOwner() framework.RetryOwner { return framework.Queue }

// Admit tells the server the bot's steps and recovery workflows, whenever they change.
func (j *job) Admit(ctx context.Context, bot framework.Bot) error {
	info := store.Describe(bot)
	steps := orchestrator.Steps{Steps: info.Steps, Workflows: info.Workflows}
	j.mu.Lock()
	known := reflect.DeepEqual(j.declared, steps)
	j.declared = steps
	j.mu.Unlock()
	if known {
		return nil
	}
	// They only serve operators, and an error here would count as a fault of the bot.
	if _, err := j.post(ctx, "steps", steps); err != nil {
		j.log.Warn("The server was not told the bot's steps.", zap.Error(err))
	}
	return nil
}

// ShowActivity takes a function that says what the job is doing, for operators.
func (j *job) ShowActivity(describe func() string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.activity = describe
}

func (j *job) Next(ctx context.Context) (*framework.Item, error) {
	item, err := j.exchange(ctx, nil, nil, true)
	if item != nil || err != nil {
		return item, err
	}
	return nil, j.idle.again()
}

func (j *job) Report(ctx context.Context, item *framework.Item, result *framework.Result) error {
	_, err := j.exchange(ctx, item, result, false)
	return err
}

// ReportAndNext stores a result and takes the next item in one call.
func (j *job) ReportAndNext(ctx context.Context, item *framework.Item, result *framework.Result) (*framework.Item, error) {
	return j.exchange(ctx, item, result, true)
}

func (j *job) exchange(ctx context.Context, item *framework.Item, result *framework.Result, take bool) (*framework.Item, error) {
	var e orchestrator.Exchange
	if item != nil {
		claim, ok := item.Handle.(orchestrator.Claim)
		if !ok {
			return nil, framework.ErrLost
		}
		j.sendScreenshot(ctx, claim, result.Screenshot)
		e.Report = reportOf(claim, item, result)
	}
	if take {
		e.Take = &orchestrator.Take{Token: j.token(), Reference: j.options.Reference, Prefix: j.options.Prefix, Tags: j.options.Tags}
	}
	reply, err := j.post(ctx, "exchange", e)
	if err != nil && take {
		j.mu.Lock()
		j.unsettled = append(j.unsettled, e.Take.Token)
		j.mu.Unlock()
	}
	if reply.Lost {
		err = framework.ErrLost
	} else if reply.Outcome != nil && item != nil {
		reply.Outcome.Into(result)
	}
	if reply.Next == nil || !take {
		return nil, err
	}
	j.idle.reset()
	t, claim := reply.Next, orchestrator.Claim{Item: reply.Next.Item, Token: e.Take.Token}
	return &framework.Item{
		Reference: t.Reference, Key: t.Key, Workflow: t.Workflow, Data: framework.Data(t.Data), Retry: t.Retry, Spent: t.Spent,
		Checkpoints: t.Checkpoints, Handle: claim,
		SetProgress: func(ctx context.Context, text string) error {
			return j.write(ctx, "progress", orchestrator.Progress{Claim: claim, Text: text})
		},
	}, err
}

func (j *job) token() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.unsettled) == 0 {
		return store.NewToken()
	}
	token := j.unsettled[0]
	j.unsettled = j.unsettled[1:]
	return token
}

func reportOf(claim orchestrator.Claim, item *framework.Item, r *framework.Result) *orchestrator.Report {
	report := &orchestrator.Report{
		Claim: claim, Outcome: orchestrator.OutcomeOf(r), Retry: item.Retry, Workflow: item.Workflow, Final: r.Final,
		Checkpoints: item.Checkpoints, Output: orchestrator.Data(r.Output),
		Screenshot: r.Screenshot, Worker: r.Worker, Number: r.Number, Started: r.Started, Ended: r.Ended, Steps: r.Steps,
	}
	if report.At.After(lastTime) {
		report.At = lastTime
	}
	for _, f := range r.FollowUps {
		report.FollowUps = append(report.FollowUps, orchestrator.FollowUp{Queue: f.Queue, Reference: f.Reference, Data: orchestrator.Data(f.Data)})
	}
	return report
}

// lastTime keeps a postponement within the years that JSON has.
var lastTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// sendScreenshot is a courtesy: without the picture, the result must still be stored.
func (j *job) sendScreenshot(ctx context.Context, claim orchestrator.Claim, path string) {
	if info, err := os.Stat(path); err != nil || info.Size() > store.MaxScreenshot {
		return
	}
	picture, err := os.ReadFile(path)
	if err == nil {
		_, err = j.post(ctx, "screenshot", orchestrator.Screenshot{Claim: claim, Name: path, Picture: picture})
	}
	if err != nil {
		j.log.Warn("The screenshot was not sent to the server.", zap.Error(err))
	}
}

func (j *job) SaveCheckpoints(ctx context.Context, item *framework.Item) error {
	claim, ok := item.Handle.(orchestrator.Claim)
	if !ok {
		return framework.ErrLost
	}
	return j.write(ctx, "checkpoints", orchestrator.Save{Claim: claim, Checkpoints: item.Checkpoints})
}

// End records how the job ended. An item that it still holds counts as interrupted.
func (j *job) End(ctx context.Context, state, reason, message string) (err error) {
	j.ending.Do(func() {
		j.quit()
		j.beating.Wait()
		// If the server is away, the missing heartbeats will tell it.
		ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
		defer cancel()
		_, err = j.post(ctx, "end", orchestrator.End{State: state, Reason: reason, Message: message})
		j.http.CloseIdleConnections()
	})
	return err
}

// Close ends the job as stopped, unless End was called.
func (j *job) Close() error { return j.End(context.Background(), "Stopped", "stop", "") }
