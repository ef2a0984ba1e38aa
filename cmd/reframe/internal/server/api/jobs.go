package api

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/remote"
	"github.com/reframe/reframe/internal/store"
)

// maxPatience bounds the silence that a job may ask to be allowed.
const maxPatience = 7 * 24 * time.Hour

func (r *request) startJob() (any, error) {
	var body remote.Job
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	q, err := r.queueNamed(body.Queue)
	switch {
	case err != nil:
		return nil, err
	case !guidForm.MatchString(r.keys[0]):
		return nil, invalid("a job's path must end in a GUID")
	case strings.TrimSpace(body.Bot) == "" || max(len(body.Bot), len(body.Host)) > 255 || len(r.body) > 4*maxText:
		return nil, invalid("a job needs a bot; its bot and host may have 255 bytes each, and all of it %d", 4*maxText)
	}
	return remote.Reply{}, r.store.StartRemoteJob(r.ctx, r.who.ID, store.Job{
		GUID: r.keys[0], QueueID: q.ID, Bot: body.Bot, Host: body.Host, Config: body.Config,
		Patience: time.Duration(min(max(body.HeartbeatTimeout, 0), maxPatience.Milliseconds())) * time.Millisecond,
	})
}

// job decodes the body and finds the caller's job. The claim, if any, is part of the body.
func (r *request) job(body any, claim *remote.Claim) (*store.RemoteJob, error) {
	if err := r.decode(body); err != nil {
		return nil, err
	}
	return r.findJob(claim)
}

func (r *request) findJob(claim *remote.Claim) (*store.RemoteJob, error) {
	if claim == nil {
		claim = &remote.Claim{}
	}
	j, err := r.store.RemoteJob(r.ctx, r.who.ID, r.keys[0], claim.Item)
	if err == nil && !r.who.Reaches(j.Folder) {
		return nil, missing("the job's queue is no longer in a folder that the user %q reaches", r.who.Name)
	}
	return j, err
}

// desk needs no more of a queue than its ID: the store reads the rest when it decides.
func (r *request) desk(j *store.RemoteJob, want store.Want) *store.Desk {
	return r.store.RemoteDesk(&store.Queue{ID: j.QueueID}, j.Job, want)
}

// handle is a claim as the desk takes it. Outside the job's queue it is no claim at all.
func handle(j *store.RemoteJob, claim remote.Claim) any {
	if !j.HasItem || claim.Token <= 0 {
		return nil
	}
	return store.Claim{ID: claim.Item, Token: claim.Token}
}

func answer(j *store.RemoteJob, err error) (remote.Reply, error) {
	reply := remote.Reply{Stop: j.StopRequested, Lost: errors.Is(err, framework.ErrLost)}
	if reply.Lost {
		err = nil
	}
	return reply, err
}

func (r *request) exchange() (any, error) {
	var body remote.Exchange
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	var claim *remote.Claim
	if body.Report != nil {
		claim = &body.Report.Claim
	}
	j, err := r.findJob(claim)
	if err != nil {
		return nil, err
	}
	var item *framework.Item
	var result *framework.Result
	if claim != nil {
		item = &framework.Item{Handle: handle(j, *claim), Retry: body.Report.Retry, Workflow: body.Report.Workflow, Checkpoints: body.Report.Checkpoints}
		if result, err = r.believe(body.Report); err != nil {
			return nil, err
		}
	}
	var want store.Want
	var token int64
	if take := body.Take; take != nil {
		if take.Token <= 0 || len(take.Tags) > 100 {
			return nil, invalid("take needs a token above 0, and may have 100 tags")
		}
		// A job that was given up for dead is back. One that has ended takes nothing.
		if j.State != store.Running {
			if _, err := r.store.Heartbeat(r.ctx, j.ID, ""); err != nil {
				return nil, err
			}
		}
		want, token = store.Want{Reference: take.Reference, Prefix: take.Prefix, Tags: take.Tags}, take.Token
	}
	next, err := r.desk(j, want).ExchangeRemote(r.ctx, item, result, token)
	reply, err := answer(j, err)
	if result != nil && !reply.Lost {
		reply.Outcome = new(remote.OutcomeOf(result))
	}
	if next != nil {
		reply.Next = &remote.Taken{
			Item: next.Handle.(store.Claim).ID, Reference: next.Reference, Key: next.Key, Workflow: next.Workflow,
			Retry: next.Retry, Spent: next.Spent, Data: remote.Data(next.Data), Checkpoints: next.Checkpoints,
		}
	}
	return reply, err
}

var outcomes = []framework.Status{framework.Successful, framework.BusinessException, framework.SystemException, framework.InDoubt, framework.Postponed}

