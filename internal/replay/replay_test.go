package replay

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/replay/format"
)

func check(t *testing.T, text string, o Options) error {
	t.Helper()
	f, err := format.Parse("s.yaml", []byte(text))
	if err == nil {
		_, err = Verify(t.Context(), f, o, false)
	}
	return err
}

func TestWrongScenarios(t *testing.T) {
	const ok = "\nexpect: {job: {}}"
	for text, want := range map[string]string{
		"":                                    "s.yaml: the file is empty",
		"rows: 1\n---\nrows: 2":               "s.yaml:2: a file holds one scenario",
		"about: Caf\xe9 Nord\nrows: 1":        "save the file as UTF-8",
		"rows:\n\t- {A: 1}":                   "indent with spaces",
		"rows: 1\n\tkey: A":                   "indent with spaces",
		"future: 1\nversion: 2":               "s.yaml:2: this scenario is of version 2",
		"rows: 1\nfualts: []":                 `s.yaml:2: unknown key "fualts" in a scenario; did you mean "faults"?`,
		"rows: 1\nfaults:\n- {atempt: 1}":     `s.yaml:3: unknown key "atempt" in an entry of faults; did you mean "attempt"?`,
		"rows: 1\nfaults:\n- {do: crahs}":     `s.yaml:3: ` + "`do: crahs`" + ` cannot happen here; did you mean "crash"?`,
		"rows: 1\nfaults:\n- {attempt: 0}":    "s.yaml:3: write a number from 1",
		"rows: 1\nqueue:":                     "s.yaml:2: queue is empty; write {}",
		"rows: 1\nqueue: {max_retries: 1.5}":  "s.yaml:2: max_retries must be a whole number",
		"rows: 1\nqueue: {max_retries: 99}":   "s.yaml:2: queue \"scenario\": the maximum of retries is 99",
		"rows: 1\nrows: 2":                    `s.yaml:2: "rows" is given twice`,
		"rows: [{A: 1, A: 2}]":                `s.yaml:1: "A" is given twice`,
		"rows: &a [*a]":                       "contains itself",
		"rows: 1\nzone: Mars":                 `s.yaml:2: the zone "Mars" is not known`,
		"rows: 1\nstart: 09/01/2026":          `s.yaml:2: "09/01/2026" is not a time`,
		"rows: 1\nruns: [{wait: soon}]":       `s.yaml:2: "soon" is not a duration`,
		"rows: 1":                             "s.yaml: the scenario expects nothing",
		"key: A\nrows: [{A: 1}, {A: '1'}]":    "s.yaml:1: the scenario: the key A is repeated",
		"workbook: none.xlsx":                 "s.yaml:1: ",
		"rows: 1\nconfig: {MaxRetryNumbr: 2}": "s.yaml:2: MaxRetryNumbr is not a framework key; did you mean MaxRetryNumber?",

		"rows: 1\nexpect:\n  items:\n    1: {stauts: x}":                              `s.yaml:4: unknown key "stauts"`,
		"rows: 1\nfaults: [{at: open, item: 1, do: error}]":                           "s.yaml:2: open belongs to no item",
		"rows: 1\nfaults: [{at: open, do: crash}]" + ok:                               "s.yaml:2: the job crashed in each of",
		"rows: 1\nfaults: [{item: 2, do: error}]" + ok:                                `s.yaml:2: this fault never fired: there is no item "2"`,
		"rows: 1\nfaults: [{step: procoss, do: error}]" + ok:                          `this fault never fired: there is no step "procoss"; did you mean "process"?`,
		"rows: 1\nfaults:\n\n- {attempt: [1, 2], do: error}" + ok:                     "s.yaml:4: this fault never fired in attempt 2",
		"rows: 1\nresults: [{step: pay}]" + ok:                                        `s.yaml:2: there is no step "pay"`,
		"rows: 1\nconfig: {TransactionTimeout: 0}\nfaults: [{do: timeout}]" + ok:      "s.yaml:3: this can never time out",
		"rows: 1\nqueue: {}\nfaults: [{do: postpone, for: 1s}]\nruns: [{listen: 1m}]": "this scenario does not end",
		"rows: 1\nruns: [{}, {person: [{item: 1, do: retry}]}]":                       "s.yaml:2: item 1 (1) is Successful",

		"rows: 2\nexpect:\n  trace: O P1 X O P2 X":                                                   "s.yaml:3: the trace differs at word 3\n  expected: O P1 X O P2 X\n  got:      O P1 P2 X\n                 ^",
		"rows: 1\nresults: [{outputs: {Token: abc}}]\nexpect: {items: {1: {outputs: {Token: xyz}}}}": "got:      {Token: '****'}",
		"rows: 1\nexpect:\n  trace: O P1":                                                            "the trace differs at word 3",
		"rows: 1\nexpect:\n  states: Init End":                                                       "the list of states differs at word 2",
		"rows: 1\nexpect:\n  job: {exit: 3}":                                                         "s.yaml:3: job 1 differs in its exit\n  expected: 3\n  got:      0",
		"rows: 1\nexpect:\n  job: [{}, {}]":                                                          "the number of jobs differs",
		"rows: 1\nexpect:\n  items:\n    2: {}":                                                      `s.yaml:4: there is no item "2"`,
		"rows: 1\nexpect:\n  items:\n    1: {retries: 1}":                                            "s.yaml:4: item 1 differs in its retries",
		"rows: 1\nexpect:\n  items:\n    1: {outputs: {A: 1}}":                                       "differs in its outputs",
		"rows: 1\nexpect:\n  items:\n    1: {waits: [1m]}":                                           "differs in its waits",
		"rows: 1\nexpect:\n  items:\n    1: {ran: {process: 2}}":                                     "differs in its ran",
		"rows: 1\nexpect:\n  items:\n    1: {finished: '2026-01-06'}":                                "differs in its finished",
	} {
		assert.ErrorContains(t, check(t, text, Options{}), want, text)
	}
}

