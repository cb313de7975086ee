package paths

import (
	"math/bits"
	"slices"
)

// groupBeam is how many groups of one size are extended to the next.
const groupBeam = 64

// Groups returns the sets of pages that the most sessions view together, in any
// order, most frequent first. Only pages below the number given take part, so
// callers number them by popularity. Pairs are exact; larger groups grow from the
// groupBeam best of the size before. Each page's sessions are a bit set, and the
// cost is about pages × (pages/2 + groupBeam × MaxPages) × sessions/64.
func Groups(sessions [][]int32, pages int, limits Limits) []Pattern {
	viewers := make([][]uint64, pages)
	level := make([]Pattern, pages)
	words := (len(sessions) + 63) / 64
	for page := range viewers {
		viewers[page] = make([]uint64, words)
		level[page].Pages = []int32{int32(page)}
	}
	for i, session := range sessions {
		for _, page := range session {
			if int(page) < pages {
				viewers[page][i/64] |= 1 << (i % 64)
			}
		}
	}
	var found []Pattern
	for size := 2; size <= limits.MaxPages; size++ {
		level = grow(level, viewers, limits.MinSessions)
		found = append(found, level[:min(len(level), limits.PerLength)]...)
		level = level[:min(len(level), groupBeam)]
	}
	slices.SortFunc(found, mostFrequent)
	return found
}

// grow returns the frequent groups that have one page more than one of those given.
func grow(groups []Pattern, viewers [][]uint64, minSessions int) []Pattern {
	var larger []Pattern
	for _, group := range groups {
		together := slices.Clone(viewers[group.Pages[0]])
		for _, page := range group.Pages[1:] {
			for i, word := range viewers[page] {
				together[i] &= word
			}
		}
		for page, theirs := range viewers {
			at, member := slices.BinarySearch(group.Pages, int32(page))
			if member || len(group.Pages) == 1 && at == 0 { // a pair is counted from its first page
				continue
			}
			sessions := 0
			for i, word := range theirs {
				sessions += bits.OnesCount64(word & together[i])
			}
			if sessions >= minSessions {
				larger = append(larger, Pattern{slices.Concat(group.Pages[:at], []int32{int32(page)}, group.Pages[at:]), sessions})
			}
		}
	}
	slices.SortFunc(larger, mostFrequent)
	return slices.CompactFunc(larger, func(a, b Pattern) bool { return slices.Equal(a.Pages, b.Pages) })
}