// believe makes a result of a report. What follows a failure is for the queue alone to say.
func (r *request) believe(report *remote.Report) (*framework.Result, error) {
	if !slices.Contains(outcomes, report.Status) || report.Status == framework.Postponed && report.At.IsZero() {
		return nil, invalid("a report needs one of the statuses %q, and a postponement its time", outcomes)
	}
	result := &framework.Result{
		Final: report.Final, Output: framework.Data(report.Output), Screenshot: pictureName(report.Screenshot),
		Worker: report.Worker, Number: report.Number, Started: report.Started, Ended: report.Ended, Steps: report.Steps,
	}
	report.Into(result)
	if result.Then, result.Exhausted, result.Message = "", false, shorten(result.Message); result.Status != framework.Successful {
		return result, nil
	}
	allowed := map[string]bool{}
	for _, f := range report.FollowUps {
		result.FollowUps = append(result.FollowUps, framework.FollowUp{Queue: f.Queue, Reference: f.Reference, Data: framework.Data(f.Data)})
		if allowed[f.Queue] {
			continue
		}
		q, err := r.store.Queue(r.ctx, f.Queue)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return nil, err
		}
		if allowed[f.Queue] = err == nil && r.who.Can(store.CreateItems, q.Folder); !allowed[f.Queue] {
			result.Status, result.Final, result.Code, result.FollowUps = framework.SystemException, true, "FOLLOW_UP", nil
			result.Message = fmt.Sprintf("all steps succeeded, but a follow-up item was refused: there is no queue %.200q to which the user %q may add items", f.Queue, r.who.Name)
			break
		}
	}
	return result, nil
}

var notInNames = regexp.MustCompile(`.*[/\\]|[^\pL\pN._-]`)

// pictureName keeps a robot's path from naming a file on this machine, which a report would embed.
func pictureName(path string) string {
	if path == "" {
		return ""
	}
	return fmt.Sprintf("remote-%.200s", notInNames.ReplaceAllString(path, ""))
}

func (r *request) saveCheckpoints() (any, error) {
	var body remote.Save
	j, err := r.job(&body, &body.Claim)
	if err != nil {
		return nil, err
	}
	return answer(j, r.desk(j, store.Want{}).SaveCheckpoints(r.ctx, &framework.Item{Handle: handle(j, body.Claim), Checkpoints: body.Checkpoints}))
}

func (r *request) saveProgress() (any, error) {
	var body remote.Progress
	j, err := r.job(&body, &body.Claim)
	if err != nil {
		return nil, err
	}
	return answer(j, r.desk(j, store.Want{}).SetProgress(r.ctx, &framework.Item{Handle: handle(j, body.Claim)}, body.Text))
}

func (r *request) saveScreenshot() (any, error) {
	var body remote.Screenshot
	j, err := r.job(&body, &body.Claim)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(http.DetectContentType(body.Picture), "image/") {
		return nil, invalid("the screenshot is not a picture")
	}
	if handle(j, body.Claim) == nil {
		return answer(j, framework.ErrLost)
	}
	it, err := r.store.Item(r.ctx, body.Item)
	if err != nil {
		return nil, err
	}
	if it.Token != body.Token {
		return answer(j, framework.ErrLost)
	}
	return answer(j, r.store.SaveScreenshot(r.ctx, it.ID, pictureName(body.Name), body.Picture))
}

func (r *request) heartbeat() (any, error) {
	var body remote.Heartbeat
	j, err := r.job(&body, nil)
	if err != nil {
		return nil, err
	}
	j.StopRequested, err = r.store.Heartbeat(r.ctx, j.ID, shorten(body.Activity))
	return answer(j, err)
}

func (r *request) declareSteps() (any, error) {
	var body remote.Steps
	j, err := r.job(&body, nil)
	if err != nil {
		return nil, err
	}
	if len(r.body) > 4*maxText {
		return nil, invalid("a bot's steps may take up %d bytes", 4*maxText)
	}
	return answer(j, r.store.Register(r.ctx, store.Bot{Name: j.Bot, Steps: body.Steps, Workflows: body.Workflows}))
}

func (r *request) endJob() (any, error) {
	var body remote.End
	j, err := r.job(&body, nil)
	if err != nil {
		return nil, err
	}
	if states := []string{"Successful", "Stopped", "Faulted"}; !slices.Contains(states, body.State) || len(body.Reason) > 64 {
		return nil, invalid("a job ends in one of the states %q, with a short reason", states)
	}
	return remote.Reply{}, r.store.EndJob(r.ctx, j.ID, body.State, body.Reason, shorten(body.Message))
}
