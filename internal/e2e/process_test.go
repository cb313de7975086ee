//go:build unix

package e2e

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"example.com/usher/internal/cli"
)

const (
	asUsher = "USHER_TEST_AS_USHER"
	// patience only ends a test that would hang. No test asserts a duration.
	patience = 3 * time.Minute
)

// TestMain lets the test binary stand in for usher, so the race detector watches the servers too.
func TestMain(m *testing.M) {
	if os.Getenv(asUsher) == "" {
		if m.Run(); shared.stop != nil {
			shared.stop()
		}
		return
	}
	go func() {
		io.Copy(io.Discard, os.NewFile(3, "lifeline")) // ends with the tests, however they end
		os.Exit(2)
	}()
	os.Exit(cli.Main())
}

// An usher runs commands on one database, in a folder of its own.
type usher struct {
	t                   testing.TB
	db                  string
	folder              string
	formKey, newFormKey string
	input               string
}

func newUsher(t testing.TB, db string) usher { return usher{t: t, db: db, folder: t.TempDir()} }

// on is the same folder and key with another database.
func (u usher) on(db string) usher {
	u.db = db
	return u
}

func (u usher) withFormKey(key string) usher {
	u.formKey = key
	return u
}

func (u usher) path(name string) string { return filepath.Join(u.folder, name) }

// write adds text to a file, and returns the file's name.
func (u usher) write(name, text string) string {
	file := must(os.OpenFile(u.path(name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))
	defer file.Close()
	must(file.WriteString(text))
	return name
}

// run returns the output of a command that must succeed.
func (u usher) run(args ...string) string {
	u.t.Helper()
	p := u.start(args...)
	p.succeeds()
	return p.output.String()
}

// refuses runs a command that must fail with the given words.
func (u usher) refuses(words string, args ...string) {
	u.t.Helper()
	p := u.start(args...)
	if status := p.wait(); status != 1 || !p.said(words) {
		u.t.Fatalf("%s ended with status %d; want 1, and the words %q", p, status, words)
	}
}

func (u usher) apply(settings string) {
	u.t.Helper()
	check(os.WriteFile(u.path("settings.toml"), []byte(settings), 0o600))
	u.run("settings", "apply", "settings.toml")
}

func (u usher) newKey(kind string) string {
	u.t.Helper()
	return strings.TrimSpace(u.run("key", "create", kind))
}

type process struct {
	t           testing.TB
	cmd         *exec.Cmd
	output, log transcript
	ended       chan struct{}
}

func (u usher) start(args ...string) *process {
	p := &process{t: u.t, cmd: exec.Command(must(os.Executable()), args...), ended: make(chan struct{})}
	theirs, lifeline, err := os.Pipe()
	check(err)
	defer theirs.Close()
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr, p.cmd.ExtraFiles = u.folder, &p.output, &p.log, []*os.File{theirs}
	p.cmd.Stdin = strings.NewReader(u.input)
	p.cmd.Env = append(os.Environ(), asUsher+"=1", "USHER_DB="+u.db, "USHER_FORM_KEY="+u.formKey, "USHER_NEW_FORM_KEY="+u.newFormKey, "GORACE=atexit_sleep_ms=0")
	check(p.cmd.Start())
	go func() {
		p.cmd.Wait()
		close(p.ended)
	}()
	u.t.Cleanup(func() {
		p.kill()
		lifeline.Close()
		if p.said("DATA RACE") || p.said("fatal error:") {
			u.t.Errorf("%s went wrong", p)
		}
		if u.t.Failed() && p.log.String() != "" {
			u.t.Logf("%s said:\n%s", p, p.log.String())
		}
	})
	return p
}

func (p *process) String() string { return "`usher " + strings.Join(p.cmd.Args[1:], " ") + "`" }

func (p *process) signal(s syscall.Signal) { p.cmd.Process.Signal(s) }

func (p *process) kill() {
	p.signal(syscall.SIGKILL)
	<-p.ended
}

func (p *process) running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// wait returns the exit status, which is -1 after a kill.
func (p *process) wait() int {
	p.t.Helper()
	eventually(p.t, p.String()+" ends", func() bool { return !p.running() })
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) succeeds() {
	p.t.Helper()
	if status := p.wait(); status != 0 {
		p.t.Fatalf("%s ended with status %d", p, status)
	}
}

func (p *process) said(words string) bool { return strings.Contains(p.log.String(), words) }

func (p *process) awaitWords(words string) {
	p.t.Helper()
	eventually(p.t, p.String()+" says "+words, func() bool { return !p.running() || p.said(words) })
	if !p.said(words) {
		p.t.Fatalf("%s ended without saying %q", p, words)
	}
}

// A transcript is what a running process has written so far.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (t *transcript) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(b)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

// within reports whether a condition comes true in the given time.
func within(limit time.Duration, condition func() bool) bool {
	for began := time.Now(); !condition(); time.Sleep(min(time.Millisecond+time.Since(began)/20, 50*time.Millisecond)) {
		if time.Since(began) > limit {
			return false
		}
	}
	return true
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	if !within(patience, condition) {
		t.Fatalf("waited in vain until %s", what)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// check and must are for a test's own plumbing, which has no reason to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
