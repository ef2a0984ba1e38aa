package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/chromedp/chromedp"
	"go.uber.org/zap"
)

// browser is one worker's Chromium, with a profile of its own. Nil is one that was never opened.
type browser struct {
	tab     context.Context // ends when the browser does
	release context.CancelFunc
	timeout time.Duration
}

// openBrowser starts the Chromium or Chrome that chromedp finds, on PATH or in its usual place.
func openBrowser(ctx context.Context, log *zap.Logger, visible bool, timeout time.Duration) (*browser, error) {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoFirstRun,
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to sandbox root
		chromedp.WindowSize(900, 600),
		chromedp.ModifyCmdFunc(shieldFromCtrlC),
	)
	if visible {
		options = append(options, chromedp.VisibleWindow)
	}
	// The context of Open ends when Open returns, and the browser must outlive it.
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(ctx), options...)
	tab, closeTab := chromedp.NewContext(allocator)
	b := &browser{tab: tab, release: func() { stop(); closeTab() }, timeout: timeout}
	defer context.AfterFunc(ctx, stop)()
	if err := chromedp.Do(tab); err != nil {
		b.kill()
		return nil, fmt.Errorf("the browser did not start; is Chromium or Chrome on PATH? %w", err)
	}
	log.Info("The browser is open.", zap.Int("pid", chromedp.FromContext(tab).Browser.Process().Pid))
	return b, nil
}

// page returns the context for chromedp's actions. It ends with the browser, with the step's or
// hook's ctx, and after PageTimeout.
func (b *browser) page(ctx context.Context) (context.Context, context.CancelFunc) {
	page, cancel := context.WithTimeout(b.tab, b.timeout)
	stop := context.AfterFunc(ctx, cancel)
	return page, func() { stop(); cancel() }
}

func (b *browser) screenshot(ctx context.Context, path string) error {
	page, done := b.page(ctx)
	defer done()
	png, err := chromedp.Run(page, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	return os.WriteFile(path, png, 0o640)
}

func (b *browser) close(ctx context.Context) error {
	defer b.kill()
	if b == nil || b.tab.Err() != nil {
		return nil
	}
	page, done := b.page(ctx)
	defer done()
	return chromedp.Cancel(page)
}

// kill ends this browser alone, waits for it, and removes its profile.
func (b *browser) kill() {
	if b != nil {
		b.release()
	}
}
