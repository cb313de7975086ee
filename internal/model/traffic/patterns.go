package traffic

import (
	"iter"
	"slices"

	"example.com/usher/internal/mining/pagegather"
	"example.com/usher/internal/mining/paths"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Pattern is a path or a group of pages.
type Pattern struct {
	Pages    []site.PageID
	Sessions int     // that hold it
	Share    float64 // of all sessions
}

// An IndexPage is a proposal: pages that are visited together, and don't link to each other.
type IndexPage struct {
	Pages []site.PageID // most visited first
	// Similarity is how often a session with one of the pages has another too, on average.
	Similarity float64
}

const (
	// Groups and index pages are sought among this many of the most visited pages.
	groupPages = 200
	indexPages = 2000
	// maxVisitPages cuts a long session, whose pairs are many and say little.
	maxVisitPages = 50
)

// Far more patterns are sought than are shown, since many turn out to be slices of others.
const soughtPerLength, shownPerLength = 40, 10

// patternLimits asks for 5 sessions, or for fewer on a site that has under 500.
func patternLimits(sessions int) paths.Limits {
	return paths.Limits{MinSessions: min(max(sessions/100, 2), 5), MaxPages: 5, PerLength: soughtPerLength}
}

// sessions yields those of the period of which a history holds all.
func sessions(h *session.History) iter.Seq[site.Trail] {
	return func(yield func(site.Trail) bool) {
		for i := range h.People {
			for steps := range h.People[i].Trail.Sessions() {
				if steps[0].Time >= h.Since && !yield(steps) {
					return
				}
			}
		}
	}
}

func (m *Model) findPatterns(in Input) {
	m.PatternsSince = in.History.Since
	m.findPaths(in)
	m.findGroups(in)
}

func (m *Model) findPaths(in Input) {
	var forward paths.Forward
	var moves []paths.Move
	all := 0
	for steps := range sessions(in.History) {
		moves, all = moves[:0], all+1
		for _, step := range steps {
			moves = append(moves, paths.Move{From: int32(step.From), Page: int32(step.Page)})
		}
		forward.Add(moves)
	}
	m.Paths = patterns(forward.Distinct(forward.Frequent(patternLimits(all))), all, func(page int32) site.PageID { return site.PageID(page) })
}

func (m *Model) findGroups(in Input) {
	v := newVisits(in.History)
	several := slices.DeleteFunc(slices.Clone(v.sessions), func(pages []int32) bool { return len(pages) < 2 })
	groups := paths.Groups(several, min(len(v.pages), groupPages), patternLimits(len(v.sessions)))
	m.Groups = patterns(paths.DistinctGroups(groups, several), len(v.sessions), v.page)

	linked := v.links(in)
	for _, c := range pagegather.Find(v.sessions, pagegather.Options{
		Pages: len(v.pages), Linked: func(a, b int32) bool { return linked[a][b] },
		MinVisits: 5, MinSimilarity: 0.05, MinSize: 3, MaxSize: 12, MaxClusters: 20,
	}) {
		m.IndexPages = append(m.IndexPages, IndexPage{pageIDs(c.Pages, v.page), c.Similarity})
	}
}

func patterns(found []paths.Pattern, sessions int, id func(int32) site.PageID) []Pattern {
	var list []Pattern
	ofLength := map[int]int{}
	for _, p := range found {
		if ofLength[len(p.Pages)]++; ofLength[len(p.Pages)] <= shownPerLength {
			list = append(list, Pattern{pageIDs(p.Pages, id), p.Sessions, share(p.Sessions, sessions)})
		}
	}
	return list
}

func pageIDs(pages []int32, id func(int32) site.PageID) []site.PageID {
	ids := make([]site.PageID, len(pages))
	for i, page := range pages {
		ids[i] = id(page)
	}
	return ids
}

// visits are sessions as sets of the most visited pages, which go by their rank.
type visits struct {
	pages    []PageCount // by rank
	ranks    []int32     // by page; -1 for the rest
	sessions [][]int32
}

func newVisits(h *session.History) *visits {
	counts := make([]int, h.Pages.Len())
	for step := range h.Steps {
		counts[step.Page]++
	}
	v := &visits{
		pages: topPages(len(counts), indexPages, func(page int) tally { return tally{Count: counts[page]} }),
		ranks: slices.Repeat([]int32{-1}, h.Pages.Len()),
	}
	for rank, p := range v.pages {
		v.ranks[p.Page] = int32(rank)
	}
	var all []int32 // in few allocations
	for steps := range sessions(h) {
		start := len(all)
		for _, step := range steps {
			if rank := v.rank(step.Page); rank >= 0 && len(all)-start < maxVisitPages && !slices.Contains(all[start:], rank) {
				all = append(all, rank)
			}
		}
		v.sessions = append(v.sessions, all[start:])
	}
	return v
}

func (v *visits) page(rank int32) site.PageID { return v.pages[rank].Page }

func (v *visits) rank(page site.PageID) int32 {
	if page < 0 || int(page) >= len(v.ranks) {
		return -1
	}
	return v.ranks[page]
}

// links tells, by rank, which page links to which.
func (v *visits) links(in Input) [][]bool {
	linked, known := make([][]bool, len(v.pages)), make([]bool, len(v.pages))
	for from := range linked {
		linked[from] = make([]bool, len(v.pages))
		if in.Links == nil {
			continue
		}
		for _, page := range in.Links(v.pages[from].Page) {
			known[from] = true
			if to := v.rank(page); to >= 0 {
				linked[from][to] = true
			}
		}
	}
	for step := range in.History.Steps {
		if from, to := v.rank(step.From), v.rank(step.Page); from >= 0 && to >= 0 && !known[from] {
			linked[from][to] = true
		}
	}
	return linked
}
