// Command bot is the sample bot, to read and to copy. It checks invoices against the limits in
// Config.xlsx, and posts them to a small demonstration ledger that it starts on this machine.
package main

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/cmd/bot/internal/ledger"
	"github.com/reframe/reframe/framework"
)

func main() { cli.Main(newBot) }

// Invoice is one row. Fields match headers in any case or spacing.
type Invoice struct {
	Number   string `col:"Invoice No,required"`
	Vendor   string `col:",required"`
	Amount   decimal.Decimal
	Currency string `col:",required"`
	DueDate  time.Time
}

// settings come from Config. These are optional, so what newBot puts in them is the default.
type settings struct {
	ApprovalLimit      decimal.Decimal `col:",optional"`
	Currencies         string          `col:",optional"`
	LedgerFile         string          `col:",optional"`
	LedgerSessionPosts int             `col:",optional"`
}

type invoices struct {
	settings
	server *ledger.Server
	client *ledger.Client
}

func newBot() framework.Bot {
	b := &invoices{settings: settings{
		ApprovalLimit: decimal.NewFromInt(10000), Currencies: "EUR, USD, GBP",
		LedgerFile: ".reframe/ledger.jsonl", LedgerSessionPosts: 6,
	}}
	return framework.Bot{
		Name:     "invoices",
		Row:      Invoice{},
		Settings: &b.settings,
		Open:     b.open,
		Close:    b.close,
		Steps: []framework.Step{
			{Name: "validate", Run: b.validate},
			{Name: "post", Run: b.post, Once: true, Verify: b.isPosted},
		},
	}
}

func (b *invoices) open(ctx context.Context, _ *framework.Env) (err error) {
	if b.server, err = ledger.Start(b.LedgerFile, b.LedgerSessionPosts); err != nil {
		return err
	}
	b.client, err = ledger.LogIn(ctx, b.server.URL)
	return err
}

func (b *invoices) close(ctx context.Context, _ *framework.Env) error {
	server := b.server
	if b.server = nil; server == nil {
		return nil
	}
	return server.Stop(ctx)
}

func (b *invoices) validate(_ context.Context, tx *framework.Transaction) error {
	var inv Invoice
	if err := tx.Decode(&inv); err != nil {
		return err // a business exception that names the cell
	}
	tx.Field1 = inv.Vendor
	currencies := strings.FieldsFunc(strings.ToUpper(b.Currencies), func(r rune) bool { return strings.ContainsRune(",; ", r) })
	switch {
	case !inv.Amount.IsPositive():
		return framework.Business("NOT_POSITIVE", "%s is not an amount to pay", inv.Amount)
	case inv.Amount.GreaterThan(b.ApprovalLimit):
		return framework.Business("OVER_LIMIT", "%s is above the approval limit of %s", inv.Amount, b.ApprovalLimit)
	case !slices.Contains(currencies, strings.ToUpper(inv.Currency)):
		return framework.Business("UNKNOWN_CURRENCY", "%s is not one of %s", inv.Currency, b.Currencies)
	}
	return nil
}

func (b *invoices) post(ctx context.Context, tx *framework.Transaction) error {
	var inv Invoice
	if err := tx.Decode(&inv); err != nil {
		return err
	}
	receipt, err := b.client.Post(ctx, ledger.Entry{
		Key: tx.Key, Invoice: inv.Number, Vendor: inv.Vendor,
		Amount: inv.Amount, Currency: strings.ToUpper(inv.Currency), Due: inv.DueDate.Format(time.DateOnly),
	})
	if errors.Is(err, ledger.ErrSessionExpired) {
		// The ledger said that it posted nothing, so this is safe to try again after Init.
		return framework.NotDone(framework.System("SESSION_EXPIRED", "%w", err))
	}
	if err != nil {
		return err // who knows whether it was posted? isPosted will ask
	}
	tx.SetOutput("Receipt", receipt)
	return nil
}

func (b *invoices) isPosted(ctx context.Context, tx *framework.Transaction) (bool, error) {
	receipt, err := b.client.Find(ctx, tx.Key)
	if receipt != "" {
		tx.SetOutput("Receipt", receipt)
	}
	return receipt != "", err
}
