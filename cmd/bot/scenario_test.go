package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/testenv"
	"github.com/reframe/reframe/scenario"
)

func TestScenarios(t *testing.T) { scenario.Run(t, "testdata/scenarios", newBot) }

// Exploration really posts, so the bot gets a ledger of its own, which is emptied for each case.
func TestNoFaultPostsTwice(t *testing.T) {
	testenv.Slow(t, "tries every fault")
	file := filepath.Join(t.TempDir(), "ledger.jsonl")
	postedOnce := func(items []scenario.Item) error {
		entries, err := os.ReadFile(file)
		for _, it := range items {
			n := strings.Count(string(entries), `"invoice":"`+it.Reference+`"`)
			if n > 1 || (n == 1) != (it.Status == framework.Successful) {
				return fmt.Errorf("%s is %s, and the ledger has it %d times", it.Reference, it.Status, n)
			}
		}
		return err
	}
	scenario.Explore(t, scenario.Exploration{
		Scenario: `
config: {MaxRetryNumber: 2}
key: Invoice No
rows:
  - {Invoice No: INV-1, Vendor: Alder Paper Mill, Amount: 120.50, Currency: EUR, Due Date: 2027-01-15}
  - {Invoice No: INV-2, Vendor: Cedar Freight, Amount: 80, Currency: EUR, Due Date: 2027-01-20}`,
		World: func() scenario.World {
			if err := os.WriteFile(file, nil, 0o600); err != nil {
				t.Fatal(err)
			}
			return scenario.World{NewBot: newBot, Invariant: postedOnce}
		},
		Pairs: 100,
	}, scenario.Config("", "LedgerFile="+file))
}
