// Package storetest gives tests real databases of both kinds.
package storetest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/usher/internal/testenv"
)

// SQLite returns the path for a new database, which is removed when the test ends.
func SQLite(t testing.TB) string { return filepath.Join(t.TempDir(), "usher.db") }

// Each runs a test once on a new database of each kind.
func Each(t *testing.T, test func(t *testing.T, dsn string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, StartPostgres(t).NewDatabase(t)) })
}

// Postgres is a server of a test's own. It takes a second or two to start, so
// let subtests share one, with a database each.
type Postgres struct {
	programs  string
	folder    string
	port      int
	server    *daemon // nil while stopped
	databases atomic.Int32
}

// StartPostgres starts a server in a temporary folder, and removes it when the
// test ends. It skips the test where PostgreSQL is not installed.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	p := &Postgres{programs: findPrograms(t), folder: newFolder(t)}
	t.Cleanup(func() {
		p.Stop(t)
		os.RemoveAll(p.folder)
	})
	output, err := p.command(t, "initdb", "-D", "data", "-U", "usher", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	p.port = freePort(t)
	p.Start(t)
	return p
}

// findPrograms takes the version on the PATH, or else Debian's latest.
func findPrograms(t testing.TB) (folder string) {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	slices.Reverse(debian)
	initdb, err := filepath.EvalSymlinks(testenv.Program(t, append([]string{"initdb"}, debian...)...))
	check(t, err)
	return filepath.Dir(initdb)
}

// NewDatabase makes an empty database, and returns its address.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	return address(p.port, p.create(t))
}

func (p *Postgres) create(t testing.TB) (name string) {
	t.Helper()
	name = fmt.Sprint("test", p.databases.Add(1))
	check(t, run(address(p.port, "postgres"), "CREATE DATABASE "+name))
	return name
}

// Start starts a stopped server on the same port, and waits until it answers.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	p.server = launch(t, p.command(t, "postgres", "-D", "data", "-p", strconv.Itoa(p.port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=200"))
	p.server.await(t, func() bool { return run(address(p.port, "postgres"), "SELECT 1") == nil })
}

// Stop ends the server as a crash would: the next start recovers from its log.
func (p *Postgres) Stop(t testing.TB) {
	t.Helper()
	if p.server == nil {
		return
	}
	select {
	case <-p.server.exited:
	default:
		check(t, p.command(t, "pg_ctl", "kill", "QUIT", strconv.Itoa(p.server.cmd.Process.Pid)).Run())
		<-p.server.exited
	}
	p.server = nil
}

// Restart is Stop, then Start.
func (p *Postgres) Restart(t testing.TB) {
	t.Helper()
	p.Stop(t)
	p.Start(t)
}

func address(port int, database string) string {
	return fmt.Sprintf("postgres://usher@127.0.0.1:%d/%s?sslmode=disable", port, database)
}

func run(address, statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	c, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer c.Close(ctx)
	_, err = c.Exec(ctx, statement)
	return err
}

func (p *Postgres) command(t testing.TB, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(filepath.Join(p.programs, program), args...)
	cmd.Dir = p.folder
	check(t, confine(cmd))
	return cmd
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
