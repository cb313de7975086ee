// Package browser drives headless Chromium for tests. Any step that fails ends the test.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"example.com/usher/internal/testenv"
)

// patience is for one step, on a busy machine.
const patience = 30 * time.Second

// A Browser is one Chromium process. Starting it is slow, and a tab is not, so
// subtests should share one.
type Browser struct{ ctx context.Context }

// Start runs Chromium until the test ends, or skips the test if there is none.
func Start(t testing.TB) *Browser {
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
	allocator, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, cancel := chromedp.NewContext(allocator)
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("starting Chromium: %v", err)
	}
	return &Browser{ctx}
}

// A Tab has cookies and storage of its own.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

// Tab opens a tab until the test ends.
func (b *Browser) Tab(t testing.TB) *Tab {
	t.Helper()
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewBrowserContext())
	t.Cleanup(cancel)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("opening a tab: %v", err)
	}
	tab := &Tab{t: t, ctx: ctx}
	go tab.collect(chromedp.Console(ctx))
	return tab
}

func (tab *Tab) collect(messages func(yield func(chromedp.ConsoleMessage, error) bool)) {
	for message, err := range messages {
		if err != nil {
			return
		}
		if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException {
			tab.mu.Lock()
			tab.errors = append(tab.errors, fmt.Sprint(message))
			tab.mu.Unlock()
		}
	}
}

// Errors lists the console's errors so far: exceptions, failed requests and
// violations of a security policy.
func (tab *Tab) Errors() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.errors)
}

// Do runs any of chromedp's actions.
func (tab *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	must(tab, "a browser action", chromedp.Steps(steps...))
}

// Go loads a page.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	must(tab, "loading "+url, chromedp.Navigate(url))
}

// Click clicks an element with the mouse, once it is visible.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	must(tab, "clicking "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// Type presses keys in an element.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	must(tab, "typing in "+selector, chromedp.SendKeys(chromedp.CSS(selector), keys))
}

// Eval runs JavaScript and returns its last value, awaited: a string as it is,
// anything else as JSON.
func (tab *Tab) Eval(script string) string {
	tab.t.Helper()
	return must(tab, script, evaluate(script))
}

// Wait returns once the script's value is "true". It lasts through page loads.
func (tab *Tab) Wait(script string) {
	tab.t.Helper()
	tab.Expect(script, "true")
}

// Expect returns once Eval would return want.
func (tab *Tab) Expect(script, want string) {
	tab.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := run(tab, evaluate(script))
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("%s\n got %q (%v)\nwant %q\nconsole: %q", script, got, err, want, tab.Errors())
		}
	}
}

// Screenshot returns the whole page as a PNG.
func (tab *Tab) Screenshot() []byte {
	tab.t.Helper()
	return must(tab, "taking a screenshot", chromedp.FullScreenshot(100))
}

func evaluate(script string) chromedp.Action[string] {
	return func(ctx context.Context, t *chromedp.Target) (string, error) {
		value, err := chromedp.Evaluate[[]byte](script, chromedp.EvalAwaitPromise, chromedp.EvalAsValue)(ctx, t)
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		return text, err
	}
}

func run[T any](tab *Tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(tab.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func must[T any](tab *Tab, what string, action chromedp.Action[T]) T {
	tab.t.Helper()
	value, err := run(tab, action)
	if err != nil {
		tab.t.Fatalf("%s: %v\nconsole: %q", what, err, tab.Errors())
	}
	return value
}
