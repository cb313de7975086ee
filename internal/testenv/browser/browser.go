// Package browser drives Chromium and Firefox for tests. Any step that fails ends the test.
package browser

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// patience is for one step, on a busy machine.
const patience = 30 * time.Second

// A Browser is one browser process. Starting it is slow, and a tab is not, so
// subtests should share one.
type Browser struct {
	// open makes a window with cookies and storage of its own.
	open func(tab *Tab) (driver, error)
}

// A driver speaks a browser's protocol for one tab.
type driver interface {
	navigate(url string) error
	evaluate(script string) (string, error)
	click(selector string) error
	typeIn(selector, keys string) error
	press(keys string) error
	activate() error
	screenshot() ([]byte, error)
	// beside opens another tab or window with the same cookies and storage.
	beside(tab *Tab, window bool) (driver, error)
}

// A Tab is a page in a browser.
type Tab struct {
	t      testing.TB
	driver driver

	mu     sync.Mutex
	errors []string
}

// Tab opens a tab, with cookies and storage of its own, until the test ends.
func (b *Browser) Tab(t testing.TB) *Tab {
	t.Helper()
	return newTab(t, b.open)
}

// NewTab opens a tab in front of this one, for the same person.
func (tab *Tab) NewTab() *Tab {
	tab.t.Helper()
	return newTab(tab.t, func(next *Tab) (driver, error) { return tab.driver.beside(next, false) })
}

// NewWindow opens a second window for the same person. Both stay visible.
func (tab *Tab) NewWindow() *Tab {
	tab.t.Helper()
	return newTab(tab.t, func(next *Tab) (driver, error) { return tab.driver.beside(next, true) })
}

func newTab(t testing.TB, open func(*Tab) (driver, error)) *Tab {
	t.Helper()
	tab := &Tab{t: t}
	var err error
	tab.driver, err = open(tab)
	tab.must("opening a tab", err)
	return tab
}

func (tab *Tab) must(what string, err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatalf("%s: %v\nconsole: %q", what, err, tab.Errors())
	}
}

func (tab *Tab) report(message string) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	tab.errors = append(tab.errors, message)
}

// Errors lists the console's errors so far: exceptions, and in Chromium also
// failed requests and violations of a security policy.
func (tab *Tab) Errors() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.errors)
}

// Go loads a page.
func (tab *Tab) Go(url string) {
	tab.t.Helper()
	tab.must("loading "+url, tab.driver.navigate(url))
}

// Activate brings the tab and its window to the front, and gives it the focus.
func (tab *Tab) Activate() {
	tab.t.Helper()
	tab.must("switching to a tab", tab.driver.activate())
	tab.Wait("document.hasFocus() && !document.hidden")
}

// Click clicks an element with the mouse, once it is visible.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.must("clicking "+selector, tab.driver.click(selector))
}

// Type presses keys in an element.
func (tab *Tab) Type(selector, keys string) {
	tab.t.Helper()
	tab.must("typing in "+selector, tab.driver.typeIn(selector, keys))
}

// Retype selects all that a field holds, and types over it.
func (tab *Tab) Retype(selector, keys string) {
	tab.t.Helper()
	tab.Wait(fmt.Sprintf("((field) => (field.focus(), field.select(), true))(document.querySelector(%q))", selector))
	tab.Press(keys)
}

// Press presses keys wherever the focus is. Enter is \r, Tab \t and Backspace \b.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	tab.must("pressing "+keys, tab.driver.press(keys))
}

// Eval runs JavaScript and returns its last value, awaited: a string as it is,
// anything else as JSON.
func (tab *Tab) Eval(script string) string {
	tab.t.Helper()
	value, err := tab.driver.evaluate(script)
	tab.must(script, err)
	return value
}

// Wait returns once the script's value is "true". It lasts through page loads.
func (tab *Tab) Wait(script string) {
	tab.t.Helper()
	tab.Expect(script, "true")
}

// Expect returns once Eval would return want.
func (tab *Tab) Expect(script, want string) {
	tab.t.Helper()
	tab.must(script, poll(tab.driver, script, want))
}

func poll(d driver, script, want string) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		got, err := d.evaluate(script)
		if err == nil && got == want {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("\n got %q (%v)\nwant %q", got, err, want)
		}
	}
}

// Screenshot returns the whole page as a PNG.
func (tab *Tab) Screenshot() []byte {
	tab.t.Helper()
	image, err := tab.driver.screenshot()
	tab.must("taking a screenshot", err)
	return image
}
