// Command samples writes the repository's generated files: the workbooks, and the diagram in the docs.
// Run it from the root with `go run ./internal/samples`.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/reframe/reframe/internal/workbooks"
	"github.com/reframe/reframe/states"
)

func main() {
	if err := errors.Join(writeWorkbooks("."), writeDiagram(filepath.Join("docs", "machine.md"))); err != nil {
		log.Fatal(err)
	}
}

func writeWorkbooks(root string) error {
	if err := os.MkdirAll(filepath.Join(root, "testdata"), 0o750); err != nil {
		return err
	}
	config := workbooks.Config{
		Settings: []workbooks.Setting{
			{Name: "ApprovalLimit", Value: 10000,
				Description: "An invoice above this amount is not posted, and is left for a person to approve."},
			{Name: "Currencies", Value: "EUR, USD, GBP", Description: "The currencies that may be posted, separated by commas."},
			{Name: "LedgerFile", Value: ".reframe/ledger.jsonl", Description: "Where the demonstration ledger keeps its entries."},
			{Name: "LedgerSessionPosts", Value: 6,
				Description: "The demonstration ledger ends a session after this many posts, which shows the bot recovering. 0 is never."},
		},
		Values: map[string]any{
			"InputFile": "testdata/invoices.xlsx", "KeyColumn": "Invoice No", "logF_BusinessProcessName": "Invoices",
			"OncePer": "key", "MaxRetryNumber": 2, "MaxConsecutiveSystemExceptions": 5,
		},
		RulesExample: true,
	}
	due := func(month time.Month, day int) time.Time { return time.Date(2027, month, day, 0, 0, 0, 0, time.UTC) }
	payables := workbooks.Config{
		Settings: []workbooks.Setting{{Name: "ApprovalLimit", Value: 5000, Description: "An invoice above this total is not paid."}},
		Values: map[string]any{"Inbox": "inbox", "KeyColumn": "Invoice", "GroupRows": true, "SkipColumn": "Status",
			"RetentionDays": 90},
	}
	if err := os.MkdirAll(filepath.Join(root, "examples", "payables"), 0o750); err != nil {
		return err
	}
	return errors.Join(
		workbooks.WriteConfig(filepath.Join(root, "examples", "payables", "Config.xlsx"), payables),
		workbooks.WriteConfig(filepath.Join(root, "Config.xlsx"), config),
		workbooks.WriteSheet(filepath.Join(root, "testdata", "invoices.xlsx"), "Invoices",
			[]string{"Invoice No", "Vendor", "Amount", "Currency", "Due Date"}, [][]any{
				{"INV-1001", "Alder Paper Mill", 1250.50, "EUR", due(1, 15)},
				{"INV-1002", "Birch & Daughters", 89.99, "GBP", due(1, 18)},
				{"INV-1003", "Cedar Freight", 18400, "EUR", due(1, 20)},
				{"INV-1004", "Dünen Büromöbel", 4310.25, "EUR", due(1, 22)},
				{"INV-1005", "Elm Street Catering", 612.40, "USD", due(1, 29)},
				{"INV-1006", "Fir Cone Software", 9999.99, "USD", due(2, 1)},
				{"INV-1007", "Ginkgo Instruments", 7300, "JPY", due(2, 3)},
				{"INV-1008", "Hazel Cleaning", 240, "GBP", due(2, 5)},
				{"INV-1009", "Ivy Print Shop", 75.10, "EUR", due(2, 12)},
				{"INV-1010", "Juniper Travel", 1980, "EUR", due(2, 15)},
				{"INV-1011", "Kapok Packaging", 530.75, "USD", due(2, 19)},
				{"INV-1012", "Larch Electrical", 3045.60, "GBP", due(2, 26)},
			}))
}

// withDiagram replaces the page's Mermaid block.
func withDiagram(page []byte) ([]byte, error) {
	before, rest, opened := bytes.Cut(page, []byte("```mermaid\n"))
	_, after, closed := bytes.Cut(rest, []byte("```"))
	if !opened || !closed {
		return nil, errors.New("the page has no mermaid block")
	}
	return fmt.Appendf(nil, "%s```mermaid\n%s```%s", before, states.Diagram(), after), nil
}

func writeDiagram(path string) error {
	page, err := os.ReadFile(path)
	if err == nil {
		page, err = withDiagram(page)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(path, page, 0o644)
}
