// Command browser enters expense claims from a sheet into a web form, with Chromium.
// examples/README.md has the command.
package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/shopspring/decimal"

	"github.com/reframe/reframe/cli"
	"github.com/reframe/reframe/examples/browser/internal/portal"
	"github.com/reframe/reframe/framework"
)

func main() { cli.Main(newBot) }

// Claim is one row.
type Claim struct {
	Claim      string `col:",required"`
	Purpose    string
	CostCentre string `col:",required"`
	Amount     decimal.Decimal
}

type settings struct {
	// PortalURL is empty for the demonstration portal, which the bot then starts itself.
	PortalURL   string        `col:",optional"`
	PageTimeout time.Duration `col:",optional"`
	ShowBrowser bool          `col:",optional"`
}

type claims struct {
	settings
	browser *browser
}

func newBot() framework.Bot {
	b := &claims{settings: settings{PageTimeout: time.Minute}}
	return framework.Bot{
		Name:     "claims",
		Row:      Claim{},
		Settings: &b.settings,
		Open:     b.open,
		Close:    func(ctx context.Context, _ *framework.Env) error { return b.browser.close(ctx) },
		Kill:     func(context.Context, *framework.Env) error { b.browser.kill(); return nil },
		Screenshot: func(ctx context.Context, _ *framework.Env, path string) error {
			return b.browser.screenshot(ctx, path)
		},
		Steps: []framework.Step{
			{Name: "fill", Run: b.fill},
			{Name: "submit", Run: b.submit, Once: true, Verify: b.isSubmitted},
		},
	}
}

// demonstration is one portal for all workers. It outlives their browsers, as a real one would.
var demonstration = sync.OnceValues(func() (string, error) {
	p := &portal.Portal{File: filepath.Join(".reframe", "portal.csv"), Glitch: 3}
	return httptest.NewServer(p.Handler()).URL, os.MkdirAll(filepath.Dir(p.File), 0o750)
})

func (b *claims) open(ctx context.Context, env *framework.Env) (err error) {
	if b.PortalURL == "" {
		if b.PortalURL, err = demonstration(); err != nil {
			return err
		}
	}
	b.browser, err = openBrowser(ctx, env.Log, b.ShowBrowser, b.PageTimeout)
	return err
}

// fill changes nothing in the portal, so it may run any number of times.
func (b *claims) fill(ctx context.Context, tx *framework.Transaction) error {
	var c Claim
	if err := tx.Decode(&c); err != nil {
		return err
	}
	page, done := b.browser.page(ctx)
	defer done()
	// SetValue and not SendKeys, which would type a line break in a cell as Enter, and so submit.
	set := func(field chromedp.ID, text string) chromedp.Action[chromedp.Void] {
		return chromedp.SetValue(field, strings.Join(strings.Fields(text), " "))
	}
	return chromedp.Do(page, chromedp.Navigate(b.PortalURL+"/new"),
		set("claim", c.Claim), set("purpose", c.Purpose), set("centre", c.CostCentre), set("amount", c.Amount.StringFixed(2)))
}

func (b *claims) submit(ctx context.Context, tx *framework.Transaction) error {
	page, done := b.browser.page(ctx)
	defer done()
	kind, text, err := answer(page, chromedp.Click(chromedp.ID("submit")))
	switch {
	case err != nil:
		return err // the click may have arrived: isSubmitted will find out
	case kind == "refusal":
		return framework.Business("REFUSED", "the portal says: %s", text)
	case kind != "receipt":
		return framework.System("PORTAL_ERROR", "the portal says: %s", text)
	}
	tx.SetOutput("Receipt", text)
	return nil
}

// isSubmitted looks in a tab of its own. Verify runs after fill, and if its answer is no, submit
// needs the form as fill left it.
func (b *claims) isSubmitted(ctx context.Context, tx *framework.Transaction) (bool, error) {
	page, done := b.browser.page(ctx)
	defer done()
	tab, closeTab := chromedp.NewContext(page)
	defer closeTab()
	claim := strings.Join(strings.Fields(tx.Data.Text("Claim")), " ")
	kind, text, err := answer(tab, chromedp.Navigate(b.PortalURL+"/claims?claim="+url.QueryEscape(claim)))
	switch {
	case err != nil:
		return false, err
	case kind == "receipt":
		tx.SetOutput("Receipt", text)
		return true, nil
	case kind == "none":
		return false, nil
	}
	return false, fmt.Errorf("the portal says: %s", text) // only its own "no such claim" means no
}

// answer runs an action that loads a page, and reads the portal's message there.
func answer(page context.Context, action chromedp.Action[chromedp.Void]) (kind, text string, err error) {
	response, err := chromedp.RunResponse(page, action)
	if err != nil {
		return "", "", err
	}
	message, err := chromedp.Run(page,
		chromedp.Evaluate[[]string](`[...document.querySelectorAll("p[id]")].flatMap(p => [p.id, p.textContent])`))
	if err != nil || len(message) != 2 {
		return "", fmt.Sprint(response.Status, " ", http.StatusText(int(response.Status))), err
	}
	return message[0], message[1], nil
}
