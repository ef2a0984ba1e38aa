package uipath_test

import (
	"context"
	"errors"
	"log"

	"github.com/reframe/reframe/sources/uipath"
)

func ExampleOpen() {
	ctx := context.Background()
	queue, err := uipath.Open(ctx, uipath.Options{URL: "https://rpa.example.com", Folder: "Finance", Queue: "Invoices"})
	if err != nil {
		log.Fatal(err)
	}
	defer queue.Close()
	err = queue.Add(ctx, uipath.Item{Reference: "INV-3", Data: map[string]any{"Amount": 12.5}})
	if err != nil && !errors.Is(err, uipath.ErrDuplicate) {
		log.Print(err)
	}
}
