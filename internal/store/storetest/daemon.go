package storetest

import (
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

// A daemon is a program that runs beside a test.
type daemon struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func launch(t testing.TB, cmd *exec.Cmd) *daemon {
	t.Helper()
	log, err := os.CreateTemp(cmd.Dir, "log")
	check(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	check(t, cmd.Start())
	d := &daemon{cmd, log.Name(), make(chan struct{})}
	go func() {
		cmd.Wait()
		close(d.exited)
	}()
	return d
}

// startDaemon runs a program in a folder until the test ends.
func startDaemon(t testing.TB, cmd *exec.Cmd, folder string) *daemon {
	t.Helper()
	cmd.Dir = folder
	check(t, confine(cmd))
	d := launch(t, cmd)
	t.Cleanup(func() {
		cmd.Process.Kill()
		<-d.exited
	})
	return d
}

// await fails the test with the daemon's log if that exits, or the condition does not come true.
func (d *daemon) await(t testing.TB, condition func() bool) {
	t.Helper()
	deadline := time.After(3 * time.Minute)
	for !condition() {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-d.exited:
		case <-deadline:
		}
		output, _ := os.ReadFile(d.log)
		t.Fatalf("waited in vain for %s:\n%s", d.cmd.Path, output)
	}
}

// newFolder is not t.TempDir, whose parent only its owner may enter.
func newFolder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "usher-postgres-")
	check(t, err)
	return folder
}

func freePort(t testing.TB) int {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}
