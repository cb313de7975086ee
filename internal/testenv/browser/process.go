package browser

import (
	"bufio"
	"context"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/usher/internal/testenv"
)

// startDisplay runs an X server until the test ends, and returns its setting for the environment.
func startDisplay(t testing.TB) string {
	t.Helper()
	return "DISPLAY=:" + launch(t, "", nil, testenv.Program(t, "Xvfb"), "-displayfd", "1", "-screen", "0", "2600x1000x24", "-nolisten", "tcp")
}

// launch runs a program until the test ends. It returns the rest of the first line
// of output that starts with prefix, and has something after it that starts with a digit.
func launch(t testing.TB, prefix string, environment []string, program string, arguments ...string) string {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, program, arguments...)
	cmd.Env = append(cmd.Environ(), environment...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	output, err := cmd.StdoutPipe()
	if cmd.Stderr = cmd.Stdout; err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("starting %s: %v", program, err)
	}
	t.Cleanup(func() {
		stop()
		cmd.Wait()
	})
	defer time.AfterFunc(2*patience, stop).Stop()
	var seen []string
	for lines := bufio.NewScanner(output); lines.Scan(); seen = append(seen, lines.Text()) {
		if rest, ok := strings.CutPrefix(lines.Text(), prefix); ok && strings.IndexAny(rest, "0123456789") == 0 {
			go io.Copy(io.Discard, output)
			return rest
		}
	}
	t.Fatalf("%s did not start: %q", program, seen)
	return ""
}
