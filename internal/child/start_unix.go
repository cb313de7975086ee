//go:build unix

package child

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// niceness leaves a child about a tenth of a core that is busy with requests, so it still finishes.
const niceness = 10

// executable is the running program even after an upgrade has replaced its file, where the system allows.
func executable() (string, error) {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// startInBackground does without the lower priority where a sandbox refuses it.
func startInBackground(cmd *exec.Cmd) error {
	// On Linux each thread has a priority of its own, and only a group's reaches them all.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = syscall.Setpriority(syscall.PRIO_PGRP, cmd.Process.Pid, niceness)
	if runtime.GOOS == "linux" { // be the first to go when memory runs out
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/oom_score_adj", cmd.Process.Pid), []byte("1000"), 0)
	}
	return nil
}
