package browser

import (
	"context"
	"fmt"
	"os"
	"slices"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"example.com/usher/internal/testenv"
)

// Start runs headless Chromium until the test ends, or skips the test if there is none.
func Start(t testing.TB) *Browser {
	t.Helper()
	return startChromium(t)
}

// StartOnScreen runs Chromium on a virtual screen. Only there do its windows gain and lose the focus.
func StartOnScreen(t testing.TB) *Browser {
	t.Helper()
	return startChromium(t, chromedp.Flag("headless", false), chromedp.Flag("ozone-platform", "x11"), chromedp.Env(startDisplay(t)))
}

func startChromium(t testing.TB, more ...chromedp.ExecAllocatorOption) *Browser {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(testenv.Program(t, "chromium", "chromium-browser", "google-chrome", "chrome")),
		chromedp.WindowSize(1280, 900),
		chromedp.StartTimeout(2*patience),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses its sandbox to root
	)
	for _, flag := range []string{"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(options, more...)...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &Browser{func(tab *Tab) (driver, error) { return openInChromium(ctx, tab, chromedp.WithNewBrowserContext()) }}
}

// A chromiumTab is driven over the DevTools protocol.
type chromiumTab struct{ ctx context.Context }

func openInChromium(parent context.Context, tab *Tab, option chromedp.ContextOption) (driver, error) {
	ctx, cancel := chromedp.NewContext(parent, option)
	tab.t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		return nil, err
	}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException {
				tab.report(fmt.Sprint(message))
			}
		}
	}()
	return chromiumTab{ctx}, nil
}

// Do runs any of chromedp's actions, in Chromium only.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	tab.must("a browser action", tab.driver.(chromiumTab).do(chromedp.Steps(steps...)))
}

func (c chromiumTab) beside(tab *Tab, window bool) (driver, error) {
	return openInChromium(c.ctx, tab, chromedp.WithNewWindow(window))
}

func (c chromiumTab) navigate(url string) error { return c.do(chromedp.Navigate(url)) }

func (c chromiumTab) click(selector string) error {
	return c.do(chromedp.Click(chromedp.CSS(selector)))
}

func (c chromiumTab) typeIn(selector, keys string) error {
	return c.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (c chromiumTab) press(keys string) error { return c.do(chromedp.KeyEvent(keys)) }

func (c chromiumTab) activate() error {
	return c.do(chromedp.Func(func(ctx context.Context, t *chromedp.Target) error {
		_, err := cdp.Call(ctx, t, page.BringToFront, cdp.Empty{})
		return err
	}))
}

func (c chromiumTab) screenshot() ([]byte, error) { return run(c, chromedp.FullScreenshot(100)) }

func (c chromiumTab) evaluate(script string) (string, error) {
	value, err := run(c, chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise, chromedp.EvalAsValue))
	var text string
	if json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return text, err
}

func (c chromiumTab) do(action chromedp.Action[chromedp.Void]) error {
	_, err := run(c, action)
	return err
}

func run[T any](c chromiumTab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}
