package browser

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"golang.org/x/net/websocket"

	"example.com/usher/internal/testenv"
)

// preferences keep Firefox from looking up any host, and make the focus follow its real windows.
const preferences = `
user_pref("network.proxy.type", 0);
user_pref("network.dns.disabled", true);
user_pref("focusmanager.testmode", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
`

// StartFirefox runs Firefox on a virtual screen until the test ends, or skips the test if there is none.
func StartFirefox(t testing.TB) *Browser {
	t.Helper()
	const origin = "http://localhost"
	program, profile := testenv.Program(t, "firefox-esr", "firefox"), t.TempDir()
	if err := os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600); err != nil {
		t.Fatal(err)
	}
	address := launch(t, "WebDriver BiDi listening on ws://", []string{startDisplay(t), "HOME=" + profile, "MOZ_ENABLE_WAYLAND=0"},
		program, "--no-remote", "--profile", profile, "--remote-debugging-port", "0", "--remote-allow-origins", origin, "about:blank")
	socket, err := websocket.Dial("ws://"+address+"/session", "", origin)
	if err != nil {
		t.Fatalf("connecting to Firefox: %v", err)
	}
	t.Cleanup(func() { socket.Close() })
	f := &firefox{socket: socket, replies: make(chan message, 16)}
	go f.read()
	if err := cmp.Or(f.call("session.new", object{"capabilities": object{}}, nil), f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)); err != nil {
		t.Fatalf("starting Firefox: %v", err)
	}
	return &Browser{func(tab *Tab) (driver, error) {
		var made struct{ UserContext string }
		if err := f.call("browser.createUserContext", object{}, &made); err != nil {
			return nil, err
		}
		tab.t.Cleanup(func() { f.call("browser.removeUserContext", object{"userContext": made.UserContext}, nil) })
		return firefoxTab{firefox: f, user: made.UserContext}.beside(tab, true)
	}}
}

// An object is the parameters of a command.
type object map[string]any

// firefox is a WebDriver BiDi connection, which carries one command at a time.
type firefox struct {
	socket  *websocket.Conn
	replies chan message
	tabs    sync.Map // by browsing context

	mu   sync.Mutex
	last int // the id of the latest command
}

type message struct {
	ID             int
	Error, Message string
	Result         json.RawMessage
	Params         struct { // of a log entry
		Type, Level, Text string
		Source            struct{ Context string }
	}
}

func (f *firefox) read() {
	for {
		var m message
		if websocket.JSON.Receive(f.socket, &m) != nil {
			return
		}
		if entry := m.Params; m.ID != 0 {
			f.replies <- m
		} else if tab, ok := f.tabs.Load(entry.Source.Context); ok && entry.Level == "error" {
			tab.(*Tab).report(map[string]string{"javascript": "exception: "}[entry.Type] + entry.Text)
		}
	}
}

func (f *firefox) call(method string, parameters object, result any) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last++
	if err := websocket.JSON.Send(f.socket, object{"id": f.last, "method": method, "params": parameters}); err != nil {
		return err
	}
	for timeout := time.After(patience); ; {
		select {
		case <-timeout:
			return fmt.Errorf("no reply to %s", method)
		case m := <-f.replies:
			switch {
			case m.ID != f.last: // to a command that was given up
			case m.Error != "":
				return fmt.Errorf("%s: %s", m.Error, m.Message)
			case result == nil:
				return nil
			default:
				return json.Unmarshal(m.Result, result)
			}
		}
	}
}

type firefoxTab struct {
	*firefox
	user, context string
}

func (f firefoxTab) beside(tab *Tab, window bool) (driver, error) {
	parameters := object{"type": "window", "userContext": f.user}
	if !window {
		parameters["type"], parameters["referenceContext"] = "tab", f.context
	}
	var made struct{ Context string }
	err := f.call("browsingContext.create", parameters, &made)
	f.tabs.Store(made.Context, tab)
	return firefoxTab{f.firefox, f.user, made.Context}, err
}

func (f firefoxTab) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.context, "url": url, "wait": "complete"}, nil)
}

func (f firefoxTab) activate() error {
	return f.call("browsingContext.activate", object{"context": f.context}, nil)
}

func (f firefoxTab) screenshot() ([]byte, error) {
	var image struct{ Data []byte }
	err := f.call("browsingContext.captureScreenshot", object{"context": f.context, "origin": "document"}, &image)
	return image.Data, err
}

func (f firefoxTab) evaluate(script string) (string, error) {
	quoted, _ := json.Marshal(script)
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{
		"expression":   fmt.Sprintf(`Promise.resolve((0, eval)(%s)).then((value) => typeof value === "string" ? value : JSON.stringify(value))`, quoted),
		"target":       object{"context": f.context},
		"awaitPromise": true,
	}, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Text)
	}
	return reply.Result.Value, err
}

func (f firefoxTab) click(selector string) error {
	element := fmt.Sprintf("document.querySelector(%q)", selector)
	if err := poll(f, element+".checkVisibility()", "true"); err != nil {
		return err
	}
	place, err := f.evaluate(element + `.scrollIntoView({block: "nearest"}), ` + element + ".getBoundingClientRect()")
	var box struct{ X, Y, Width, Height float64 }
	if err := cmp.Or(err, json.Unmarshal([]byte(place), &box)); err != nil {
		return err
	}
	return f.perform("pointer", []object{
		{"type": "pointerMove", "x": int(box.X + box.Width/2), "y": int(box.Y + box.Height/2)},
		{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
	})
}

func (f firefoxTab) typeIn(selector, keys string) error {
	if err := poll(f, fmt.Sprintf("document.querySelector(%q).focus(), true", selector), "true"); err != nil {
		return err
	}
	return f.press(keys)
}

func (f firefoxTab) press(keys string) error {
	codes := map[rune]string{'\b': "\ue003", '\t': "\ue004", '\r': "\ue006"}
	var actions []object
	for _, r := range keys {
		key := cmp.Or(codes[r], string(r))
		actions = append(actions, object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key})
	}
	return f.perform("key", actions)
}

func (f firefoxTab) perform(device string, actions []object) error {
	return f.call("input.performActions", object{"context": f.context, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}
