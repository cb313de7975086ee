//go:build unix

package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
	"time"
)

// localRows are views as a clock in Tokyo showed them, without the zone.
func localRows(from, to int) (rows string) {
	for _, e := range views(from, to) {
		rows += fmt.Sprintf("%s,%s,%s\n", e.Time.Add(9*time.Hour).Format(time.DateTime), e.Visitor, e.Page)
	}
	return rows
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	must(w.Write([]byte(text)))
	check(w.Close())
	return packed.String()
}

func TestFileReadInAnotherWayCountsOnce(t *testing.T) {
	const header, tokyo = "time,visitor,page\n", "--timezone=Asia/Tokyo"
	onBoth(t, func(t *testing.T, u usher) {
		u.run("import", u.write("right.csv", header+localRows(0, 40)), tokyo)
		u.run("import", u.write("wrong.csv", header+localRows(40, 80)))
		said := u.run("import", "wrong.csv", tokyo)
		equal(t, "the import says so", strings.Contains(said, "Replaced 40 events"), true)
		u.holdsExactly(80)

		// It has grown since, and been rotated and compressed.
		u.run("import", u.write("live.csv", header+localRows(80, 120)))
		u.run("import", u.write("live.csv.1.gz", gzipped(header+localRows(80, 160))), tokyo)
		u.holdsExactly(160)

		// Of a part, nothing says which events it gave, so it waits for the whole.
		u.run("import", u.write("whole.csv", header+localRows(160, 240)))
		u.refuses("some of the lines of whole.csv", "import", u.write("part.csv", header+localRows(180, 200)), tokyo)
		equal(t, "events after the refusal", len(u.exported()), 240)
		u.run("import", "whole.csv", "part.csv", tokyo)
		u.holdsExactly(240)
	})
}

func TestLogReadByOtherSettingsCountsOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, u usher) {
		line := func(host string, n int) string {
			return host + " " + logLine("203.0.113.7", view(n).Time, fmt.Sprint("/topic?t=", n))
		}
		first, second := line("a.example", 0)+line("b.example", 1), line("a.example", 2)
		u.run("import", u.write("1.log", first), u.write("2.log", second), "--host", "a.example")
		u.run("import", "1.log", "--host", "b.example")
		stored := u.open()
		equal(t, "another host of the same file is added", storedPages(t, stored), "/topic /topic /topic")

		u.apply("addresses.page_parameters = ['t']")
		u.run("import", u.write("joined.log", second+first), "--host", "a.example")
		equal(t, "pages", storedPages(t, stored), "/topic /topic?t=2 /topic?t=0")
	})
}