// spy is a bot that notes all that it is asked to do.
type spy struct {
	calls  []string
	plugin bool
}

func (s *spy) bot() framework.Bot {
	hook := func(name string) framework.Hook {
		return func(_ context.Context, env *framework.Env) error {
			s.calls = append(s.calls, name)
			if !env.Replay {
				return errors.New("this is no replay")
			}
			return nil
		}
	}
	run := func(name string) func(context.Context, *framework.Transaction) error {
		return func(ctx context.Context, tx *framework.Transaction) error { return hook(name)(ctx, &tx.Env) }
	}
	hooks := framework.Bot{Name: "spy", Open: hook("open"), Close: hook("close"), Kill: hook("kill")}
	full := hooks
	full.Steps = []framework.Step{{Name: "check", Run: run("check")}, {
		Name: "pay", Run: run("pay"), Once: true,
		Verify: func(ctx context.Context, tx *framework.Transaction) (bool, error) {
			return true, run("verify")(ctx, tx)
		},
	}}
	full.Workflows = map[string][]framework.Step{"again": {{Name: "pay", Run: run("pay")}}}
	if hooks.Describe = func() framework.Bot { return full }; s.plugin {
		return hooks
	}
	return full
}

func TestWhatReallyRuns(t *testing.T) {
	const (
		crash   = "rows: 1\nfaults: [{step: pay, do: crash, after: true}]\nexpect: {items: {1: {status: Successful}}}\n"
		results = "results: [{step: pay}, {at: verify, do: done}]\n"
		steps   = "steps: [check, {name: pay, once: true, verify: true}]\n"
	)
	for name, c := range map[string]struct {
		text, calls, err string
		o                Options
		plugin           bool
	}{
		"no Once step":         {text: crash + results, calls: "kill open check kill open check close kill"},
		"plugin is ended":      {text: crash + results, plugin: true, calls: "kill open check kill kill open check close"},
		"live":                 {text: crash, o: Options{Live: true}, calls: "kill open check pay kill open check verify close kill"},
		"scripted":             {text: crash, o: Options{Scripted: true}},
		"scripted plugin":      {text: crash + steps, o: Options{Scripted: true}, plugin: true},
		"scripted by its file": {text: crash + steps + "scripted: true", o: Options{Live: true}},
		"no result":            {text: crash + "steps: [check, pay]", calls: "kill open check kill", err: `reached the Once step "pay" in attempt 1`},
		"no result of Verify":  {text: crash + "results: [{step: pay}]", calls: "kill open check kill open check kill kill", err: `reached the Verify of "pay"`},
		"Once in the file":     {text: crash + "steps: [{name: check, once: true}]", calls: "kill open kill", err: `reached the Once step "check"`},
		"Once in a workflow":   {text: "items: [{earlier: {workflow: again}}]", calls: "kill open kill", err: `reached the Once step "pay"`},
	} {
		t.Run(name, func(t *testing.T) {
			s := &spy{plugin: c.plugin}
			c.o.NewBot = s.bot
			if err := check(t, c.text, c.o); c.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, c.err)
			}
			assert.Equal(t, c.calls, strings.Join(s.calls, " "))
		})
	}
}

