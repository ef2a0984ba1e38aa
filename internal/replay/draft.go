package replay

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

// variant is one way to tell a job. The store does not say whether the time that steps took
// mattered, or how long a robot listened, so the plainest telling that replays truly is taken.
type variant struct {
	timed  bool // each attempt happens at its recorded time
	listen bool // the robot waits for a queue's retries
	stop   bool // each run is stopped after its last recorded attempt
}

var variants = []variant{{}, {stop: true}, {timed: true}, {timed: true, stop: true}, {timed: true, listen: true}, {timed: true, listen: true, stop: true}}

// draft is a scenario in the making.
type draft struct {
	*recorder
	variant
	file  *File
	jobs  []*store.Job
	zone  *time.Location
	parts []part
	// order is every recorded attempt, by its time.
	order []turn
	// whole is true when one worker made exactly these attempts, so that the job itself can be expected.
	whole bool
}

// part is the stretch of an item's history that is recorded.
type part struct {
	*history
	name     string
	from, to int
}

type turn struct {
	try
	name    string
	attempt int
}

func (r *recorder) draft(jobs []*store.Job, v variant) (*draft, error) {
	last := jobs[len(jobs)-1]
	d := &draft{recorder: r, variant: v, jobs: jobs, zone: time.UTC, whole: len(r.Items) == 0}
	d.file = &File{path: "the recording", Version: version, Bot: last.Bot, Redacted: r.Redact}
	if last.State == store.Running && !r.store.Died(last) && d.whole {
		return nil, errors.New("it is still running")
	}
	if len(r.bot.Steps) == 0 && len(r.histories) > 0 {
		return nil, errors.New("its robot did not say what steps it has")
	}
	d.setting()
	if err := d.items(); err != nil {
		return nil, err
	}
	if err := d.runs(); err != nil {
		return nil, err
	}
	kind := either(r.queue.IsBatch(), "batch", "queue")
	d.file.About = fmt.Sprintf("Job %d on the %s %s.", last.ID, kind, r.hide.message(r.queue.Name))
	if len(jobs) > 1 {
		d.file.About = fmt.Sprintf("Jobs %d to %d on the %s %s.", jobs[0].ID, last.ID, kind, r.hide.message(r.queue.Name))
	}
	if !d.whole {
		d.file.About += " Only the outcomes of these items are expected, and not the trace."
	}
	return d, nil
}

// setting writes the steps, the queue and the rules.
func (d *draft) setting() {
	f := d.file
	for _, s := range d.bot.Steps {
		if s.Workflow == "" {
			f.Steps = append(f.Steps, step{s.Name, s.Once, s.Verify})
			continue
		}
		if f.Workflows == nil {
			f.Workflows = map[string][]step{}
		}
		f.Workflows[s.Workflow] = append(f.Workflows[s.Workflow], step{s.Name, s.Once, s.Verify})
	}
	if s := d.queue.Settings; !d.queue.IsBatch() {
		f.Queue = &Queue{MaxRetries: &s.MaxRetries, RetryApplication: &s.RetryApplication, RetryBusiness: &s.RetryBusiness, FailDead: &s.FailDead}
	}
	if len(d.rules.Rules)+len(d.rules.Errors) > 0 {
		f.Rules = rulesOf(d.rules)
	}
	if slices.ContainsFunc(d.rules.Policies, func(p retry.Policy) bool { return isLocal(p.TimeZone) && p.Days+p.Hours != "" }) {
		d.zone = localZone(d.jobs[0].Started)
		f.Zone = d.zone.String()
	}
	f.Start = d.moment(d.jobs[0].Started)
}

func (d *draft) moment(t time.Time) moment { return momentOf(t.In(d.zone)) }

// localZone names this machine's zone, or else its offset at t.
func localZone(t time.Time) *time.Location {
	link, _ := os.Readlink("/etc/localtime")
	_, name, _ := strings.Cut(link, "zoneinfo/")
	_, offset := t.Local().Zone()
	for _, name := range []string{os.Getenv("TZ"), name, fmt.Sprintf("Etc/GMT%+d", -offset/3600)} {
		if zone, err := time.LoadLocation(name); err == nil && name != "" && zone != time.Local {
			return zone
		}
	}
	return time.UTC
}

// rulesOf leaves out the rules and policies that decide nothing.
func rulesOf(in retry.Rules) *rules {
	out := &rules{}
	for _, e := range in.Errors {
		out.Errors = append(out.Errors, definition{Code: e.Code, Type: e.Type, Pattern: e.Pattern})
	}
	for _, r := range in.Rules {
		if r.Active {
			out.Rules = append(out.Rules, rule{Bot: r.Bot, Step: r.Step, Code: r.Code, Policy: r.Policy, AllowEdit: r.AllowEdit})
		}
	}
	for _, p := range in.Policies {
		if slices.ContainsFunc(out.Rules, func(r rule) bool { return fold(r.Policy) == fold(p.Name) }) {
			out.Policies = append(out.Policies, policy{
				Name: p.Name, MaxRetries: p.MaxRetries, RetryAfter: span(p.RetryAfter), Multiplier: either(p.Exponential, cmp.Or(p.Multiplier, 2), 0),
				MaxDelay: span(p.MaxDelay), Days: p.Days, Hours: p.Hours, TimeZone: p.TimeZone, Eligible: p.Eligible, Active: either(p.Active, nil, new(false)),
			})
		}
	}
	return out
}

