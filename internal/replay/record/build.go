package record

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
	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
	"github.com/reframe/reframe/internal/retry"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/table"
)

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// variant is one way to tell a job. The store does not say whether the time that steps took
// mattered, or how long a robot listened, so the plainest telling that replays truly is taken.
type variant struct {
	timed  bool // each attempt happens at its recorded time
	listen bool // the robot waits for a queue's retries
	stop   bool // each run is stopped after its last recorded attempt
}

var variants = []variant{{}, {stop: true}, {timed: true}, {timed: true, stop: true}, {timed: true, listen: true}, {timed: true, listen: true, stop: true}}

// builder is a scenario in the making.
type builder struct {
	*recorder
	variant
	file  *format.File
	jobs  []*store.Job
	zone  *time.Location
	parts []part
	// order is every recorded attempt, by its time.
	order []namedAttempt
	// whole is true when one worker made exactly these attempts, so that the job itself can be expected.
	whole bool
}

// part is the stretch of an item's history that is recorded.
type part struct {
	*history
	name     string
	from, to int
}

type namedAttempt struct {
	attempt
	name    string
	ordinal int
}

func (r *recorder) build(jobs []*store.Job, v variant) (*builder, error) {
	last := jobs[len(jobs)-1]
	d := &builder{recorder: r, variant: v, jobs: jobs, zone: time.UTC, whole: len(r.Items) == 0}
	d.file = &format.File{Version: format.CurrentVersion, Bot: last.Bot, Redacted: r.Redact}
	if last.State == store.Running && !r.store.Died(last) && d.whole {
		return nil, errors.New("it is still running")
	}
	if len(r.bot.Steps) == 0 && len(r.histories) > 0 {
		return nil, errors.New("its robot did not say what steps it has")
	}
	d.setEnvironment()
	if err := d.addItems(); err != nil {
		return nil, err
	}
	if err := d.addRuns(); err != nil {
		return nil, err
	}
	kind := either(r.queue.IsBatch(), "batch", "queue")
	d.file.About = fmt.Sprintf("Job %d on the %s %s.", last.ID, kind, r.redactor.message(r.queue.Name))
	if len(jobs) > 1 {
		d.file.About = fmt.Sprintf("Jobs %d to %d on the %s %s.", jobs[0].ID, last.ID, kind, r.redactor.message(r.queue.Name))
	}
	if !d.whole {
		d.file.About += " Only the outcomes of these items are expected, and not the trace."
	}
	return d, nil
}

// setEnvironment writes the steps, the queue and the rules.
func (d *builder) setEnvironment() {
	f := d.file
	f.AddSteps(d.bot.Steps)
	if s := d.queue.Settings; !d.queue.IsBatch() {
		f.Queue = &format.Queue{MaxRetries: &s.MaxRetries, RetryApplication: &s.RetryApplication, RetryBusiness: &s.RetryBusiness, FailDead: &s.FailDead}
	}
	if len(d.rules.Rules)+len(d.rules.Errors) > 0 {
		f.Rules = format.RulesOf(d.rules)
	}
	if slices.ContainsFunc(d.rules.Policies, func(p retry.Policy) bool { return format.IsLocal(p.TimeZone) && p.Days+p.Hours != "" }) {
		d.zone = localZone(d.jobs[0].Started)
		f.Zone = d.zone.String()
	}
	f.Start = d.timeOf(d.jobs[0].Started)
}

func (d *builder) timeOf(t time.Time) format.Time { return format.TimeOf(t.In(d.zone)) }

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

// sourceKeys say where work and files are, which a replay must not inherit.
var sourceKeys = []string{
	"OrchestratorQueueName", "OrchestratorQueueFolder", "InputFile", "InputSheet", "KeyColumn", "Batch",
	"HiddenRows", "TotalsRows", "LogFolder", "ExScreenshotsFolderPath",
}

func (d *builder) config(j *store.Job) (values format.Data) {
	for _, name := range slices.Sorted(maps.Keys(j.Config)) {
		key := replay.FrameworkKeys()[table.Fold(name)]
		if key == "" || slices.Contains(sourceKeys, key) || !d.whole && key == "MaxConsecutiveSystemExceptions" {
			continue
		}
		if v, err := table.ValueOf(j.Config[name]); err == nil {
			values = append(values, table.Field{Name: key, Value: replay.EditText(v, d.Mask)})
		}
	}
	return values
}

