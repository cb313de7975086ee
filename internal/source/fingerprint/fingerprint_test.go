package fingerprint

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func lines(from, to int) string {
	var text strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&text, "2025-03-05 10:00,visitor %d,/page\n", n)
	}
	return text.String()
}

// read writes a text in pieces of the given size.
func read(text string, piece int, earlier ...Print) *Matcher {
	m := NewMatcher(7, earlier)
	for part := range slices.Chunk([]byte(text), piece) {
		m.Write(part)
	}
	return m
}

func TestContains(t *testing.T) {
	const header = "time,visitor,page\n"
	log, long := lines(0, 100), strings.Repeat("x", 2*longestLine+5)
	for _, c := range []struct {
		name, earlier, later string
		want                 bool
	}{
		{"the same", log, log, true},
		{"grown", log, lines(0, 150), true},
		{"grown from the middle of a line", log[:len(log)-9], lines(0, 150), true},
		{"among others", lines(40, 60), log, true},
		{"saved on Windows", log, "\uFEFF" + strings.ReplaceAll(log, "\n", "\r\n") + "\r\n", true},
		{"given a last line ending", log[:len(log)-1], log, true},
		{"one line without an ending", "[{}]", "[{}]", true},
		{"very long lines", long, long, true},
		{"shorter", log, lines(0, 99), false},
		{"one line changed", log, strings.Replace(log, "visitor 50", "visitor 5O", 1), false},
		{"the same header", header + lines(0, 5), header + lines(5, 10), false},
		{"the same header, and one row without an ending", header + "1,a,/", header + "2,b,/", false},
		{"very long lines that end otherwise", long + "a", long + "b", false},
		{"nothing", "", log, false},
	} {
		for _, piece := range []int{7, 4096, 4 * longestLine} {
			if got := read(c.later, piece, read(c.earlier, 1000).Print()).Contains(0); got != c.want {
				t.Errorf("%s, in pieces of %d: got %v", c.name, piece, got)
			}
		}
	}
}

func TestOverlaps(t *testing.T) {
	const header = "a long header that both files have\n#Fields: date time c-ip cs-uri-stem\n"
	whole := read(header+lines(0, 5000), 4096).Print()
	part, other := read(header+lines(1000, 2000), 4096).Print(), read(header+lines(5000, 5010), 4096).Print()
	small := read(header+lines(0, 10), 4096).Print()
	if !whole.Overlaps(&part) || whole.Overlaps(&other) || small.Overlaps(&other) {
		t.Error("want only the part to overlap")
	}
}