// sourceKeys say where work and files are, which a replay must not inherit.
var sourceKeys = []string{
	"OrchestratorQueueName", "OrchestratorQueueFolder", "InputFile", "InputSheet", "KeyColumn", "Batch",
	"HiddenRows", "TotalsRows", "LogFolder", "ExScreenshotsFolderPath",
}

func (d *draft) config(j *store.Job) (values Data) {
	for _, name := range slices.Sorted(maps.Keys(j.Config)) {
		key := frameworkKeys()[fold(name)]
		if key == "" || slices.Contains(sourceKeys, key) || !d.whole && key == "MaxConsecutiveSystemExceptions" {
			continue
		}
		if v, err := table.ValueOf(j.Config[name]); err == nil {
			values = append(values, table.Field{Name: key, Value: edited(v, d.Mask)})
		}
	}
	return values
}

func earliest(a, b try) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Job, b.Job), cmp.Compare(a.number(), b.number()), cmp.Compare(a.Retry, b.Retry))
}

// number orders the tries of one millisecond. One that was cut off was its job's last.
func (t try) number() int {
	if t.cutOff {
		return 1 << 30
	}
	return t.Number
}

func (d *draft) items() error {
	for _, h := range d.histories {
		from, to := h.window(d.jobs)
		if from < to {
			d.parts = append(d.parts, part{history: h, from: from, to: to})
		} else if len(d.Items) > 0 {
			return errors.New("the chosen items were last worked in different jobs")
		}
	}
	slices.SortStableFunc(d.parts, func(a, b part) int { return earliest(a.tries[a.from], b.tries[b.from]) })
	taken := map[string]bool{}
	add := func(link *store.Item, data table.Data, e *earlier) string {
		it := item{Reference: d.hide.reference(link.Reference), Data: d.hide.data(data), Earlier: e}
		if link.Priority != store.Normal {
			it.Priority = string(link.Priority)
		}
		d.file.Items = append(d.file.Items, it)
		name := freeName(it.Reference, len(d.file.Items), func(name string) bool { return taken[name] })
		taken[name] = true
		return name
	}
	for i := range d.parts {
		p := &d.parts[i]
		first := p.tries[p.from]
		data, ok := p.data(p.from, p.to)
		if !ok {
			return fmt.Errorf("the data of item %s has been changed since, and what the bot saw is not kept", first.link.Reference)
		}
		p.name = add(first.link, data, d.earlier(p))
		for n := p.from; n < p.to; n++ {
			t := turn{p.tries[n], p.name, n - p.from + 1}
			if t.Worker == 0 && !t.cutOff {
				return fmt.Errorf("attempt %d of item %s (%s) has no record of its steps", t.attempt, t.link.Reference, cmp.Or(t.Code, string(t.Status)))
			}
			d.whole = d.whole && t.Worker <= 1 && slices.ContainsFunc(d.jobs, func(j *store.Job) bool { return j.ID == t.Job })
			d.order = append(d.order, t)
			d.attempt(p, n)
		}
	}
	slices.SortStableFunc(d.order, func(a, b turn) int { return earliest(a.try, b.try) })
	for _, it := range d.untried {
		if d.whole {
			add(it, it.Data, nil)
			d.file.Items[len(d.file.Items)-1].Priority = either(it.IsRow(), "", string(store.Low)) // behind every retry
		}
	}
	if d.file.Items == nil {
		return errors.New("it worked no item")
	}
	return nil
}

func (d *draft) isOnce(name string) bool {
	return slices.ContainsFunc(d.bot.Steps, func(s store.StepInfo) bool { return s.Name == name && s.Once })
}

func (d *draft) earlier(p *part) *earlier {
	t := p.tries[p.from]
	e := &earlier{Retries: t.Retry, Workflow: t.Workflow}
	if spent := p.spent(p.from); spent != e.Retries {
		e.Spent = &spent
	}
	for _, s := range d.bot.Steps {
		known := slices.ContainsFunc(e.Steps, func(o earlierStep) bool { return o.Name == s.Name })
		if state := p.state(s.Name, p.from); s.Once && state != "" && !known {
			e.Steps = append(e.Steps, earlierStep{Name: s.Name, State: state})
			if state == stepDone {
				e.Steps[len(e.Steps)-1].Outputs = d.outputsOf(p, s.Name)
			}
		}
	}
	if e.Retries == 0 && e.Spent == nil && e.Workflow == "" && e.Steps == nil {
		return nil
	}
	return e
}

