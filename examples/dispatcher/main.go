// Command dispatcher puts the orders of a JSON file in a queue, for examples/performer to work.
// It is safe to run again: orders that the queue already has are passed over.
//
//	go run ./examples/dispatcher examples/dispatcher/orders.json
//	go run ./examples/performer
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/sources/queue"
)

type order struct {
	Number, Email string
	Amount        decimal.Decimal
	Express       bool
}

func main() {
	if err := dispatch(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

func dispatch(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return errors.New("give the path of a JSON file of orders")
	}
	text, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	var orders []order
	if err := json.Unmarshal(text, &orders); err != nil {
		return fmt.Errorf("%s: %w", args[0], err)
	}
	var items []queue.Item
	for _, o := range orders {
		item := queue.Item{Reference: o.Number, Data: o}
		if o.Express {
			item.Priority = queue.High
		}
		items = append(items, item)
	}

	d, err := queue.Open(ctx, "") // $REFRAME_STORE, or the store of a bot started in this folder
	if err != nil {
		return err
	}
	defer d.Close()
	for _, name := range []string{"orders", "confirmations"} {
		if err := d.Ensure(ctx, name, queue.Settings{MaxRetries: 2, Unique: true}); err != nil {
			return err
		}
	}
	added, err := d.AddNew(ctx, "orders", items...)
	if err == nil {
		fmt.Printf("Added %d of %d orders.\n", added, len(items))
	}
	return err
}
