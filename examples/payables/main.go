// Command payables pays the invoices that arrive in a folder, each of them once. Config.xlsx names the
// inbox, the key and the office's status column, so the bot has only its steps. README.md walks through a week.
package main

import (
	"context"
	"encoding/csv"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/framework"
)

// bankFile stands in for a bank. It has a line for each payment.
const bankFile = "bank.csv"

type invoice struct {
	Invoice, Vendor string
	Lines           []struct{ Amount decimal.Decimal } `col:",lines"`
}

func (i invoice) total() (sum decimal.Decimal) {
	for _, line := range i.Lines {
		sum = sum.Add(line.Amount)
	}
	return sum
}

type settings struct{ ApprovalLimit decimal.Decimal }

func main() {
	cli.Main(func() framework.Bot {
		s := &settings{}
		return framework.Bot{Name: "payables", Row: invoice{}, Settings: s, Steps: []framework.Step{
			{Name: "approve", Run: s.approve},
			{Name: "pay", Run: pay, Once: true, Verify: isPaid},
		}}
	})
}

func (s *settings) approve(_ context.Context, tx *framework.Transaction) error {
	var in invoice
	if err := tx.Decode(&in); err != nil {
		return err
	}
	if in.total().GreaterThan(s.ApprovalLimit) {
		return framework.Business("OVER_LIMIT", "%s is above the limit of %s", in.total(), s.ApprovalLimit)
	}
	return nil
}

func pay(_ context.Context, tx *framework.Transaction) error {
	var in invoice
	if err := tx.Decode(&in); err != nil {
		return err
	}
	bank, err := os.OpenFile(bankFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	err = csv.NewWriter(bank).WriteAll([][]string{{in.Invoice, in.Vendor, in.total().StringFixed(2)}})
	return errors.Join(err, bank.Close())
}

func isPaid(_ context.Context, tx *framework.Transaction) (bool, error) {
	bank, err := os.Open(bankFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer bank.Close()
	payments, err := csv.NewReader(bank).ReadAll()
	return slices.ContainsFunc(payments, func(p []string) bool { return p[0] == tx.Data.Text("Invoice") }), err
}
