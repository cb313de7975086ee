package store

import (
	"context"
	"sync"
	"time"

	"example.com/usher/internal/site"
)

// ErrLockLost ends a job whose lock another process may now hold.
var ErrLockLost = site.Errorf(site.ErrBusy, "the connection to the database was lost, and with it the job's lock")

// Lock tries once to become the only one, among all processes, to run a job of
// this site. The lock is freed by release, or when its holder dies. The context
// held ends with ctx, on release, and if the lock is lost.
func (s *Site) Lock(ctx context.Context, job string) (held context.Context, release func(), ok bool, err error) {
	held, end := context.WithCancel(ctx)
	unlock, err := s.db.dialect.tryLock(ctx, digest(s.secret, "lock", job), end)
	if unlock == nil {
		end()
		return held, func() {}, false, s.db.explain(ctx, err)
	}
	return held, sync.OnceFunc(func() { end(); unlock() }), true, nil
}

// AwaitLock is Lock for one who waits for their turn.
func (s *Site) AwaitLock(ctx context.Context, job string) (held context.Context, release func(), err error) {
	for {
		held, release, ok, err := s.Lock(ctx, job)
		if ok || err != nil {
			return held, release, err
		}
		if err := pause(ctx, 200*time.Millisecond); err != nil {
			return held, release, err
		}
	}
}
