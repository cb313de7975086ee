package store

import (
	"context"
	"sync"
	"time"

	"example.com/usher/internal/site"
)

// errLockLost ends a job whose lock another process may now hold.
var errLockLost = site.Errorf(site.ErrBusy, "the connection to the database was lost, and with it the job's lock")

// Try tries once to become the only one, among all processes, to run a job of
// this site. The lock is freed by release, or when its holder dies. The context
// held ends with ctx, on release, and if the lock is lost.
func (s *Locks) Try(ctx context.Context, job string) (held context.Context, release func(), ok bool, err error) {
	held, end := context.WithCancel(ctx)
	unlock, err := s.db.dialect.tryLock(ctx, digest(s.secret, "lock", job), end)
	if unlock == nil {
		end()
		return held, func() {}, false, s.db.explain(ctx, err)
	}
	return held, sync.OnceFunc(func() { end(); unlock() }), true, nil
}

// await is Try for one who waits for their turn: so long at most, or without end if that is 0.
func (s *Locks) await(ctx context.Context, job string, patience time.Duration) (held context.Context, release func(), err error) {
	for began := time.Now(); patience == 0 || time.Since(began) < patience; {
		held, release, ok, err := s.Try(ctx, job)
		if ok || err != nil {
			return held, release, err
		}
		if err := pause(ctx, min(10*time.Millisecond+time.Since(began)/10, 200*time.Millisecond)); err != nil {
			return nil, nil, err
		}
	}
	return nil, nil, site.Errorf(site.ErrBusy, "another process is still at the job %q; try again", job)
}

// IfFree runs a job unless some process is running it for this site.
func (s *Locks) IfFree(ctx context.Context, job string, run func(context.Context) error) error {
	held, release, ok, err := s.Try(ctx, job)
	if !ok || err != nil {
		return err
	}
	defer release()
	return whileHeld(ctx, held, run)
}

// InTurn runs a job once no other process is running it for this site. A patience of 0 has no end.
func (s *Locks) InTurn(ctx context.Context, job string, patience time.Duration, run func(context.Context) error) error {
	held, release, err := s.await(ctx, job, patience)
	if err != nil {
		return err
	}
	defer release()
	return whileHeld(ctx, held, run)
}

func whileHeld(ctx, held context.Context, run func(context.Context) error) error {
	err := run(held)
	if err != nil && held.Err() != nil && ctx.Err() == nil {
		return errLockLost
	}
	return err
}