func compareAttempts(a, b attempt) int {
	return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Job, b.Job), cmp.Compare(a.number(), b.number()), cmp.Compare(a.Retry, b.Retry))
}

// number orders the tries of one millisecond. One that was cut off was its job's last.
func (t attempt) number() int {
	if t.cutOff {
		return 1 << 30
	}
	return t.Number
}

func (d *builder) addItems() error {
	for _, h := range d.histories {
		from, to := h.window(d.jobs)
		if from < to {
			d.parts = append(d.parts, part{history: h, from: from, to: to})
		} else if len(d.Items) > 0 {
			return errors.New("the chosen items were last worked in different jobs")
		}
	}
	slices.SortStableFunc(d.parts, func(a, b part) int { return compareAttempts(a.attempts[a.from], b.attempts[b.from]) })
	taken := map[string]bool{}
	add := func(link *store.Item, data table.Data, e *format.Earlier) string {
		it := format.Item{Reference: d.redactor.reference(link.Reference), Data: d.redactor.data(data), Earlier: e}
		if link.Priority != store.Normal {
			it.Priority = string(link.Priority)
		}
		d.file.Items = append(d.file.Items, it)
		name := format.UniqueName(it.Reference, len(d.file.Items), func(name string) bool { return taken[name] })
		taken[name] = true
		return name
	}
	for i := range d.parts {
		p := &d.parts[i]
		first := p.attempts[p.from]
		data, ok := p.data(p.from, p.to)
		if !ok {
			return fmt.Errorf("the data of item %s has been changed since, and what the bot saw is not kept", first.link.Reference)
		}
		p.name = add(first.link, data, d.earlier(p))
		for n := p.from; n < p.to; n++ {
			t := namedAttempt{p.attempts[n], p.name, n - p.from + 1}
			if t.Worker == 0 && !t.cutOff {
				return fmt.Errorf("attempt %d of item %s (%s) has no record of its steps", t.ordinal, t.link.Reference, cmp.Or(t.Code, string(t.Status)))
			}
			d.whole = d.whole && t.Worker <= 1 && slices.ContainsFunc(d.jobs, func(j *store.Job) bool { return j.ID == t.Job })
			d.order = append(d.order, t)
			d.addAttempt(p, n)
		}
	}
	slices.SortStableFunc(d.order, func(a, b namedAttempt) int { return compareAttempts(a.attempt, b.attempt) })
	for _, it := range d.unreached {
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

func (d *builder) isOnce(name string) bool {
	return slices.ContainsFunc(d.bot.Steps, func(s store.StepInfo) bool { return s.Name == name && s.Once })
}

func (d *builder) earlier(p *part) *format.Earlier {
	t := p.attempts[p.from]
	e := &format.Earlier{Retries: t.Retry, Workflow: t.Workflow}
	if spent := p.spent(p.from); spent != e.Retries {
		e.Spent = &spent
	}
	for _, s := range d.bot.Steps {
		known := slices.ContainsFunc(e.Steps, func(o format.EarlierStep) bool { return o.Name == s.Name })
		if state := p.stepState(s.Name, p.from); s.Once && state != "" && !known {
			e.Steps = append(e.Steps, format.EarlierStep{Name: s.Name, State: state})
			if state == format.StepDone {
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
func (d *builder) outputsOf(p *part, step string) format.Data {
	link := p.attempts[p.to-1].link
	outputs := slices.Clone(table.Data(checkpointOf(link, step).Output))
	for i, f := range outputs {
		if v, _ := link.Output.Get(f.Name); strings.Contains(v.Text, format.Mask) {
			outputs[i].Value = v
		}
	}
	return d.redactor.outputs(outputs)
}

// addAttempt writes the faults and results of try n.
func (d *builder) addAttempt(p *part, n int) {
	f, t := d.file, p.attempts[n]
	here := func(at, step, do string) format.Fault {
		return format.Fault{At: at, Item: p.name, Attempt: format.Counts{n - p.from + 1}, Step: step, Do: do}
	}
	if d.timed {
		wait := here(format.AtStart, "", format.DoWait)
		wait.Until = d.timeOf(either(t.cutOff, t.Started, t.Ended))
		f.Faults = append(f.Faults, wait)
	}
	finished := func(at, step, do string) {
		e := here(at, step, do)
		e.Outputs = d.outputsOf(p, step)
		f.Results = append(f.Results, e)
	}
	if t.cutOff {
		d.addCrash(p, n, here, finished)
	}
	ordinary, verifies := -1, map[string]int{}
	for k, r := range t.Steps {
		e := here("", r.Name, "")
		e.Code, e.Message = d.Mask(r.Code), d.redactor.message(strings.TrimPrefix(r.Message, "Verify failed: "))
		if isVerify(r) {
			verifies[r.Name]++
			if e.At = format.AtVerify; slices.ContainsFunc(slices.Delete(slices.Clone(t.Steps), k, k+1), func(o framework.StepRun) bool { return isVerify(o) && o.Name == r.Name }) {
				e.Call = format.Counts{verifies[r.Name]}
			}
		}
		switch r.Outcome {
		case "ok", "verified":
			if e.Do = either(isVerify(r), format.DoDone, ""); d.isOnce(r.Name) {
				e.Outputs = d.outputsOf(p, r.Name)
				f.Results = append(f.Results, e)
			} else {
				ordinary = k
			}
		case "business", "verified_not_done":
			e.Do = either(isVerify(r), format.DoNotDone, format.DoBusiness)
			if !d.isOnce(r.Name) && n == p.to-1 {
				e.Outputs, ordinary = d.otherOutputs(p, t), -1
			}
			f.Results = append(f.Results, e)
		case "postponed":
			e.Do, e.Until = format.DoPostpone, d.timeOf(t.At)
			f.Faults = append(f.Faults, e)
		case "system", "not_done", "verify_failed":
			e.Do = either(r.Outcome == "not_done", format.DoNotDone, format.DoError)
			if e.After = r.Outcome == "system" && d.isOnce(r.Name) && p.happened(r.Name, n, k+2); e.After {
				finished("", r.Name, "")
			}
			f.Faults = append(f.Faults, e)
		}
	}
	if last := len(t.Steps) - 1; (t.Code == "TIMEOUT" || t.Code == "CANCELLED") && (last < 0 || t.Steps[last].Name != t.Step) {
		e := here("", t.Step, format.DoNotDone) // time ran out before the step began
		e.Code, e.Message = t.Code, d.redactor.message(t.Message)
		f.Faults = append(f.Faults, e)
	}
	if outputs := d.otherOutputs(p, t); ordinary >= 0 && n == p.to-1 && t.Status == framework.Successful && len(outputs) > 0 {
		e := here("", t.Steps[ordinary].Name, "")
		e.Outputs = outputs
		f.Results = append(f.Results, e)
	}
}

// otherOutputs are those that no Once step set. The store does not say which step did.
func (d *builder) otherOutputs(p *part, t attempt) format.Data {
	outputs := d.redactor.outputs(t.output())
	for _, c := range t.link.Checkpoints {
		own := d.outputsOf(p, c.Step)
		outputs = slices.DeleteFunc(outputs, func(f table.Field) bool { return slices.Contains(own, f) })
	}
	return outputs
}

// addCrash places the crash that cut try n off, as late as its checkpoints show that it came.
func (d *builder) addCrash(p *part, n int, here func(at, step, do string) format.Fault, finished func(at, step, do string)) {
	t, crash, saves := p.attempts[n], here(format.AtStart, "", format.DoCrash), 0
	for _, s := range d.bot.Steps {
		before := p.stepState(s.Name, n)
		if s.Workflow != t.Workflow || !s.Once || before == format.StepDone {
			continue
		}
		if s.Name == t.stepInDoubt() || !p.happened(s.Name, n, 1) {
			if s.Name == t.stepInDoubt() && before == "" {
				crash = here("", s.Name, format.DoCrash)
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
			finished(format.AtVerify, s.Name, format.DoDone)
		}
		crash = here(format.AtCheckpoint, "", format.DoCrash)
		crash.Call, crash.After = format.Counts{saves}, true
	}
	d.file.Faults = append(d.file.Faults, crash)
}
