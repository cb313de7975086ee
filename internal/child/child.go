// Package child runs heavy work in another process of this program, at a lower
// priority. Go's scheduler has no priorities, so in one process such work makes
// requests wait. A child also returns all its memory, and runs out of it alone.
package child

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"example.com/usher/internal/site"
)

// The exit statuses of a child that has written its error to standard output.
const (
	failed = 70
	busy   = 75
)

// Run starts this program with the given arguments, which must lead it to Main,
// and returns the work's error. Secrets belong in env, which adds to the
// environment. The child is killed when ctx ends.
func Run(ctx context.Context, args, env []string, log io.Writer) error {
	program, err := executable()
	if err != nil {
		return err
	}
	var message strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Args[0], cmd.Env, cmd.Stdout, cmd.Stderr = os.Args[0], append(os.Environ(), env...), &message, log
	if _, err := cmd.StdinPipe(); err != nil { // which the system closes if this process dies
		return err
	}
	if err := startInBackground(cmd); err != nil {
		return fmt.Errorf("cannot start a child process: %w", err)
	}
	switch err := cmd.Wait(); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case cmd.ProcessState.ExitCode() == busy:
		return site.Errorf(site.ErrBusy, "%s", &message)
	case cmd.ProcessState.ExitCode() == failed:
		return errors.New(message.String())
	default:
		return fmt.Errorf("its process died, as when memory runs out (%w)", err)
	}
}

// Main does a child's work, and exits. It exits at once if the parent does.
func Main(work func() error) {
	go func() {
		io.Copy(io.Discard, os.Stdin)
		os.Exit(failed)
	}()
	err := work()
	if err == nil {
		os.Exit(0)
	}
	if fmt.Print(err); errors.Is(err, site.ErrBusy) {
		os.Exit(busy)
	}
	os.Exit(failed)
}
