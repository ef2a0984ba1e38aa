package cli_test

import (
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
)

// This is the whole of a bot's main function. Run the program with --input invoices.csv.
func ExampleMain() {
	type Invoice struct{ Amount decimal.Decimal }

	cli.Main(func() framework.Bot {
		addTax := func(_ context.Context, tx *framework.Transaction) error {
			var invoice Invoice
			if err := tx.Decode(&invoice); err != nil {
				return err
			}
			tx.SetOutput("Tax", invoice.Amount.Mul(decimal.New(19, -2)).Round(2))
			return nil
		}
		return framework.Bot{Name: "tax", Row: Invoice{}, Steps: []framework.Step{{Name: "add tax", Run: addTax}}}
	})
}

// Settings are filled from Config.xlsx, the environment and --set. Each worker has its own copy.
func ExampleMain_settings() {
	cli.Main(func() framework.Bot {
		settings := struct {
			Approver string        // the job is refused without it
			Terms    time.Duration `col:",optional"`
		}{Terms: 30 * 24 * time.Hour}

		assign := func(_ context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Approver", settings.Approver)
			tx.SetOutput("Pay by", time.Now().Add(settings.Terms))
			return nil
		}
		return framework.Bot{Name: "approvals", Settings: &settings, Steps: []framework.Step{{Name: "assign", Run: assign}}}
	})
}
