package list_test

import (
	"context"
	"errors"
	"iter"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/runner"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/sources/list"
	"github.com/reframe/reframe/states"
)

// work runs a job over names, of which "!" is a fault, and returns what the bot saw.
func work(t *testing.T, s *store.Store, names ...string) (seen []string, err error) {
	source := list.Source(func(name string) string { return name }, func(context.Context) iter.Seq2[string, error] {
		seen = append(seen, "read")
		return func(yield func(string, error) bool) {
			for _, name := range names {
				if !yield(name, map[string]error{"!": errors.New("the page broke")}[name]) {
					return
				}
			}
		}
	})
	bot := framework.Bot{
		Name: "test", Source: source,
		Open: func(context.Context, *framework.Env) error { seen = append(seen, "open"); return nil },
		Steps: []framework.Step{{Name: "work", Once: true, Run: func(_ context.Context, tx *framework.Transaction) error {
			var name string
			err := tx.Decode(&name)
			seen = append(seen, name)
			return err
		}}},
	}
	settings, err := config.New(map[string]any{"RetryNumberGetTransactionItem": 1})
	require.NoError(t, err)
	summary, err := runner.Run(t.Context(), runner.Spec{
		Job:   states.Job{Config: settings, Workers: []states.Worker{{Bot: bot}}},
		Store: func(context.Context) (*store.Store, error) { return s, nil },
	})
	require.NoError(t, err)
	require.NoError(t, summary.CleanupErr)
	return seen, summary.Err
}

func TestAListIsReadWholeFromTheOpenApplication(t *testing.T) {
	s, err := store.OpenMemory(time.Now)
	require.NoError(t, err)
	defer s.Close()

	seen, err := work(t, s, "a", "!", "b")
	require.ErrorContains(t, err, "the page broke")
	assert.Equal(t, []string{"open", "read"}, seen)

	_, err = work(t, s, "a", "b", "a")
	require.ErrorContains(t, err, "items 1 and 3")

	_, err = work(t, s, "a", strings.Repeat("b", item.MaxData))
	require.ErrorContains(t, err, "item 2 of the list has 5120")

	seen, err = work(t, s, "a", " ", "b")
	require.NoError(t, err)
	assert.Equal(t, []string{"open", "read", "a", "b"}, seen)

	seen, err = work(t, s, "c", "b", "a")
	require.NoError(t, err)
	assert.Equal(t, []string{"open", "read", "c"}, seen)
}
