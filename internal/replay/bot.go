package replay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
)

func (j *job) env() *framework.Env {
	return &framework.Env{Config: j.cfg, Log: cmp.Or(j.Log, zap.NewNop()), Worker: 1, Replay: true}
}

// script returns a bot with no code of its own: the file's steps, else those of like, else one.
func (j *job) script(like framework.Bot) framework.Bot {
	lists := map[string][]step{"": j.file.Steps}
	for name, steps := range j.file.Workflows {
		lists[name] = steps
	}
	if j.file.Steps == nil {
		for _, s := range store.Describe(like).Steps {
			lists[s.Workflow] = append(slices.Clip(lists[s.Workflow]), step{s.Name, s.Once, s.Verify})
		}
	}
	if lists[""] == nil {
		lists[""] = []step{{Name: "process"}}
	}
	bot := framework.Bot{Row: like.Row, Workflows: map[string][]framework.Step{}}
	for name, steps := range lists {
		for _, s := range steps {
			made := framework.Step{Name: s.Name, Once: s.Once, Run: func(context.Context, *framework.Transaction) error { return nil }}
			if s.Verify {
				made.Verify = func(context.Context, *framework.Transaction) (bool, error) { return false, nil }
			}
			bot.Workflows[name] = append(bot.Workflows[name], made)
		}
	}
	bot.Steps = bot.Workflows[""]
	delete(bot.Workflows, "")
	for _, f := range j.file.Faults {
		switch f.place() {
		case atReset:
			bot.Reset = func(context.Context, *framework.Env) error { return nil }
		case atScreenshot:
			bot.Screenshot = func(context.Context, *framework.Env, string) error { return nil }
		}
	}
	return bot
}

// wrap puts the scenario between the machine and a bot.
func (j *job) wrap(own framework.Bot) framework.Bot {
	bot := framework.Bot{
		Name: own.Name, Row: own.Row,
		Open: j.hook(atOpen, own.Open), Close: j.hook(atClose, own.Close), Kill: j.hook(atKill, own.Kill),
	}
	if own.Reset != nil {
		bot.Reset = j.hook(atReset, own.Reset)
	}
	if own.Screenshot != nil {
		bot.Screenshot = func(ctx context.Context, env *framework.Env, path string) error {
			return j.hook(atScreenshot, func(ctx context.Context, env *framework.Env) error { return own.Screenshot(ctx, env, path) })(ctx, env)
		}
	}
	if own.Describe != nil {
		bot.Describe = func() framework.Bot { return j.wrap(own.Describe()) }
	}
	if steps := store.Describe(own).Steps; steps != nil { // a plugin has none until it is open
		j.steps = steps
	}
	once := j.onceSteps()
	bot.Steps = j.wrapSteps(own.Steps, once)
	if len(own.Workflows) > 0 {
		bot.Workflows = map[string][]framework.Step{}
	}
	for name, steps := range own.Workflows {
		bot.Workflows[name] = j.wrapSteps(steps, once)
	}
	j.announce(once)
	return bot
}

// onceSteps names the steps that must not repeat. One that the file marks counts even if the bot no
// longer does, and so does a step of the same name in a workflow.
func (j *job) onceSteps() map[string]bool {
	once := map[string]bool{}
	for _, s := range j.steps {
		once[s.Name] = once[s.Name] || s.Once || s.Verify
	}
	lists := [][]step{j.file.Steps}
	for _, steps := range j.file.Workflows {
		lists = append(lists, steps)
	}
	for _, s := range slices.Concat(lists...) {
		once[s.Name] = once[s.Name] || s.Once
	}
	return once
}

func (j *job) announce(once map[string]bool) {
	if j.Announce == nil {
		return
	}
	real, not := []string{"the hooks"}, []string{}
	for _, s := range j.steps {
		switch {
		case slices.Contains(real, s.Name), slices.Contains(not, s.Name):
		case once[s.Name] && !j.Live:
			not = append(not, s.Name)
		default:
			real = append(real, s.Name)
		}
	}
	switch {
	case j.Scripted:
		j.Announce("Scripted: no hook or step of a bot runs.")
	case len(j.steps) == 0:
		j.Announce("The bot is really started, to learn its steps.")
	case len(not) > 0:
		j.Announce("Really running: " + strings.Join(real, ", ") + ". Not running, being marked Once: " + strings.Join(not, ", ") + ".")
	case j.Live:
		j.Announce("Really running, Once steps and Verify included: " + strings.Join(real, ", ") + ".")
	default:
		j.Announce("Really running: " + strings.Join(real, ", ") + ".")
	}
}

