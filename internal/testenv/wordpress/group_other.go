//go:build !unix

package wordpress

import "os/exec"

// inGroup has nothing to prepare, since PHP has no workers here.
func inGroup(server *exec.Cmd) (kill func()) {
	return func() { server.Process.Kill() }
}
