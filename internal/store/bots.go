package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/reframe/reframe/framework"
)

// Bot is what a bot declared when it last started.
type Bot struct {
	Name      string     `json:"name"`
	Steps     []StepInfo `json:"steps"`
	Workflows []string   `json:"workflows"`
	// Outputs are the headers of the output columns that it has written.
	Outputs []string `json:"outputs"`
}

// StepInfo describes a step. Its JSON is a stored format.
type StepInfo struct {
	Name string `json:"name"`
	// Workflow is empty for the bot's usual steps.
	Workflow string `json:"workflow,omitempty"`
	Once     bool   `json:"once,omitempty"`
	Verify   bool   `json:"verify,omitempty"`
}

// Describe lists a bot's steps and workflows.
func Describe(bot framework.Bot) Bot {
	info := Bot{Name: bot.Name, Workflows: slices.Sorted(maps.Keys(bot.Workflows))}
	add := func(workflow string, steps []framework.Step) {
		for _, s := range steps {
			info.Steps = append(info.Steps, StepInfo{Name: s.Name, Workflow: workflow, Once: s.Once, Verify: s.Verify != nil})
		}
	}
	add("", bot.Steps)
	for _, name := range info.Workflows {
		add(name, bot.Workflows[name])
	}
	return info
}

func (b Bot) hasOnce() bool {
	return slices.ContainsFunc(b.Steps, func(s StepInfo) bool { return s.Once })
}

// lockBot makes the starts of one bot's jobs take turns.
func (t *tx) lockBot(name string) error {
	return t.do(`INSERT INTO bots (name) VALUES (?) ON CONFLICT (name) DO UPDATE SET name = excluded.name`, name)
}

func (t *tx) register(b Bot) error {
	if err := t.lockBot(b.Name); err != nil {
		return err
	}
	return t.do(`UPDATE bots SET steps = ?, workflows = ? WHERE name = ?`, jsonOf(b.Steps), jsonOf(b.Workflows), b.Name)
}

// Register records the steps and workflows of a bot in another process.
func (s *Store) Register(ctx context.Context, b Bot) error {
	return s.write(ctx, func(t *tx) error { return t.register(b) })
}

// bot returns an empty description of a bot that has never started.
func (t *tx) bot(name string) (Bot, error) {
	b := Bot{Name: name}
	err := t.each(`SELECT steps, workflows, outputs FROM bots WHERE name = ?`, []any{name}, func(r scanner) error {
		var steps, workflows, outputs string
		err := r.Scan(&steps, &workflows, &outputs)
		return errors.Join(err, fromJSON(steps, &b.Steps), fromJSON(workflows, &b.Workflows), fromJSON(outputs, &b.Outputs))
	})
	return b, err
}

// Bot returns what a bot has declared, which is nothing if it has never started.
func (s *Store) Bot(ctx context.Context, name string) (Bot, error) {
	return reading(ctx, s, func(t *tx) (Bot, error) { return t.bot(name) })
}

// RememberOutputs records output columns before they are written, so that they are never taken
// for input.
func (s *Store) RememberOutputs(ctx context.Context, bot string, headers []string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.lockBot(bot); err != nil {
			return err
		}
		b, err := t.bot(bot)
		if err != nil {
			return err
		}
		merged := slices.Compact(slices.Sorted(slices.Values(append(b.Outputs, headers...))))
		return t.do(`UPDATE bots SET outputs = ? WHERE name = ?`, jsonOf(merged), bot)
	})
}
