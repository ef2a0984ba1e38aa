package framework_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/states"
)

// memory is the least that a source with Once steps can be. It forgets everything when the program
// ends, so real bots use a sheet, a queue or sources/list.
type memory struct{ items []*framework.Item }

func (m *memory) RetryOwner() framework.RetryOwner { return framework.Robot }

func (m *memory) Next(context.Context) (item *framework.Item, _ error) {
	if len(m.items) > 0 {
		item, m.items = m.items[0], m.items[1:]
	}
	return item, nil
}

func (m *memory) Report(_ context.Context, item *framework.Item, r *framework.Result) error {
	output, err := json.Marshal(r.Output)
	switch r.Status {
	case framework.Successful:
		fmt.Printf("%s: %s %s\n", item.Reference, r.Status, output)
	case framework.Postponed:
		fmt.Printf("%s: %s to %s\n", item.Reference, r.Status, r.At.Format(time.DateOnly))
	default:
		fmt.Printf("%s: %s [%s] %s\n", item.Reference, r.Status, r.Code, r.Message)
	}
	return err
}

func (m *memory) SaveCheckpoints(context.Context, *framework.Item) error { return nil }

// run stands in for cli.Main. It works one item, with one retry.
func run(bot framework.Bot, item framework.Item) {
	cfg := must(config.New(map[string]any{"MaxRetryNumber": 1}))
	source := &memory{items: []*framework.Item{&item}}
	must(states.Run(context.Background(), states.Job{Config: cfg, Workers: []states.Worker{{Bot: bot, Source: source}}}))
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// After a system exception the applications are closed and opened again.
func ExampleBot() {
	say := func(text string) framework.Hook {
		return func(context.Context, *framework.Env) error { fmt.Println(text); return nil }
	}
	run(framework.Bot{
		Name: "invoices",
		Kill: say("kill"), Open: say("open"), Reset: say("reset"), Close: say("close"),
		Steps: []framework.Step{{Name: "enter", Run: func(_ context.Context, tx *framework.Transaction) error {
			if tx.Retry == 0 {
				return errors.New("the window froze")
			}
			return nil
		}}},
	}, framework.Item{Reference: "INV-1"})
	// Output:
	// kill
	// open
	// INV-1: System exception [] the window froze
	// close
	// open
	// INV-1: Successful {}
	// reset
	// close
}

// A recovery workflow runs in place of the steps, when a person chooses it for a failed item.
func ExampleBot_workflows() {
	payBy := func(way string) []framework.Step {
		return []framework.Step{{Name: "pay", Once: true, Run: func(_ context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Paid by", way)
			return nil
		}}}
	}
	bot := framework.Bot{Name: "invoices", Steps: payBy("transfer"), Workflows: map[string][]framework.Step{"cheque": payBy("cheque")}}
	run(bot, framework.Item{Reference: "INV-1", Workflow: "cheque"})
	// Output:
	// INV-1: Successful {"Paid by":"cheque"}
}

// A retry skips a Once step that succeeded, and restores its outputs.
func ExampleStep_once() {
	run(framework.Bot{Name: "invoices", Steps: []framework.Step{
		{Name: "pay", Once: true, Run: func(_ context.Context, tx *framework.Transaction) error {
			fmt.Println("paying")
			tx.SetOutput("Receipt", "R-9")
			return nil
		}},
		{Name: "file", Run: func(_ context.Context, tx *framework.Transaction) error {
			if tx.Retry == 0 {
				return framework.System("ARCHIVE_DOWN", "cannot file %s", tx.Output.Text("Receipt"))
			}
			return nil
		}},
	}}, framework.Item{Reference: "INV-1"})
	// Output:
	// paying
	// INV-1: System exception [ARCHIVE_DOWN] cannot file R-9
	// INV-1: Successful {"Receipt":"R-9"}
}

// The bank took the payment and its answer was lost. Verify finds it, so it is not made again.
func ExampleStep_verify() {
	bank := map[string]string{}
	run(framework.Bot{Name: "invoices", Steps: []framework.Step{{
		Name: "pay", Once: true,
		Run: func(_ context.Context, tx *framework.Transaction) error {
			fmt.Println("paying")
			bank[tx.Key] = "R-9"
			return errors.New("the connection broke")
		},
		Verify: func(_ context.Context, tx *framework.Transaction) (bool, error) {
			receipt, paid := bank[tx.Key]
			tx.SetOutput("Receipt", receipt)
			return paid, nil
		},
	}}}, framework.Item{Reference: "INV-1", Key: "k1"})
	// Output:
	// paying
	// INV-1: System exception [] the connection broke
	// INV-1: Successful {"Receipt":"R-9"}
}

// A business exception is not retried, and stays one when it is wrapped.
func ExampleBusiness() {
	run(framework.Bot{Name: "invoices", Steps: []framework.Step{{Name: "validate", Run: func(context.Context, *framework.Transaction) error {
		return fmt.Errorf("line 2: %w", framework.Business("OVER_LIMIT", "%d is above the limit", 18400))
	}}}}, framework.Item{Reference: "INV-1"})
	// Output:
	// INV-1: Business exception [OVER_LIMIT] line 2: 18400 is above the limit
}

// System gives a failure a code, for retry rules and reports.
func ExampleSystem() {
	err := framework.System("ERP_SLOW", "saving: %w", context.DeadlineExceeded)
	exception, _ := errors.AsType[*framework.Exception](err)
	fmt.Println(exception.Code, exception.Business, errors.Is(err, context.DeadlineExceeded))
	// Output: ERP_SLOW false true
}

// Without NotDone this item would end in doubt, since the step has no Verify.
func ExampleNotDone() {
	run(framework.Bot{Name: "invoices", Steps: []framework.Step{{Name: "pay", Once: true, Run: func(_ context.Context, tx *framework.Transaction) error {
		if tx.Retry == 0 {
			return framework.NotDone(framework.System("BANK_DOWN", "the connection was refused"))
		}
		return nil
	}}}}, framework.Item{Reference: "INV-1"})
	// Output:
	// INV-1: System exception [BANK_DOWN] the connection was refused
	// INV-1: Successful {}
}

// Config's TimeZone says where the date begins. Without it, that is in UTC.
func ExamplePostpone() {
	run(framework.Bot{Name: "invoices", Steps: []framework.Step{{Name: "wait", Run: func(_ context.Context, tx *framework.Transaction) error {
		var row struct{ Due time.Time }
		if err := tx.Decode(&row); err != nil {
			return err
		}
		if time.Now().Before(row.Due) {
			return framework.Postpone(row.Due)
		}
		return nil
	}}}}, framework.Item{Reference: "INV-1", Data: must(framework.NewData(map[string]any{"Due": "2199-03-04"}))})
	// Output:
	// INV-1: Postponed to 2199-03-04
}

func ExampleTransaction_Decode() {
	data := must(framework.NewData(map[string]any{"Invoice No": "INV-1", "AMOUNT": "1,250.50", "due_date": "4 March 2027", "Paid": nil}))
	tx := framework.NewTransaction(framework.Env{}, &framework.Item{Data: data})

	var invoice struct {
		Number  string `col:"Invoice No,required"`
		Amount  decimal.Decimal
		DueDate time.Time
		Paid    *time.Time
	}
	err := tx.Decode(&invoice)
	fmt.Println(invoice.Number, invoice.Amount, invoice.DueDate.Format(time.DateOnly), invoice.Paid == nil, err)
	// Output: INV-1 1250.5 2027-03-04 true <nil>
}

func ExampleTransaction_AddFollowUp() {
	tx := framework.NewTransaction(framework.Env{}, &framework.Item{Reference: "INV-1"})
	err := tx.AddFollowUp("Letters", tx.Reference, map[string]any{"Template": "paid"})
	fmt.Println(string(must(json.Marshal(tx.FollowUps))), err)
	// Output: [{"queue":"Letters","reference":"INV-1","data":{"Template":"paid"}}] <nil>
}

// A step can be tested alone.
func ExampleNewTransaction() {
	addTax := func(_ context.Context, tx *framework.Transaction) error {
		var row struct{ Net decimal.Decimal }
		if err := tx.Decode(&row); err != nil {
			return err
		}
		rate, err := tx.Config.Decimal("TaxRate")
		tx.SetOutput("Tax", row.Net.Mul(rate))
		return err
	}
	env := framework.Env{Config: must(config.New(map[string]any{"TaxRate": 0.19}))}
	tx := framework.NewTransaction(env, &framework.Item{Data: must(framework.NewData(map[string]any{"Net": 250}))})
	err := addTax(context.Background(), tx)
	fmt.Println(tx.Output.Text("Tax"), err)
	// Output: 47.5 <nil>
}

func ExampleNewData() {
	data := must(framework.NewData(struct {
		Zip     string
		DueDate time.Time `col:"Due Date"`
	}{"02035", time.Date(2027, 3, 4, 0, 0, 0, 0, time.UTC)}))
	fmt.Println(data.Text("zip"), data.Text("DueDate"))
	// Output: 02035 2027-03-04
}
