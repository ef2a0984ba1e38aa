package excel_test

import (
	"context"
	"time"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/excel"
)

// This bot chooses its file in code: today's, such as invoices-2027-03-04.xlsx.
func ExampleSource() {
	path := "invoices-" + time.Now().Format(time.DateOnly) + ".xlsx"

	cli.Main(func() framework.Bot {
		return framework.Bot{
			Name:   "daily",
			Source: excel.Source(path, excel.Options{Sheet: "Invoices", Key: "Invoice No"}),
			Steps: []framework.Step{{Name: "note", Run: func(_ context.Context, tx *framework.Transaction) error {
				tx.Log.Info("It is from " + tx.Data.Text("Vendor"))
				return nil
			}}},
		}
	})
}
