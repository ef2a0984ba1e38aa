package scenario_test

import (
	"context"
	"fmt"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/scenario"
)

// bank is a test double: it counts the payments for each invoice.
type bank map[string]int

func (b bank) bot(once bool) framework.Bot {
	pay := framework.Step{Name: "pay", Run: func(_ context.Context, tx *framework.Transaction) error {
		b[tx.Reference]++
		return nil
	}}
	if once {
		pay.Once = true
		pay.Verify = func(_ context.Context, tx *framework.Transaction) (bool, error) { return b[tx.Reference] > 0, nil }
	}
	return framework.Bot{Name: "payments", Steps: []framework.Step{pay}}
}

func (b bank) paidOnce(items []scenario.Item) error {
	for _, it := range items {
		if n := b[it.Reference]; n > 1 || n == 0 && it.Status == framework.Successful {
			return fmt.Errorf("%s was paid %d times", it.Reference, n)
		}
	}
	return nil
}

func payments(once bool) scenario.Exploration {
	return scenario.Exploration{
		Scenario: `
config: {MaxRetryNumber: 1}
key: Invoice
rows: [{Invoice: INV-1}, {Invoice: INV-2}]`,
		World: func() scenario.World {
			b := bank{}
			return scenario.World{NewBot: func() framework.Bot { return b.bot(once) }, Invariant: b.paidOnce}
		},
	}
}

// In a test, scenario.Explore(t, payments(false)) fails with the same finding.
func ExampleSearch() {
	for _, once := range []bool{false, true} {
		report, err := scenario.Search(context.Background(), payments(once))
		if err != nil {
			panic(err)
		}
		fmt.Println("Once:", once, report.Broken, report.Faults)
	}
	// Output:
	// Once: false INV-1 was paid 2 times [error after step pay of item INV-1, attempt 1]
	// Once: true <nil> []
}

// In a test, scenario.Run(t, "testdata/scenarios", newBot) replays a whole folder.
func ExampleReplay() {
	newBot := func() framework.Bot {
		return framework.Bot{Name: "sender", Steps: []framework.Step{{
			Name: "deliver",
			Run:  func(context.Context, *framework.Transaction) error { return nil },
		}}}
	}
	const file = "testdata/scenarios/retries/delivery.yaml"
	fmt.Println(scenario.Replay(context.Background(), file, newBot))
	fmt.Println(scenario.Replay(context.Background(), file, newBot, scenario.Config("", "RetryInterval=2m", "MaxRetryNumber=2")) != nil)
	// Output:
	// <nil>
	// true
}
