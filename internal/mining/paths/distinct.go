package paths

import (
	"cmp"
	"slices"
)

const (
	// A pattern repeats another if this share of its sessions hold the other too.
	repeatShare = 0.6
	// comparedSessions bounds those of one pattern that are looked at.
	comparedSessions = 500
)

// Distinct drops the paths that mostly the same sessions took as a longer or a commoner one
// that it keeps. Otherwise one long walk by a few people would fill a list with its slices.
func (f *Forward) Distinct(found []Pattern) []Pattern {
	byStart := map[[2]int32][]int{}
	for i, p := range found {
		byStart[[2]int32(p.Pages)] = append(byStart[[2]int32(p.Pages)], i)
	}
	holders := make([][]int32, len(found))
	for at := 0; at+2 <= len(f.pages); at++ {
		for _, i := range byStart[[2]int32(f.pages[at:])] {
			if pages := found[i].Pages; len(f.pages)-at >= len(pages) && slices.Equal(f.pages[at:][:len(pages)], pages) {
				holders[i] = append(holders[i], f.sessions[at])
			}
		}
	}
	return distinct(found, func(i int) []int32 { return slices.Compact(holders[i]) })
}

// DistinctGroups does for groups of pages what Distinct does for paths.
func DistinctGroups(found []Pattern, sessions [][]int32) []Pattern {
	viewers := map[int32][]int32{}
	for _, p := range found {
		for _, page := range p.Pages {
			viewers[page] = nil
		}
	}
	for i, session := range sessions {
		for _, page := range session {
			if list, ok := viewers[page]; ok {
				viewers[page] = append(list, int32(i))
			}
		}
	}
	return distinct(found, func(i int) (holders []int32) {
		pages := found[i].Pages
		rarest := slices.MinFunc(pages, func(a, b int32) int { return len(viewers[a]) - len(viewers[b]) })
		for _, session := range viewers[rarest] {
			if !slices.ContainsFunc(pages, func(page int32) bool { return !slices.Contains(sessions[session], page) }) {
				holders = append(holders, session)
			}
		}
		return holders
	})
}

// distinct goes through the patterns, longest first. holders lists a pattern's sessions in order.
func distinct(found []Pattern, holders func(pattern int) []int32) (kept []Pattern) {
	order := make([]int, len(found))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(len(found[b].Pages), len(found[a].Pages)) })
	var taken [][]int32
	for _, i := range order {
		own := holders(i)
		if !slices.ContainsFunc(taken, func(theirs []int32) bool { return mostlyAmong(own, theirs) }) {
			kept, taken = append(kept, found[i]), append(taken, own)
		}
	}
	slices.SortFunc(kept, mostFrequent)
	return kept
}

func mostlyAmong(some, others []int32) bool {
	if float64(len(others)) < repeatShare*float64(len(some)) {
		return false
	}
	both, some := 0, some[:min(len(some), comparedSessions)]
	for _, session := range some {
		if _, found := slices.BinarySearch(others, session); found {
			both++
		}
	}
	return float64(both) >= repeatShare*float64(len(some))
}
