package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The fields of /proc/PID/stat, counted from the one after the program's name.
const stateField, parentField, nicenessField = 0, 1, 16

func statField(path string, field int) string {
	stat, _ := os.ReadFile(path)
	if _, rest, ok := strings.Cut(string(stat), ") "); ok {
		return strings.Fields(rest)[field]
	}
	return ""
}

// heldTraining has a node begin a training that cannot end, and returns the id of its process.
func heldTraining(u usher) (n *node, pid int) {
	n = u.serve(u.learnSmallSite())
	obstacle := must(u.sql().Begin())
	u.t.Cleanup(func() { obstacle.Rollback() })
	must(obstacle.Exec(`LOCK TABLE forms`))
	u.apply("[navigation]\nclusters = 2")
	n.awaitWords(began)
	for _, path := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		if statField(path, parentField) == fmt.Sprint(n.cmd.Process.Pid) {
			must(fmt.Sscanf(path, "/proc/%d/stat", &pid))
			return n, pid
		}
	}
	u.t.Fatal("the node trains in its own process")
	return nil, 0
}

func TestTrainingRunsBehindTheAnswersAndDiesAlone(t *testing.T) {
	t.Parallel()
	u := newUsher(t, newPostgres(t)).withFormKey("hidden")
	n, pid := heldTraining(u)
	for _, thread := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))) {
		equal(t, "a thread's niceness", statField(thread, nicenessField), "10")
	}
	line := string(must(os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))))
	equal(t, "its command line has a secret", strings.Contains(line, "postgres://") || strings.Contains(line, u.formKey), false)

	check(syscall.Kill(pid, syscall.SIGKILL))
	n.awaitWords("its process died")
	equal(t, "the failure is counted", n.hasMetric(`usher_trainings_total{result="failed"} 1`), true)
	equal(t, "the model", n.model(), 1)
}

func TestTrainingDiesWithItsServer(t *testing.T) {
	t.Parallel()
	n, pid := heldTraining(newUsher(t, newPostgres(t)))
	n.kill()
	// Sooner than the obstacle's lock would time out.
	equal(t, "the training ends", within(patience/8, func() bool {
		state := statField(fmt.Sprintf("/proc/%d/stat", pid), stateField)
		return state == "" || state == "Z"
	}), true)
}
