package store

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// sockets are the open connections to a server. When it vanishes without a word,
// TCP would keep their users waiting for a quarter of an hour.
type sockets struct {
	open       sync.Map     // of *socket
	lastClosed atomic.Int64 // in nanoseconds since 1970
}

type socket struct {
	net.Conn
	among *sockets
}

// watch returns a dialer like dial, whose connections closeAll can reach.
func (s *sockets) watch(dial pgconn.DialFunc) pgconn.DialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		c, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		watched := &socket{c, s}
		s.open.Store(watched, nil)
		return watched, nil
	}
}

// inDoubt has an idle connection tried before use if another has closed meanwhile:
// after a restart of the server, each would otherwise fail one request.
func (s *sockets) inDoubt(_ context.Context, c stdlib.ShouldPingParams) bool {
	return c.IdleDuration > min(time.Second, time.Since(time.Unix(0, s.lastClosed.Load())))
}

func (s *sockets) closeAll() {
	for c := range s.open.Range {
		c.(*socket).Close()
	}
}

func (c *socket) Close() error {
	c.among.open.Delete(c)
	c.among.lastClosed.Store(time.Now().UnixNano())
	return c.Conn.Close()
}
