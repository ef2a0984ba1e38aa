package console

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// browser is real Chromium on a site. It finds controls by the words that a person sees.
type browser struct {
	*testing.T
	ctx  context.Context
	base string
}

func newBrowser(t *testing.T, s *site) browser {
	path := testenv.Need(t, "chromium", "chromium-browser", "google-chrome")
	server := httptest.NewServer(s.handler)
	t.Cleanup(server.Close)
	flags := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1280, 900))
	for _, name := range []string{"disable-background-networking", "disable-component-update", "disable-sync", "disable-quic", "no-first-run"} {
		flags = append(flags, chromedp.Flag(name, true))
	}
	if os.Geteuid() == 0 {
		flags = append(flags, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, flags...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx))
	return browser{t, ctx, server.URL}
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	require.NoError(b, chromedp.Do(ctx, steps...))
}

// load does steps that lead to another page, and waits for it.
func (b browser) load(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	_, err := chromedp.RunResponse(ctx, steps...)
	require.NoError(b, err)
}

func eval[T any](b browser, script string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	require.NoError(b, err, script)
	return result
}

func (b browser) open(path string) { b.Helper(); b.do(chromedp.Navigate(b.base + path)) }

// control is a script for the first visible link or button with these words.
func (b browser) control(words string) string {
	b.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll("a, button")].find(e => e.checkVisibility() && !e.ariaHidden && e.innerText.trim() === %q)`, words)
	if !eval[bool](b, "!!"+script) {
		b.Fatalf("no link or button says %q in:\n%s", words, b.text())
	}
	return script
}

func (b browser) press(words string) {
	b.Helper()
	b.load(chromedp.Click(chromedp.JSPath(b.control(words))))
}

func (b browser) labelled(label string) string {
	b.Helper()
	script := fmt.Sprintf(`[...document.querySelectorAll("input, select, textarea")].find(e => e.checkVisibility() &&
		(e.ariaLabel ?? e.labels[0]?.textContent.trim()) === %q)`, label)
	if !eval[bool](b, "!!"+script) {
		b.Fatalf("no field is labelled %q in:\n%s", label, b.text())
	}
	return script
}

// fill types over what a field holds.
func (b browser) fill(label, text string) {
	b.Helper()
	eval[bool](b, "(e => { e.focus(); e.select?.(); return true })("+b.labelled(label)+")")
	b.do(chromedp.KeyEvent(text))
}

func (b browser) tick(label string) {
	b.Helper()
	b.do(chromedp.Click(chromedp.JSPath(b.labelled(label))))
}

func (b browser) value(label string) string {
	b.Helper()
	return eval[string](b, b.labelled(label)+".value")
}

func (b browser) text() string { return eval[string](b, `document.body.innerText`) }

func (b browser) sees(texts ...string) {
	b.Helper()
	page := strings.Join(strings.Fields(b.text()), " ")
	for _, text := range texts {
		require.Contains(b, page, text)
	}
}

// login uses the keyboard alone.
func (b browser) login(name string) {
	b.Helper()
	b.open("/")
	b.fill("Name", name)
	b.load(chromedp.KeyEvent("\t" + password + "\r"))
	b.sees("Overview")
}

func (b browser) choose(label, path string) {
	b.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.JSPath(b.labelled(label)), []string{path}))
}
