package storetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/usher/internal/testenv"
)

// A PgBouncer stands in front of a server, in transaction mode.
type PgBouncer struct {
	server *Postgres
	port   int
}

// StartPgBouncer starts one that ends with the test. It hands out its sessions in
// turn, so whatever relies on keeping one soon fails.
func (p *Postgres) StartPgBouncer(t testing.TB) *PgBouncer {
	t.Helper()
	cmd := exec.Command(testenv.Program(t, "pgbouncer", "/usr/sbin/pgbouncer"), "pgbouncer.ini")
	b := &PgBouncer{p, freePort(t)}
	check(t, os.WriteFile(filepath.Join(p.folder, "pgbouncer.ini"), fmt.Appendf(nil, `[databases]
* = host=127.0.0.1 port=%d user=usher
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_round_robin = 1
server_idle_timeout = 2
max_client_conn = 500
`, p.port, b.port), 0o644))
	startDaemon(t, cmd, p.folder).await(t, func() bool { return run(address(b.port, "postgres"), "SELECT 1") == nil })
	return b
}

// NewDatabase makes an empty database, and returns its address at the pooler.
func (b *PgBouncer) NewDatabase(t testing.TB) string {
	t.Helper()
	return address(b.port, b.server.create(t))
}
