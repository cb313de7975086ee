package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"example.com/usher/internal/store/storetest"
)

// smallDisk mounts a file system that any user may write to, or skips the test.
func smallDisk(t *testing.T, megabytes int) string {
	// Not t.TempDir, whose parent only its owner may enter.
	folder := must(os.MkdirTemp("", "usher-disk-"))
	t.Cleanup(func() { os.Remove(folder) })
	if err := unix.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprintf("size=%dm,mode=0777", megabytes)); err != nil {
		t.Skipf("a small disk cannot be mounted: %v", err)
	}
	t.Cleanup(func() { unix.Unmount(folder, unix.MNT_DETACH) })
	return folder
}

// fill takes all the room that is left on a small disk.
func fill(disk string) (makeRoom func()) {
	var stat unix.Statfs_t
	check(unix.Statfs(disk, &stat))
	ballast := filepath.Join(disk, "ballast")
	os.WriteFile(ballast, make([]byte, int64(stat.Blocks)*int64(stat.Bsize)), 0o600) // fails, once it is full
	return func() { check(os.Remove(ballast)) }
}

// outlastsFullDisk checks a loaded node while there is no room, and after there is again.
func outlastsFullDisk(t *testing.T, u usher, fill func(*node) (makeRoom func())) {
	key, ledger := u.learnSmallSite(), u.newLedger(smallSiteViews)
	n := u.serveOnly(key)
	stop := ledger.load(n)
	ledger.awaitAcknowledgements(20)
	makeRoom := fill(n)
	ledger.awaitFailures(3 * writers)
	equal(t, "a stranger gets recommendations", n.recommends("stranger", page(1)), true)
	makeRoom()
	ledger.awaitAcknowledgements(20)
	stop()
	ledger.failuresWereBusy()
	n.kill()
	ledger.settle(u.serveOnly(key))
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	t.Run("sqlite, by a limit on file size", func(t *testing.T) {
		t.Parallel()
		outlastsFullDisk(t, newUsher(t, storetest.SQLite(t)), func(n *node) func() {
			var usual unix.Rlimit
			check(unix.Getrlimit(unix.RLIMIT_FSIZE, &usual))
			check(unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 300_000, Max: usual.Max}, nil))
			return func() { check(unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, &usual, nil)) }
		})
	})
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		disk := smallDisk(t, 32)
		outlastsFullDisk(t, newUsher(t, filepath.Join(disk, "usher.db")), func(*node) func() { return fill(disk) })
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		disk, u := smallDisk(t, 32), newUsher(t, storetest.StartPostgres(t).NewDatabase(t))
		db, folder := u.sql(), filepath.Join(disk, "tables")
		var server unix.Stat_t
		check(unix.Stat(values(db, `SHOW data_directory`)[0], &server))
		check(errors.Join(os.Mkdir(folder, 0o700), os.Chown(folder, int(server.Uid), int(server.Gid))))
		must(db.Exec(`CREATE TABLESPACE small LOCATION '` + folder + `'`))
		outlastsFullDisk(t, u.on(u.db+"&default_tablespace=small"), func(*node) func() { return fill(disk) })
	})
}

func TestCommandsOnAFullDiskCanBeRunAgain(t *testing.T) {
	t.Parallel()
	disk := smallDisk(t, 8)
	u := newUsher(t, filepath.Join(disk, "usher.db"))
	n := u.serveOnly(u.learnSmallSite())
	commands := [][]string{{"import", u.write("more.csv", eventTable(views(0, 400)))}, {"train"}, {"backup", filepath.Join(disk, "backup")}}
	makeRoom := fill(disk)
	u.refuses("disk is full", commands[0]...)
	u.refuses("disk is full", commands[1]...)
	u.refuses("no space", commands[2]...)
	equal(t, "files left by the backup", len(must(filepath.Glob(filepath.Join(disk, "backup*")))), 0)
	equal(t, "the model", n.model(), 1)
	makeRoom()
	for _, command := range commands {
		u.run(command...)
	}
	n.awaitModelAfter(1)
	u.holdsExactly(400)
}
