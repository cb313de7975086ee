package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web"
)

func need(program string) string {
	path, err := exec.LookPath(program)
	if err != nil {
		skip("%s is not installed", program)
	}
	return path
}

// timed runs a program to its end. Its output goes to out, which may be nil.
func (b *bench) timed(out io.Writer, program string, args ...string) (r result) {
	var messages bytes.Buffer
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Stdout, cmd.Stderr = out, &messages
	began := time.Now()
	check(cmd.Start())
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	// The peak that the kernel reports at a child's exit is never less than its parent's, so it is polled for.
	for tick := time.Tick(10 * time.Millisecond); ; {
		select {
		case <-tick:
			r.peak = max(r.peak, memory(cmd.Process.Pid, "VmHWM:"))
		case err := <-ended:
			if err != nil {
				fail("%s %s: %v: %.500s", filepath.Base(program), args[0], err, &messages)
			}
			r.wall, r.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
			return r
		}
	}
}

// peakMemory adds up the peaks of a process and of its running children, such as
// a server's training. It is 0 where there is no /proc, and so is cpuTime.
func peakMemory(pid int) (bytes float64) {
	for _, member := range family(pid) {
		bytes += memory(member, "VmHWM:")
	}
	return bytes
}

func memory(pid int, field string) (bytes float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, kilobytes, _ := strings.Cut(string(status), field)
	fmt.Sscan(kilobytes, &bytes)
	return bytes * 1024
}

// cpuTime counts a process's children too, running or ended.
func cpuTime(pid int) (total time.Duration) {
	const userTime, tick = 11, 10 * time.Millisecond // the first of four fields, and their unit
	for _, member := range family(pid) {
		for _, ticks := range stat(member, userTime, 4) {
			total += time.Duration(ticks) * tick
		}
	}
	return total
}

// family lists a process and its children.
func family(pid int) []int {
	const parent = 1
	pids := []int{pid}
	all, _ := os.ReadDir("/proc")
	for _, entry := range all {
		if other, err := strconv.Atoi(entry.Name()); err == nil && slices.Contains(stat(other, parent, 1), pid) {
			pids = append(pids, other)
		}
	}
	return pids
}

// stat reads n numbers of a process's statistics, which are counted from after its name.
func stat(pid, first, n int) (numbers []int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:])); len(fields) >= first+n {
		for _, field := range fields[first : first+n] {
			numbers = append(numbers, must(strconv.Atoi(field)))
		}
	}
	return numbers
}

// A database is a kind of store.
type database struct {
	name   string
	create func() (address string)
}

func (b *bench) databases() []database {
	host := &testHost{}
	b.cleanups = append(b.cleanups, func() {
		if host.cleanup != nil {
			host.cleanup()
		}
	})
	postgres := sync.OnceValue(func() *storetest.Postgres { return storetest.StartPostgres(host) })
	return []database{
		{"SQLite", func() string { return filepath.Join(must(os.MkdirTemp(b.folder, "db")), "usher.db") }},
		{"PostgreSQL", func() string { return postgres().NewDatabase(host) }},
	}
}

// A testHost is as much of a test as storetest needs to run PostgreSQL.
type testHost struct {
	testing.TB
	cleanup func()
}

func (h *testHost) Cleanup(f func())                { h.cleanup = f }
func (*testHost) Helper()                           {}
func (*testHost) Fatal(args ...any)                 { fail("%s", fmt.Sprint(args...)) }
func (*testHost) Fatalf(format string, args ...any) { fail(format, args...) }
func (*testHost) Skipf(format string, args ...any)  { skip(format, args...) }

// An install is Usher with one database.
type install struct {
	*bench
	address string
	made    result // by the command that filled it
}

// install returns a function that fills a new database by a command, the first time that it is called.
func (b *bench) install(db database, command func() []string) func() *install {
	return sync.OnceValue(func() *install {
		u := b.empty(db)
		u.made = u.run(command()...)
		return u
	})
}

// empty has its schema already, since that is made only once in a database's life.
func (b *bench) empty(db database) *install {
	u := &install{bench: b, address: db.create()}
	u.key("public")
	return u
}

func (u *install) run(args ...string) result { return u.runTo(nil, args...) }

func (u *install) runTo(out io.Writer, args ...string) result {
	return u.timed(out, u.usher, append(args, "--db", u.address)...)
}

// count runs a command, and takes the number of things that it did from a field of its report.
func (u *install) count(field, unit string, args ...string) result {
	var out bytes.Buffer
	var report object
	r := u.runTo(&out, append(args, "--json")...)
	check(json.Unmarshal(out.Bytes(), &report))
	done, _ := report[field].(float64)
	if done == 0 {
		fail("usher %s reports no %s", args[0], unit)
	}
	return r.per(int(done), unit)
}

func (u *install) apply(settings string) {
	u.run("settings", "apply", u.write("settings.toml", func(w io.Writer) { io.WriteString(w, settings) }))
}

func (u *install) key(kind string) string {
	var key strings.Builder
	u.runTo(&key, "key", "create", kind)
	return strings.TrimSpace(key.String())
}

// A server is an HTTP server on the loopback address.
type server struct {
	url   string
	pid   int
	key   string // sent with requests that have no Authorization of their own
	ready result // how long it took to start
}

// awaitWork waits until an idle server has begun something heavy.
func (s *server) awaitWork() {
	idle := cpuTime(s.pid)
	if idle == 0 {
		skip("there is no /proc to show when the work begins")
	}
	for deadline := time.Now().Add(15 * time.Second); cpuTime(s.pid) < idle+200*time.Millisecond; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			fail("the server stayed idle")
		}
	}
}

// serve starts a server, which ends with the group of rows.
func (u *install) serve(args ...string) *server {
	s := &server{key: u.key("secret")}
	cmd := exec.CommandContext(u.ctx, u.usher, append([]string{"serve", "--db", u.address, "--listen", "127.0.0.1:0"}, args...)...)
	messages := bufio.NewReader(must(cmd.StderrPipe()))
	began := time.Now()
	check(cmd.Start())
	u.cleanups = append(u.cleanups, func() {
		cmd.Process.Kill()
		cmd.Wait()
	})
	for before := ""; s.url == ""; {
		line, err := messages.ReadString('\n')
		if before += line; err != nil {
			fail("usher serve ended: %s", before)
		}
		_, s.url, _ = strings.Cut(strings.TrimSpace(line), "listening on ")
	}
	go io.Copy(io.Discard, messages)
	s.pid = cmd.Process.Pid
	ready := "/readyz"
	if slices.Contains(args, "--proxy") {
		ready = web.ProxyPrefix + ready
	}
	must(s.send(request{method: "GET", path: ready}))
	s.ready = result{wall: time.Since(began), cpu: cpuTime(s.pid), peak: peakMemory(s.pid)}
	return s
}
