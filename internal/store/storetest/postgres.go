// Package storetest gives tests real databases of both kinds.
package storetest

import (
	"context"
	"fmt"
	"net"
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
	server    *exec.Cmd // nil while stopped
	exited    chan struct{}
	databases atomic.Int32
}

// StartPostgres starts a server in a temporary folder, and removes it when the
// test ends. It skips the test where PostgreSQL is not installed.
func StartPostgres(t testing.TB) *Postgres {
	t.Helper()
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	slices.Reverse(debian)
	initdb, err := filepath.EvalSymlinks(testenv.Program(t, append([]string{"initdb"}, debian...)...))
	check(t, err)
	// Not t.TempDir, whose parent only its owner may enter.
	folder, err := os.MkdirTemp("", "usher-postgres-")
	check(t, err)
	p := &Postgres{programs: filepath.Dir(initdb), folder: folder}
	t.Cleanup(func() {
		p.Stop(t)
		os.RemoveAll(folder)
	})
	output, err := p.command(t, "initdb", "-D", "data", "-U", "usher", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	p.port = listener.Addr().(*net.TCPAddr).Port
	listener.Close()
	p.Start(t)
	return p
}

// NewDatabase makes an empty database, and returns its address.
func (p *Postgres) NewDatabase(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", p.databases.Add(1))
	check(t, p.run("CREATE DATABASE "+name))
	return p.address(name)
}

// Start starts a stopped server on the same port, and waits until it answers.
func (p *Postgres) Start(t testing.TB) {
	t.Helper()
	log, err := os.Create(filepath.Join(p.folder, "log"))
	check(t, err)
	defer log.Close()
	server := p.command(t, "postgres", "-D", "data", "-p", strconv.Itoa(p.port),
		"-c", "listen_addresses=127.0.0.1", "-c", "unix_socket_directories=", "-c", "max_connections=200")
	server.Stdout, server.Stderr = log, log
	check(t, server.Start())
	exited := make(chan struct{})
	p.server, p.exited = server, exited
	go func() {
		server.Wait()
		close(exited)
	}()
	deadline := time.After(time.Minute)
	for p.run("SELECT 1") != nil {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(log.Name())
		t.Fatalf("PostgreSQL did not start:\n%s", output)
	}
}

// Stop ends the server as a crash would: the next start recovers from its log.
func (p *Postgres) Stop(t testing.TB) {
	t.Helper()
	if p.server == nil {
		return
	}
	select {
	case <-p.exited:
	default:
		check(t, p.command(t, "pg_ctl", "kill", "QUIT", strconv.Itoa(p.server.Process.Pid)).Run())
		<-p.exited
	}
	p.server = nil
}

// Restart is Stop, then Start.
func (p *Postgres) Restart(t testing.TB) {
	t.Helper()
	p.Stop(t)
	p.Start(t)
}

func (p *Postgres) address(database string) string {
	return fmt.Sprintf("postgres://usher@127.0.0.1:%d/%s?sslmode=disable", p.port, database)
}

func (p *Postgres) run(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	c, err := pgx.Connect(ctx, p.address("postgres"))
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