func (j *job) hook(at string, own framework.Hook) framework.Hook {
	return func(ctx context.Context, env *framework.Env) error {
		p := point{at: at}
		return j.pass(ctx, p, nil, func() error {
			if own == nil {
				return nil
			}
			j.running.CompareAndSwap(false, at == atOpen)
			err := j.really(ctx, p, func() error { return own(ctx, env) })
			if err == nil && (at == atClose || at == atKill) {
				j.running.Store(false)
			}
			return err
		})
	}
}

func (j *job) wrapSteps(steps []framework.Step, once map[string]bool) []framework.Step {
	wrapped := slices.Clone(steps)
	for i, own := range steps {
		real := !j.Scripted && (j.Live || !once[own.Name])
		if own.Run != nil {
			wrapped[i].Run = func(ctx context.Context, tx *framework.Transaction) error { return j.runStep(ctx, tx, own, real) }
		}
		if own.Verify != nil {
			wrapped[i].Verify = func(ctx context.Context, tx *framework.Transaction) (bool, error) {
				return j.verify(ctx, tx, own, real)
			}
		}
	}
	return wrapped
}

func (j *job) runStep(ctx context.Context, tx *framework.Transaction, own framework.Step, real bool) error {
	if j.dead.Load() {
		return errDead
	}
	p, s := j.here(atStep, own.Name), j.current
	delete(s.effects, own.Name)
	return j.pass(ctx, p, tx, func() (err error) {
		var outputs Data
		if real {
			was := s.unsure[own.Name]
			s.unsure[own.Name] = true // if it panics
			if err = j.really(ctx, p, func() error { return own.Run(ctx, tx) }); !j.dead.Load() {
				s.unsure[own.Name] = was || err != nil && !errors.Is(err, framework.ErrNotDone)
			}
		} else if result := j.result(p); result != nil {
			outputs, err = result.Outputs, j.answer(result, tx)
		} else if !j.Scripted {
			return j.noResult(p, "do: ok")
		}
		if err == nil && !j.dead.Load() {
			s.ran[own.Name]++
			s.effects[own.Name] = outputs
		}
		return err
	})
}

func (j *job) verify(ctx context.Context, tx *framework.Transaction, own framework.Step, real bool) (done bool, err error) {
	p, s := j.here(atVerify, own.Name), j.current
	err = j.pass(ctx, p, tx, func() (err error) {
		if real {
			return j.really(ctx, p, func() (err error) {
				done, err = own.Verify(ctx, tx)
				return err
			})
		}
		switch result := j.result(p); {
		case result != nil && result.Do == doError:
			return result.exception()
		case result != nil:
			done = result.Do == doDone
			setOutputs(tx, result.Outputs)
		case j.Scripted:
			_, done = s.effects[own.Name]
			setOutputs(tx, s.effects[own.Name])
		default:
			return j.noResult(p, "at: verify, do: done")
		}
		return nil
	})
	return done && err == nil, err
}

func (j *job) result(p point) *fault {
	if found := j.results.matches(p, j.number, false); found != nil {
		return found[0].fault
	}
	return nil
}

func (j *job) noResult(p point, example string) error {
	f, reached, expected := j.file, "the Once step", ""
	if p.at == atVerify {
		reached = "the Verify of"
	}
	n := child(child(&f.Expect, "items"), p.item)
	if status := child(n, "status"); status != nil {
		expected = "\n  expected: " + status.Value
		if code := child(n, "code"); code != nil {
			expected += " " + code.Value
		}
	}
	return j.fail(f.placed(n, "item %s reached %s %q in attempt %d, and the scenario has no result for it%s\n"+
		"If it should get so far, add this under results: {step: %s, %s}. Or replay live, which really runs it",
		p.item, reached, p.step, p.attempt, expected, p.step, example))
}
