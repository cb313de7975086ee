//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDamagedBlockHasAWayOut(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		const stored = 9000 // enough to be compressed
		file, db := u.write("events.csv", eventTable(views(0, stored))), u.sql
		u.run("import", file)
		equal(t, "a sound database", strings.Contains(u.run("check"), "nothing damaged"), true)
		var data []byte
		check(db().QueryRow(`SELECT data FROM blocks WHERE id = 5`).Scan(&data))
		data[len(data)/2] ^= 4
		must(db().Exec(`UPDATE blocks SET data = $1 WHERE id = 5`, data))

		for _, command := range [][]string{{"train"}, {"export", "events"}, {"import", file}, {"backup", "new.backup"}} {
			u.refuses("run `usher check`", command...)
		}
		equal(t, "files of the backup", len(must(filepath.Glob(u.path("new.backup*")))), 0)
		p := u.start("check")
		equal(t, "the status of the check", p.wait(), 1)
		equal(t, "it names the events", strings.Contains(p.output.String(), "imported events from 2025-03-01"), true)

		u.run("check", "--set-aside")
		kept := must(os.ReadFile(must(filepath.Glob(u.path("usher-damaged-*")))[0]))
		equal(t, "the block is kept", strings.HasPrefix(string(kept), `{"table":"blocks"`), true)
		u.run("import", file)
		u.holdsExactly(stored)
		u.run("backup", "new.backup")
	})
}

func TestReadingAndRemovingMakeNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		commands := [][]string{
			{"erase", "--user", "u1"}, {"export", "events"}, {"export", "person", "--user", "u1"}, {"key", "list"}, {"key", "revoke", "12345678"},
			{"sources", "list"}, {"sources", "drop", "https://example.com"}, {"suggest", "/"}, {"eval"}, {"segments"}, {"train"}, {"dashboard"},
		}
		for _, command := range append(commands, []string{"check"}, []string{"backup", "new.backup"}) {
			u.refuses("name another with --db", command...)
		}
		equal(t, "the default settings are shown", strings.Contains(u.run("settings", "show"), "[site]"), true)
		if u.onPostgres() {
			equal(t, "schemas", count(u.sql(), `SELECT count(*) FROM pg_namespace WHERE nspname = 'usher'`), 0)
		} else {
			equal(t, "files", len(must(filepath.Glob(u.db+"*"))), 0)
		}

		u.run(append([]string{"import"}, u.smallSite()...)...)
		for _, command := range commands {
			u.refuses(`no site "typo"; --site may name default`, append(command, "--site", "typo")...)
		}
		equal(t, "sites", count(u.sql(), `SELECT count(*) FROM sites`), 1)
		equal(t, "erasing a stranger", strings.HasPrefix(u.run("erase", "--user", "stranger"), "Nothing was held"), true)
		equal(t, "erasing a user", strings.HasPrefix(u.run("erase", "--user", "u1", "--no-train"), "Erased 5 form entries, 1 registration."), true)
		equal(t, "the model", must(u.open().State(t.Context())).Model, 0)
	})
}
