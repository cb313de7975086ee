//go:build unix

package wordpress

import (
	"os/exec"
	"syscall"
)

// inGroup prepares a server so that kill ends its workers too.
func inGroup(server *exec.Cmd) (kill func()) {
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() { syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }
}