func oneStep(run func(context.Context, *framework.Transaction) error) func() framework.Bot {
	return func() framework.Bot {
		return framework.Bot{Name: "b", Steps: []framework.Step{{Name: "work", Run: run}}}
	}
}

func TestBlockingSteps(t *testing.T) {
	polite := oneStep(func(ctx context.Context, _ *framework.Transaction) error { <-ctx.Done(); return ctx.Err() })
	deaf := oneStep(func(context.Context, *framework.Transaction) error { <-t.Context().Done(); return nil })
	for _, bot := range []func() framework.Bot{polite, deaf} {
		assert.ErrorContains(t, check(t, "rows: 2", Options{NewBot: bot, RealTimeLimit: 5 * time.Millisecond}), "step work of item 1, attempt 1 still ran after 5ms")
	}
	assert.NoError(t, check(t, "config: {TransactionTimeout: 5ms}\nrows: 1\nexpect: {items: {1: {code: TIMEOUT}}}", Options{NewBot: polite}))
}

func TestSettingsAndFollowUps(t *testing.T) {
	newBot := func() framework.Bot {
		var settings struct{ Limit, Depth, Width int }
		bot := oneStep(func(_ context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Sum", settings.Limit+settings.Depth+settings.Width)
			return tx.AddFollowUp("next", "N-1", "text")
		})()
		bot.Settings = &settings
		return bot
	}
	t.Setenv("REFRAME_CONFIG_Limit", "1")
	t.Setenv("REFRAME_CONFIG_Depth", "2")
	t.Setenv("REFRAME_CONFIG_MaxRetryNumber", "5")
	settings, err := LoadSettings("", []string{"Width=300"}, nil)
	require.NoError(t, err)
	assert.NoError(t, check(t, `
config: {depth: 20, Width: 30}
rows: 2
faults: [{item: 2, do: error}]
expect:
  items:
    1: {outputs: {Sum: 321.0}, follow_ups: [{queue: next, reference: N-1}]}
    2: {retries: 0}`, Options{NewBot: newBot, Settings: settings}))
}

func TestUpdateKeepsTheRest(t *testing.T) {
	const before = `# head
rows:   2   # two

expect:
  items:
    1: {status: successful, outputs: {At: "****", N: 1}} # the first
    9: {status: Successful}

# about the results
results: [{outputs: {At: now, N: 2, ApiKey: hunter22}}]
`
	const after = `# head
rows:   2   # two

expect:
  items:
    1: {status: successful, retries: 0, outputs: {At: "****", N: 2, ApiKey: '****'}} # the first
    2: {status: Successful, retries: 0, outputs: {At: now, N: 2, ApiKey: '****'}}

# about the results
results: [{outputs: {At: now, N: 2, ApiKey: hunter22}}]
`
	for _, newline := range []string{"\n", "\r\n"} {
		path := filepath.Join(t.TempDir(), "s.yaml")
		require.NoError(t, os.WriteFile(path, []byte(strings.ReplaceAll(before, "\n", newline)), 0o600))
		for _, wantChange := range []bool{true, false} {
			f, err := format.Read(path)
			require.NoError(t, err)
			changed, err := Verify(t.Context(), f, Options{}, true)
			require.NoError(t, err)
			assert.Equal(t, wantChange, changed)
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, strings.ReplaceAll(after, "\n", newline), string(text))
		}
	}
}