// outputsOf is what a Once step set. A checkpoint holds it unmasked, and the item masked.
func (d *draft) outputsOf(p *part, step string) Data {
	link := p.tries[p.to-1].link
	outputs := slices.Clone(table.Data(checkpointOf(link, step).Output))
	for i, f := range outputs {
		if v, _ := link.Output.Get(f.Name); strings.Contains(v.Text, mask) {
			outputs[i].Value = v
		}
	}
	return d.hide.outputs(outputs)
}

// attempt writes the faults and results of try n.
func (d *draft) attempt(p *part, n int) {
	f, t := d.file, p.tries[n]
	here := func(at, step, do string) fault {
		return fault{At: at, Item: p.name, Attempt: counts{n - p.from + 1}, Step: step, Do: do}
	}
	if d.timed {
		wait := here(atStart, "", doWait)
		wait.Until = d.moment(either(t.cutOff, t.Started, t.Ended))
		f.Faults = append(f.Faults, wait)
	}
	finished := func(at, step, do string) {
		e := here(at, step, do)
		e.Outputs = d.outputsOf(p, step)
		f.Results = append(f.Results, e)
	}
	if t.cutOff {
		d.crash(p, n, here, finished)
	}
	ordinary, verifies := -1, map[string]int{}
	for k, r := range t.Steps {
		e := here("", r.Name, "")
		e.Code, e.Message = d.Mask(r.Code), d.hide.message(strings.TrimPrefix(r.Message, "Verify failed: "))
		if isVerify(r) {
			verifies[r.Name]++
			if e.At = atVerify; slices.ContainsFunc(slices.Delete(slices.Clone(t.Steps), k, k+1), func(o framework.StepRun) bool { return isVerify(o) && o.Name == r.Name }) {
				e.Call = counts{verifies[r.Name]}
			}
		}
		switch r.Outcome {
		case "ok", "verified":
			if e.Do = either(isVerify(r), doDone, ""); d.isOnce(r.Name) {
				e.Outputs = d.outputsOf(p, r.Name)
				f.Results = append(f.Results, e)
			} else {
				ordinary = k
			}
		case "business", "verified_not_done":
			e.Do = either(isVerify(r), doNotDone, doBusiness)
			if !d.isOnce(r.Name) && n == p.to-1 {
				e.Outputs, ordinary = d.otherOutputs(p, t), -1
			}
			f.Results = append(f.Results, e)
		case "postponed":
			e.Do, e.Until = doPostpone, d.moment(t.At)
			f.Faults = append(f.Faults, e)
		case "system", "not_done", "verify_failed":
			e.Do = either(r.Outcome == "not_done", doNotDone, doError)
			if e.After = r.Outcome == "system" && d.isOnce(r.Name) && p.happened(r.Name, n, k+2); e.After {
				finished("", r.Name, "")
			}
			f.Faults = append(f.Faults, e)
		}
	}
	if last := len(t.Steps) - 1; (t.Code == "TIMEOUT" || t.Code == "CANCELLED") && (last < 0 || t.Steps[last].Name != t.Step) {
		e := here("", t.Step, doNotDone) // time ran out before the step began
		e.Code, e.Message = t.Code, d.hide.message(t.Message)
		f.Faults = append(f.Faults, e)
	}
	if outputs := d.otherOutputs(p, t); ordinary >= 0 && n == p.to-1 && t.Status == framework.Successful && len(outputs) > 0 {
		e := here("", t.Steps[ordinary].Name, "")
		e.Outputs = outputs
		f.Results = append(f.Results, e)
	}
}

// otherOutputs are those that no Once step set. The store does not say which step did.
func (d *draft) otherOutputs(p *part, t try) Data {
	outputs := d.hide.outputs(t.output())
	for _, c := range t.link.Checkpoints {
		own := d.outputsOf(p, c.Step)
		outputs = slices.DeleteFunc(outputs, func(f table.Field) bool { return slices.Contains(own, f) })
	}
	return outputs
}

// crash places the crash that cut try n off, as late as its checkpoints show that it came.
func (d *draft) crash(p *part, n int, here func(at, step, do string) fault, finished func(at, step, do string)) {
	t, crash, saves := p.tries[n], here(atStart, "", doCrash), 0
	for _, s := range d.bot.Steps {
		before := p.state(s.Name, n)
		if s.Workflow != t.Workflow || !s.Once || before == stepDone {
			continue
		}
		if s.Name == t.doubted() || !p.happened(s.Name, n, 1) {
			if s.Name == t.doubted() && before == "" {
				crash = here("", s.Name, doCrash)
				if crash.After = p.happened(s.Name, n, 1); crash.After {
					finished("", s.Name, "")
				}
			}
			break
		}
		if saves++; before == "" {
			saves++
			finished("", s.Name, "")
		} else {
			finished(atVerify, s.Name, doDone)
		}
		crash = here(atCheckpoint, "", doCrash)
		crash.Call, crash.After = counts{saves}, true
	}
	d.file.Faults = append(d.file.Faults, crash)
}
