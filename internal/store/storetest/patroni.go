package storetest

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"example.com/usher/internal/testenv"
)

// Patroni is a primary with a synchronous standby, which Patroni runs with etcd.
type Patroni struct{ primary, standby *member }

type member struct {
	*Postgres
	patroni *daemon
	api     int
}

const patroniSettings = `scope: usher
name: member%[1]d
etcd3: {host: "127.0.0.1:%[3]d"}
restapi: {listen: "127.0.0.1:%[2]d", connect_address: "127.0.0.1:%[2]d"}
watchdog: {mode: "off"}
bootstrap:
  dcs: {ttl: 60, loop_wait: 1, retry_timeout: 20, synchronous_mode: true, primary_start_timeout: 0}
  initdb: [no-sync, {auth: trust}, {encoding: UTF8}, {locale: C}]
postgresql:
  listen: "127.0.0.1:%[1]d"
  connect_address: "127.0.0.1:%[1]d"
  bin_dir: %[4]q
  data_dir: "%[5]s/data"
  pgpass: "%[5]s/pgpass"
  authentication: {superuser: {username: usher}, replication: {username: replicator}}
  basebackup: [no-sync, {checkpoint: fast}]
  parameters: {unix_socket_directories: %[5]q}
`

// StartPatroni returns once the standby is synchronous. All ends with the test.
func StartPatroni(t testing.TB) *Patroni {
	t.Helper()
	etcd, patroni, programs := testenv.Program(t, "etcd"), testenv.Program(t, "patroni"), findPrograms(t)
	folder := func() string {
		folder := newFolder(t)
		t.Cleanup(func() { os.RemoveAll(folder) })
		return folder
	}
	port := freePort(t)
	clients, peers := fmt.Sprint("http://127.0.0.1:", port), fmt.Sprint("http://127.0.0.1:", freePort(t))
	startDaemon(t, exec.Command(etcd, "--listen-client-urls", clients, "--advertise-client-urls", clients, "--listen-peer-urls", peers,
		"--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers), folder()).await(t, answers(port, "/health"))

	join := func(role string) *member {
		m := &member{Postgres: &Postgres{programs: programs, folder: folder(), port: freePort(t)}, api: freePort(t)}
		settings := fmt.Appendf(nil, patroniSettings, m.port, m.api, port, programs, m.folder)
		check(t, os.WriteFile(filepath.Join(m.folder, "patroni.yml"), settings, 0o644))
		t.Cleanup(func() { m.crash(t) }) // after Patroni, which would start it again
		cmd := exec.Command(patroni, "patroni.yml")
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + m.folder}
		m.patroni = startDaemon(t, cmd, m.folder)
		m.patroni.await(t, answers(m.api, role))
		return m
	}
	return &Patroni{join("/primary"), join("/synchronous")}
}

func answers(port int, path string) func() bool {
	client := http.Client{Timeout: 10 * time.Second}
	return func() bool {
		time.Sleep(100 * time.Millisecond) // each answer costs Patroni a query
		reply, err := client.Get(fmt.Sprint("http://127.0.0.1:", port, path))
		return err == nil && reply.Body.Close() == nil && reply.StatusCode == http.StatusOK
	}
}

func (m *member) crash(t testing.TB) error {
	return m.command(t, "pg_ctl", "stop", "-D", "data", "-m", "immediate").Run()
}

// NewDatabase makes an empty database, and returns an address that lists the standby first.
func (p *Patroni) NewDatabase(t testing.TB) string {
	t.Helper()
	return fmt.Sprintf("postgres://usher@127.0.0.1:%d,127.0.0.1:%d/%s?sslmode=disable", p.standby.port, p.primary.port, p.primary.create(t))
}

// FailOver crashes the primary, and waits until Patroni has promoted the standby.
func (p *Patroni) FailOver(t testing.TB) {
	t.Helper()
	check(t, p.primary.crash(t))
	p.standby.patroni.await(t, answers(p.standby.api, "/primary"))
	p.primary, p.standby = p.standby, p.primary
}
