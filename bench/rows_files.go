package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// logRows read access logs, beside GoAccess, and an analytics tool's export.
func (b *bench) logRows(db database, d *data) {
	for _, log := range d.logs {
		lines := sync.OnceValue(func() int { return countLines(log.path()) })
		besideGoAccess := func(u func() *install) func() result {
			return func() result {
				peer := b.baseline(log.name, func() result { return b.goAccess(log.path()).per(lines(), "lines") })
				return u().made.per(lines(), "lines").beside("GoAccess", peer)
			}
		}
		imported := b.install(db, command("import", log))
		b.row("import "+log.name, db, besideGoAccess(imported), ratioOver(20), ratioOver(30))
		b.row("import again "+log.name, db, func() result {
			return imported().run("import", log.path()).per(lines(), "lines").beside("the first import", imported().made.per(lines(), "lines"))
		})
		b.row("learn "+log.name, db, besideGoAccess(b.install(db, command("learn", log))), ratioOver(2), ratioOver(5))
	}
	importRows := func(table input) result {
		return b.install(db, command("import", table))().made.per(countLines(table.path()), "rows")
	}
	b.row("import "+d.export.name, db, func() result {
		return importRows(d.export).beside("its views as a plain table", importRows(d.plainExport))
	}, rateOver(200_000).and(memoryUnder(300)))
}

func command(name string, file input) func() []string {
	return func() []string { return []string{name, file.path()} }
}

func (b *bench) goAccess(log string) result {
	format := "COMMON"
	read(log, func(r io.Reader) {
		if head := must(io.ReadAll(io.LimitReader(r, 1<<16))); bytes.Contains(head, []byte(`" "`)) {
			format = "COMBINED"
		}
	})
	return b.timed(nil, need("goaccess"), log, "--no-global-config", "--no-progress", "--log-format", format,
		"--output", filepath.Join(b.folder, "goaccess.json"))
}

// scalingRows compare a large event table with a tenth of it, and move the large one out and back in.
func (b *bench) scalingRows(db database, d *data) {
	small, large := b.install(db, command("learn", d.small)), b.install(db, command("learn", d.large))
	b.row("learn "+d.large.name, db, func() result { return large().made.beside(d.small.name, small().made) },
		ratioUnder(12).and(memoryUnder(1000)), wallUnder(30*time.Second).and(memoryUnder(500)))
	b.row("serve "+d.large.name+", until ready", db, func() result {
		defer b.cleanUp(len(b.cleanups))
		return large().serve().ready.beside(d.small.name, small().serve().ready)
	}, wallUnder(2*time.Second).and(memoryUnder(300)), wallUnder(500*time.Millisecond))

	b.row("export events "+d.large.name, db, func() result {
		return large().run("export", "events").beside(d.small.name, small().run("export", "events"))
	})
	backUp := func(u func() *install) func() (string, result) {
		return sync.OnceValues(func() (string, result) {
			file := filepath.Join(must(os.MkdirTemp(b.folder, "backup")), "backup")
			return file, u().run("backup", file)
		})
	}
	smallBackup, largeBackup := backUp(small), backUp(large)
	b.row("backup "+d.large.name, db, func() result {
		_, base := smallBackup()
		_, r := largeBackup()
		return r.beside(d.small.name, base)
	})
	restore := func(backup func() (string, result)) result {
		file, _ := backup()
		return (&install{bench: b, address: db.create()}).run("restore", file)
	}
	b.row("restore "+d.large.name, db, func() result { return restore(largeBackup).beside(d.small.name, restore(smallBackup)) })
}
