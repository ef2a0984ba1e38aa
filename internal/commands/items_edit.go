package commands

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/transfer"
	"github.com/reframe/reframe/internal/value"
	"github.com/reframe/reframe/internal/workspace"
)

// AddDraftFlags adds the flags that describe a queue's item, but for its data.
func AddDraftFlags(cmd *cobra.Command) {
	f := cmd.Flags()
	f.String("reference", "", "what people know the item by")
	f.String("description", "", "a description")
	f.String("comment", "", "a comment")
	f.StringSlice("tag", nil, "a tag; may be repeated")
	f.String("priority", "", "Low, Normal, High or Deadline")
	f.String("deadline", "", `a time such as "2026-03-04 14:30", or 2h for two hours from now, or none`)
	f.String("postpone", "", "the time before which no robot takes it, written as for --deadline")
}

// ApplyDraftFlags changes d as those of the flags that were given say.
func ApplyDraftFlags(cmd *cobra.Command, d *item.Draft, now time.Time) error {
	f := cmd.Flags()
	for name, field := range map[string]*string{"reference": &d.Reference, "description": &d.Description,
		"comment": &d.Comment, "priority": (*string)(&d.Priority)} {
		if f.Changed(name) {
			*field, _ = f.GetString(name)
		}
	}
	if f.Changed("tag") {
		d.Tags, _ = f.GetStringSlice("tag")
	}
	for name, field := range map[string]*time.Time{"deadline": &d.Deadline, "postpone": &d.NotBefore} {
		if text, _ := f.GetString(name); f.Changed(name) {
			var err error
			if *field, err = transfer.ParseTime(text, now); err != nil {
				return fmt.Errorf("--%s: %w", name, err)
			}
		}
	}
	return d.Validate()
}

// dataFlags holds the flags that edit an item's data.
type dataFlags struct {
	set  []string
	data string
	line int
	// warnings are what apply has to say of the values of --set.
	warnings []string
}

func (c *dataFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&c.set, "set", nil, "change one value of the data, as Name=Value; may be repeated")
	cmd.Flags().StringVar(&c.data, "data", "", "replace all the data with this JSON object")
	cmd.Flags().IntVar(&c.line, "line", 0, "apply --set or --data to the line with this `number`, from 1, of an item that has several")
}

func (c *dataFlags) given() bool { return len(c.set) > 0 || c.data != "" }

// apply changes one line of the data, or else the values that its lines share.
func (c *dataFlags) apply(data value.Data) (value.Data, error) {
	lines := value.Lines(data)
	switch {
	case !c.given():
		return data, nil
	case c.line < 0 || c.line > len(lines):
		return nil, fmt.Errorf("--line %d: the item has %s", c.line, terminal.Plural(len(lines), "line"))
	case c.line > 0:
		var err error
		lines[c.line-1].Data, err = c.change(lines[c.line-1].Data)
		return value.Group(lines), err
	case len(lines) == 1:
		return c.change(data)
	case c.data != "":
		return nil, fmt.Errorf("--data would drop the item's %d lines; give --line to replace one, or use --set", len(lines))
	}
	changes, _ := parsePairs("--set", c.set) // change reports a bad one
	if _, err := item.WithShared(data, changes); err != nil {
		return nil, fmt.Errorf("--set: %w", err)
	}
	shared, err := c.change(value.Shared(data))
	if err != nil {
		return nil, err
	}
	return item.WithShared(data, shared)
}

// change refuses a name that the data lacks, since a misspelt one would leave the wrong value in place.
func (c *dataFlags) change(data value.Data) (value.Data, error) {
	if c.data != "" {
		if err := json.Unmarshal([]byte(c.data), &data); err != nil {
			return nil, fmt.Errorf("--data: %w", err)
		}
	}
	changes, err := parsePairs("--set", c.set)
	for _, f := range changes {
		old, ok := data.Get(f.Name)
		if !ok {
			return nil, fmt.Errorf("--set: the item has no value %q; it has %s. To add one, give all the data with --data",
				f.Name, strings.Join(data.Names(), ", "))
		}
		typed := keepKind(old, f.Value)
		if unclear := item.Unclear(f.Value.Text, typed); unclear != "" {
			c.warnings = append(c.warnings, fmt.Sprintf("--set %s: a robot may refuse this, since %s.", f.Name, unclear))
		} else if typed.Blank() && !old.Blank() {
			c.warnings = append(c.warnings, fmt.Sprintf("--set %s: the value is empty, so the item is left with none.", f.Name))
		}
		data = data.With(f.Name, typed)
	}
	return data, err
}

// keepKind gives typed text the kind of the value that it replaces, where it is spelt as one, and else its style.
func keepKind(old, typed value.Value) value.Value {
	var v value.Value
	switch old.Kind {
	case value.Number, value.Bool, value.Nested:
		if json.Unmarshal([]byte(typed.Text), &v) == nil && v.Kind == old.Kind {
			return v
		}
	case value.Date, value.DateTime, value.Time:
		v = value.Value{Kind: old.Kind, Text: typed.Text}
		if _, ok := v.Time(); ok {
			return v
		}
	}
	return value.Retyped(old, typed.Text)
}

// parsePairs reads a flag's Name=Value pairs as text values.
func parsePairs(flag string, pairs []string) (value.Data, error) {
	var data value.Data
	for _, pair := range pairs {
		name, text, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			return nil, fmt.Errorf("%s %s: write it as Name=Value", flag, terminal.Quote(pair))
		}
		data = data.With(name, value.TextValue(text))
	}
	return data, nil
}

func (t *itemCommands) edit() *cobra.Command {
	var c dataFlags
	cmd := &cobra.Command{
		Use: "edit ID", Short: "Change a queue's item", Args: cobra.ExactArgs(1),
		Long: "Change a queue's item.\n\nIts description, comment and tags may change at any time, and the rest while it is New.\n" +
			"--tag replaces all its tags. A failed item's data changes through `items retry --set`.",
		RunE: t.run(func(s *itemSession, args []string) error {
			if !slices.ContainsFunc([]string{"reference", "description", "comment", "tag", "priority", "deadline",
				"postpone", "set", "data"}, s.Cmd.Flags().Changed) {
				return errors.New("say what to change, such as --priority High or --set Amount=12.5; see `items edit --help`")
			}
			it, err := s.item(args[0])
			if err != nil {
				return err
			}
			d := it.Draft()
			if err := ApplyDraftFlags(s.Cmd, &d, s.Store.Now()); err != nil {
				return err
			}
			if d.Data, err = c.apply(d.Data); err != nil {
				return err
			}
			spelling := s.Store.CheckSpelling(s.Ctx, s.queues[it.QueueID], d.Reference, it.Reference)
			if spelling != nil && !errors.Is(spelling, refusal.ErrDuplicate) {
				return spelling
			}
			if it, err = s.Store.Edit(s.Ctx, workspace.Who(), store.Target{ID: it.ID, Version: it.Version}, d); err != nil {
				return err
			}
			Warn(s.Cmd, c.warnings...)
			if spelling != nil {
				Warn(s.Cmd, spelling.Error()+". If they are the same work, delete one.")
			}
			return s.Tell(s.view(it), "%s is changed.", itemTitle(it))
		}),
	}
	AddDraftFlags(cmd)
	c.addFlags(cmd)
	return cmd
}
