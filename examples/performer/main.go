// Command performer books the orders that examples/dispatcher has queued, and for each adds a
// follow-up item to the queue "confirmations". Several may run at once.
package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/queue"
)

// bookings stands in for an order system: a booking is a file in this folder.
var bookings = filepath.Join(".reframe", "bookings")

type order struct {
	Number string `col:",required"`
	Email  string `col:",required"`
	Amount decimal.Decimal
}

func main() { cli.Main(newBot) }

func newBot() framework.Bot {
	return framework.Bot{
		Name:   "orders",
		Source: queue.Source("orders", queue.Filter{}), // leave it out to choose with --queue or --input
		Open:   func(context.Context, *framework.Env) error { return os.MkdirAll(bookings, 0o750) },
		Steps: []framework.Step{
			{Name: "book", Run: book, Once: true, Verify: isBooked},
			{Name: "confirm", Run: confirm},
		},
	}
}

// booking is named by tx.Key, which all the retries of an item share.
func booking(tx *framework.Transaction) string { return filepath.Join(bookings, tx.Key+".txt") }

func book(_ context.Context, tx *framework.Transaction) error {
	var o order
	if err := tx.Decode(&o); err != nil {
		return err // a business exception, so nothing was booked
	}
	return os.WriteFile(booking(tx), []byte(o.Number+" "+o.Amount.StringFixed(2)+"\n"), 0o600)
}

func isBooked(_ context.Context, tx *framework.Transaction) (bool, error) {
	text, err := os.ReadFile(booking(tx))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return len(text) > 0, err
}

// confirm's item is added in the same commit as this one's success, so there is exactly one.
func confirm(_ context.Context, tx *framework.Transaction) error {
	return tx.AddFollowUp("confirmations", tx.Reference, map[string]string{
		"To": tx.Data.Text("Email"), "Subject": "We have booked your order " + tx.Reference,
	})
}
