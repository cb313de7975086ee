// Package parallel runs the parts of a training side by side.
package parallel

import (
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// Unlimited lets a group run any number of parts at once.
const Unlimited = -1

// A Group is an errgroup.Group in which a panic is an error. No caller can
// recover a panic on another goroutine, so it would end the whole server.
type Group struct {
	group *errgroup.Group
}

// NewGroup returns a group that runs at most limit parts at once, and a context
// that ends when one of them fails, or Wait returns.
func NewGroup(ctx context.Context, limit int) (Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	return Group{group}, ctx
}

// Go starts a part.
func (g Group) Go(part func() error) { g.group.Go(func() error { return Safely(part) }) }

// Wait waits for all the parts, and returns the first error.
func (g Group) Wait() error { return g.group.Wait() }

// Safely calls run, and returns a panic as an error, with its stack.
func Safely(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return run()
}
