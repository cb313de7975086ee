package paths

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

// walk makes a session of pages that are letters, each reached from the one before.
func walk(pages string) (session []Move) {
	from := int32(-1)
	for _, page := range pages {
		session, from = append(session, Move{from, page}), page
	}
	return session
}

func routes(f *Forward) []string {
	return strings.FieldsFunc(string(f.pages), func(r rune) bool { return r > 'z' })
}

func TestPublishedExample(t *testing.T) {
	var f Forward
	f.Add(walk("ABCDCBEGHGWAOUOV"))
	if got, want := routes(&f), []string{"ABCD", "ABEGH", "ABEGW", "AOU", "AOV"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGoingBackUnseen(t *testing.T) {
	var f Forward
	f.Add([]Move{{-1, 'A'}, {'A', 'B'}, {'B', 'C'}, {'A', 'D'}, {'C', 'E'}})
	if got, want := routes(&f), []string{"ABC", "AD", "CE"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func counts(patterns []Pattern) map[string]int {
	found := map[string]int{}
	for _, p := range patterns {
		found[string(p.Pages)] = p.Sessions
	}
	return found
}

// count tallies the patterns of each session once, and keeps those of two sessions or more.
func count(sessions []string, patterns func(session string) []string) map[string]int {
	found := map[string]int{}
	for _, session := range sessions {
		for _, p := range slices.Compact(slices.Sorted(slices.Values(patterns(session)))) {
			found[p]++
		}
	}
	maps.DeleteFunc(found, func(p string, sessions int) bool { return sessions < 2 || len(p) < 2 || len(p) > 4 })
	return found
}

var (
	anySessions = rapid.SliceOfN(rapid.StringMatching(`[A-F]{1,12}`), 0, 80)
	everything  = Limits{MinSessions: 2, MaxPages: 4, PerLength: 1000}
)

func TestFrequentEqualsPlainCounting(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		sessions := anySessions.Draw(t, "sessions")
		want := count(sessions, func(session string) (runs []string) {
			var f Forward
			f.Add(walk(session))
			for _, route := range routes(&f) {
				for end := range len(route) {
					for start := range end {
						runs = append(runs, route[start:end+1])
					}
				}
			}
			return runs
		})
		var f Forward
		for _, session := range sessions {
			f.Add(walk(session))
		}
		if got := f.Frequent(everything); !maps.Equal(counts(got), want) || !slices.IsSortedFunc(got, mostFrequent) {
			t.Errorf("got %v, want %v", counts(got), want)
		}
	})
}

func TestGroupsEqualPlainCounting(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		sessions := anySessions.Draw(t, "sessions")
		want := count(sessions, func(session string) []string {
			subsets := []string{""}
			for _, page := range "ABCDE" { // F is past the pages that take part
				if strings.ContainsRune(session, page) {
					for _, subset := range subsets {
						subsets = append(subsets, subset+string(page))
					}
				}
			}
			return subsets
		})
		var pages [][]int32
		for _, session := range sessions {
			pages = append(pages, []int32(session))
		}
		if got := counts(Groups(pages, 'F', everything)); !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestOneLongWalkGivesOnePattern(t *testing.T) {
	var f Forward
	var sessions [][]int32
	for _, session := range slices.Concat(slices.Repeat([]string{"ABCDEFGHIJKL"}, 3), slices.Repeat([]string{"AB", "XYZ"}, 4)) {
		f.Add(walk(session))
		sessions = append(sessions, []int32(session))
	}
	want := map[string]int{"ABCD": 3, "XYZ": 4, "AB": 7}
	if got := counts(f.Distinct(f.Frequent(everything))); !maps.Equal(got, want) {
		t.Errorf("the paths are %v, want %v", got, want)
	}
	if got := counts(DistinctGroups(Groups(sessions, 'Z'+1, everything), sessions)); len(got) != 3 || got["AB"] != 7 {
		t.Errorf("the groups are %v", got)
	}
}
