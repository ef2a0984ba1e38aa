package queue_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/queue"
)

// scratch opens a store that is gone afterwards, with one queue.
func scratch(ctx context.Context) (*queue.Dispatcher, func()) {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	d, err := queue.Open(ctx, filepath.Join(dir, "store.db"))
	if err == nil {
		err = d.Ensure(ctx, "invoices", queue.Settings{MaxRetries: 2, Unique: true})
	}
	if err != nil {
		log.Fatal(err)
	}
	return d, func() { _ = d.Close(); _ = os.RemoveAll(dir) }
}

func ExampleDispatcher_Add() {
	ctx := context.Background()
	d, remove := scratch(ctx)
	defer remove()

	urgent := queue.Item{Reference: "INV-1", Data: map[string]any{"Amount": 12.5}, Priority: queue.High, Deadline: time.Now().Add(time.Hour)}
	fmt.Println(d.Add(ctx, "invoices", urgent))

	err := d.Add(ctx, "invoices", queue.Item{Reference: "INV-2"}, urgent)
	fmt.Println(errors.Is(err, queue.ErrDuplicate), err)
	fmt.Println(errors.Is(d.Add(ctx, "invoces", urgent), queue.ErrNotFound))
	// Output:
	// <nil>
	// true item 2 of 2: queue "invoices" already has an item with the reference "INV-1"; none was added
	// true
}

func ExampleDispatcher_AddNew() {
	ctx := context.Background()
	d, remove := scratch(ctx)
	defer remove()

	monday := []queue.Item{{Reference: "INV-1"}, {Reference: "INV-2"}}
	tuesday := []queue.Item{{Reference: "INV-2"}, {Reference: "INV-3"}}
	fmt.Println(d.AddNew(ctx, "invoices", monday...))
	fmt.Println(d.AddNew(ctx, "invoices", tuesday...))
	// Output:
	// 2 <nil>
	// 1 <nil>
}

func ExampleSource() {
	cli.Main(func() framework.Bot {
		return framework.Bot{
			Name:   "invoices",
			Source: queue.Source("invoices", queue.Filter{Tags: []string{"eu"}}),
			Steps: []framework.Step{{Name: "remind", Run: func(_ context.Context, tx *framework.Transaction) error {
				return tx.AddFollowUp("letters", tx.Reference, tx.Data)
			}}},
		}
	})
}
