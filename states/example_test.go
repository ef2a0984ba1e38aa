package states_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

// names is a source that hands out each of its references once, and keeps no results.
type names struct {
	mu   sync.Mutex
	left []string
}

func (n *names) RetryOwner() framework.RetryOwner { return framework.Robot }

func (n *names) Report(context.Context, *framework.Item, *framework.Result) error { return nil }

func (n *names) Next(context.Context) (*framework.Item, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.left) == 0 {
		return nil, nil
	}
	item := &framework.Item{Reference: n.left[0]}
	n.left = n.left[1:]
	return item, nil
}

// exampleJob has one worker, which fails the item "bad". It prints each result.
func exampleJob(settings map[string]any, references ...string) states.Job {
	cfg, err := config.New(settings)
	if err != nil {
		panic(err)
	}
	bot := framework.Bot{Name: "example", Steps: []framework.Step{{Name: "work", Run: func(_ context.Context, tx *framework.Transaction) error {
		if tx.Reference == "bad" {
			return errors.New("the window froze")
		}
		return nil
	}}}}
	return states.Job{
		Config:  cfg,
		Workers: []states.Worker{{Bot: bot, Source: &names{left: references}}},
		Listen: func(event states.Event) {
			if e, ok := event.(states.Finished); ok {
				fmt.Println(e.Item.Reference+":", e.Result.Status)
			}
		},
	}
}

func ExampleRun() {
	fmt.Println(states.Run(context.Background(), exampleJob(map[string]any{"MaxRetryNumber": 1}, "bad", "good")))
	// Output:
	// bad: System exception
	// bad: System exception
	// good: Successful
	// no_more_data <nil>
}

// The breaker counts attempts, so one bad item can trip it.
func ExampleRun_breaker() {
	job := exampleJob(map[string]any{"MaxRetryNumber": 1, "MaxConsecutiveSystemExceptions": 2}, "bad", "good")
	fmt.Println(states.Run(context.Background(), job))
	// Output:
	// bad: System exception
	// bad: System exception
	// consecutive_exceptions Too many system exceptions in a row. MaxConsecutiveSystemExceptions is 2.
}

// A stop request lets the item in hand finish.
func ExampleRun_stop() {
	job := exampleJob(nil, "first", "second")
	stop, requestStop := context.WithCancel(context.Background())
	defer requestStop()
	job.Stop = stop
	job.Workers[0].Bot.Steps[0].Run = func(context.Context, *framework.Transaction) error { requestStop(); return nil }
	fmt.Println(states.Run(context.Background(), job))
	// Output:
	// first: Successful
	// stop <nil>
}

// Workers share the source and MaxItems.
func ExampleRun_workers() {
	job := exampleJob(nil, "good", "good", "good", "good", "good")
	job.Workers, job.MaxItems = append(job.Workers, job.Workers[0]), 3
	fmt.Println(states.Run(context.Background(), job))
	// Output:
	// good: Successful
	// good: Successful
	// good: Successful
	// limit <nil>
}

func ExampleEvent() {
	job := exampleJob(nil, "bad", "good")
	var path []string
	job.Listen = func(event states.Event) {
		if e, ok := event.(states.Entered); ok {
			path = append(path, string(e.State))
		}
	}
	_, err := states.Run(context.Background(), job)
	fmt.Println(strings.Join(path, " "), err)
	// Output: Init GetTransaction Process Init GetTransaction Process GetTransaction End <nil>
}

// skippingClock jumps over waits.
type skippingClock struct{ now time.Time }

func (c *skippingClock) Now() time.Time { return c.now }

func (c *skippingClock) Sleep(_ context.Context, d time.Duration) {
	fmt.Println("waiting", d)
	c.now = c.now.Add(d)
}

func (c *skippingClock) WithTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(ctx, d)
}

func ExampleClock() {
	job := exampleJob(map[string]any{"MaxRetryNumber": 2, "RetryInterval": "1m", "RetryBackoffMultiplier": 2}, "bad")
	job.Clock = &skippingClock{now: time.Date(2027, 3, 4, 9, 0, 0, 0, time.UTC)}
	fmt.Println(states.Run(context.Background(), job))
	// Output:
	// bad: System exception
	// waiting 1m0s
	// bad: System exception
	// waiting 2m0s
	// bad: System exception
	// no_more_data <nil>
}

// secondChance retries an item once, whatever Config says.
type secondChance struct{}

func (secondChance) Apply(item *framework.Item, result *framework.Result, now time.Time) {
	if result.Status == framework.SystemException && item.Spent == 0 {
		result.Then, result.At = framework.RetryNow, now
	}
}

func ExamplePolicy() {
	job := exampleJob(nil, "bad")
	job.Policy = secondChance{}
	fmt.Println(states.Run(context.Background(), job))
	// Output:
	// bad: System exception
	// bad: System exception
	// no_more_data <nil>
}

func ExampleValidate() {
	fmt.Println(states.Validate(framework.Bot{Name: "invoices", Steps: []framework.Step{{
		Name:   "pay",
		Run:    func(context.Context, *framework.Transaction) error { return nil },
		Verify: func(context.Context, *framework.Transaction) (bool, error) { return false, nil },
	}}}))
	// Output: step "pay" has a Verify but is not marked Once, so it would repeat; mark it Once
}
