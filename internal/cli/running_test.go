package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"example.com/usher/internal/web/webtest"
)

func runCommand(ctx context.Context, out io.Writer, args ...string) error {
	root := (&app{out: printer{out}, messages: printer{out}}).root()
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// A running command is read line by line.
type running struct {
	t     *testing.T
	lines *bufio.Scanner
}

// startCommand runs a command until the test ends.
func startCommand(t *testing.T, args ...string) running {
	printed, out, err := os.Pipe() // which, unlike io.Pipe, holds what the test does not read
	webtest.Must(t, err)
	var command sync.WaitGroup
	command.Go(func() {
		defer out.Close()
		if err := runCommand(t.Context(), out, args...); err != nil {
			t.Errorf("%s ended with %v", args[0], err)
		}
	})
	t.Cleanup(func() {
		printed.Close()
		command.Wait()
	})
	return running{t, bufio.NewScanner(printed)}
}

// after waits for the next line that holds a text, and returns the rest of that line.
func (r running) after(text string) string {
	r.t.Helper()
	for r.lines.Scan() {
		if _, rest, found := strings.Cut(r.lines.Text(), text); found {
			return rest
		}
	}
	r.t.Fatalf("the command ended without printing %q", text)
	return ""
}

// address returns the next address that the command prints.
func (r running) address() string {
	const loopback = "http://127.0.0.1:"
	return loopback + r.after(loopback)
}
