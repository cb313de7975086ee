//go:build unix

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

func TestInterruptedPatternIsFinishedByTheNextProcess(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		stored, key := u.open(), u.newKey("secret")
		// This is all that `settings apply` has done when it is killed after its first commit.
		interrupt := func(patterns ...string) {
			check(stored.Settings.Update(t.Context(), func(s *site.Settings) error { s.Addresses.Patterns = patterns; return nil }))
		}
		file := u.write("events.csv", "time,user,page\n2025-03-01T10:00:00Z,ann,/orders/4471\n2025-03-01T10:01:00Z,ann,/bills/88\n")
		u.run("import", file)

		interrupt("/orders/{id}")
		u.run("import", u.write("other.csv", "time,user,page\n2025-03-01T10:00:00Z,ann,/orders/4471\n"))
		equal(t, "events after the next command", len(u.exported()), 2)
		equal(t, "the database has the order", strings.Contains(string(u.rawBytes()), "/orders/4471"), false)

		interrupt("/orders/{id}", "/bills/{id}")
		u.serveOnly(key)
		eventually(t, "a server has finished it", func() bool { return storedPages(t, stored) == "/orders/{id} /bills/{id}" })
	})
}

func storedPages(t testing.TB, stored *store.Site) string {
	events := storedEvents(t, stored)
	slices.SortFunc(events, func(a, b site.Event) int { return int(a.Position - b.Position) })
	var pages []string
	for _, e := range events {
		pages = append(pages, e.Page)
	}
	return strings.Join(pages, " ")
}

// importing starts an import from a pipe, and returns once it has committed some events.
func (u usher) importing(stored *store.Site, args ...string) *process {
	check(syscall.Mkfifo(u.path("pipe"), 0o600))
	defer os.Remove(u.path("pipe"))
	before := must(stored.State(u.t.Context())).Position
	p := u.start(append([]string{"import", "--forms", "pipe"}, args...)...)
	pipe := must(os.OpenFile(u.path("pipe"), os.O_WRONLY, 0))
	u.t.Cleanup(func() { pipe.Close() })
	must(pipe.WriteString(localForms()))
	eventually(u.t, "the import commits", func() bool { return must(stored.State(u.t.Context())).Position > before })
	return p
}

// localForms has more entries than one commit takes, at times without a zone.
// Long rows that are skipped follow them, more than a table is read ahead.
func localForms() string {
	return table("time,user,form,payee", localEntries, func(i int) string {
		return fmt.Sprintf("%s,u%d,transfer,Payee %[2]d", view(i).Time.Format(time.DateTime), i)
	}) + strings.Repeat("never,u0,transfer,"+strings.Repeat("x", 100_000)+"\n", 80)
}

const localEntries = 4200

func TestKilledImportsDoNotCountTwice(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		stored := u.open()
		entries := func() int { return must(stored.Forms.Count(t.Context())) }
		// The owner sees that the zone is missing, stops the import, and starts again.
		u.importing(stored).kill()
		u.run("import", "--forms", u.write("forms.csv", localForms()), "--timezone", "Asia/Tokyo")
		equal(t, "entries", entries(), localEntries)

		u.importing(stored, "--replace").kill()
		equal(t, "a killed replacement leaves old and new", entries() > localEntries, true)
		u.run("key", "list")
		equal(t, "entries after the next command", entries(), localEntries)
	})
}

func TestPatternReachesAnImportThatIsUnderWay(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		stored := u.open()
		check(syscall.Mkfifo(u.path("pipe"), 0o600))
		p := u.start("import", "pipe")
		pipe := must(os.OpenFile(u.path("pipe"), os.O_WRONLY, 0))
		// The write ends only once the import is reading, by the settings that it found.
		must(pipe.WriteString("time,user,page\n" + strings.Repeat("2025-03-01T10:00:00Z,ann,/orders/4471\n", 5000)))
		u.apply("addresses.patterns = ['/orders/{id}']")
		check(pipe.Close())
		p.succeeds()
		equal(t, "pooled events", strings.Count(storedPages(t, stored), "/orders/{id}"), 5000)
	})
}
