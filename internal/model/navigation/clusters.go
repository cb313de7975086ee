package navigation

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Cluster is one kind of visitor, described by the people whom ClusterOf puts in it.
type Cluster struct {
	Share  float64
	People int
	Pages  []site.ScoredPage // the most typical first, with their shares of its views
	Starts []site.ScoredPage // with their shares of its sessions
	Paths  [][]site.PageID   // ways that several of its people took, the commonest first
	Flows  []Flow            // its commonest moves
}

// A Flow is a move, with its share of a cluster's moves.
type Flow struct {
	From, To site.PageID
	Share    float32
}

// describeClusters puts the mixture's clusters in order of their people, drops any that has none, and describes them.
func describeClusters(mixture *markov.Mixture, h *session.History) []Cluster {
	portraits := make([]portrait, mixture.Clusters())
	all := make([]float32, h.Pages.Len())
	var posterior []float64
	people, steps := 0, 0
	for i := range h.People {
		trail := latestBefore(h.People[i].Trail, never)
		if len(trail) == 0 {
			continue
		}
		posterior = posteriorOf(mixture, trail, posterior)
		p := &portraits[likeliest(posterior)]
		p.people++
		people++
		if steps += len(trail); steps <= fitMoves {
			p.add(trail)
			for _, step := range trail {
				all[step.Page]++
			}
		}
	}

	var order []int
	for k := range portraits {
		if portraits[k].people > 0 {
			order = append(order, k)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return portraits[b].people - portraits[a].people })
	mixture.Select(order)
	var clusters []Cluster
	for _, k := range order {
		p := &portraits[k]
		c := Cluster{Share: float64(p.people) / float64(people), People: p.people, Pages: p.typicalPages(all), Paths: p.paths()}
		c.Starts, c.Flows = p.flows()
		clusters = append(clusters, c)
	}
	return clusters
}

// A run is two or three pages that were viewed in a row. One of two ends in NoPage.
type run [3]site.PageID

// A portrait counts what a cluster's people did.
type portrait struct {
	people int
	moves  map[run]float32 // a session's start comes from NoPage
	takers map[run]float32 // people who took each run of different pages
}

func (p *portrait) add(trail site.Trail) {
	if p.moves == nil {
		p.moves, p.takers = map[run]float32{}, map[run]float32{}
	}
	var taken []run
	for i, step := range trail {
		move := run{step.From, step.Page, site.NoPage}
		p.moves[move]++
		if step.From == site.NoPage {
			continue
		}
		taken = append(taken, move)
		if i > 0 && trail[i-1].Page == step.From && trail[i-1].From != site.NoPage && trail[i-1].From != step.Page {
			taken = append(taken, run{trail[i-1].From, step.From, step.Page})
		}
	}
	slices.SortFunc(taken, compareRuns)
	for _, r := range slices.Compact(taken) {
		p.takers[r]++
	}
}

func compareRuns(a, b run) int { return slices.Compare(a[:], b[:]) }

func commonestFirst(counts map[run]float32) []run {
	type counted struct {
		run
		count float32
	}
	all := make([]counted, 0, len(counts))
	for r, count := range counts {
		all = append(all, counted{r, count})
	}
	slices.SortFunc(all, func(a, b counted) int { return cmp.Or(cmp.Compare(b.count, a.count), compareRuns(a.run, b.run)) })
	runs := make([]run, len(all))
	for i := range all {
		runs[i] = all[i].run
	}
	return runs
}

// typicalPages favours the pages that the cluster both views much and has much to itself.
func (p *portrait) typicalPages(all []float32) []site.ScoredPage {
	const limit = 30
	views, total := map[site.PageID]float32{}, float32(0)
	for move, count := range p.moves {
		views[move[1]] += count
		total += count
	}
	var pages []site.ScoredPage
	for page, count := range views {
		pages = append(pages, site.ScoredPage{Page: page, Score: count * count / all[page]})
	}
	pages = slices.Clone(topk.First(pages, limit, site.ByScore))
	for i := range pages {
		pages[i].Score = views[pages[i].Page] / total
	}
	return pages
}

func (p *portrait) flows() (starts []site.ScoredPage, flows []Flow) {
	const maxStarts, maxFlows = 10, 40
	var sessions, moves float32
	for move, count := range p.moves {
		if move[0] == site.NoPage {
			sessions += count
		} else {
			moves += count
		}
	}
	for _, move := range commonestFirst(p.moves) {
		if move[0] == site.NoPage && len(starts) < maxStarts {
			starts = append(starts, site.ScoredPage{Page: move[1], Score: p.moves[move] / sessions})
		} else if move[0] != site.NoPage && len(flows) < maxFlows {
			flows = append(flows, Flow{move[0], move[1], p.moves[move] / moves})
		}
	}
	return starts, flows
}

// paths lists the commonest runs of three pages, or of two where too few people went further together.
func (p *portrait) paths() [][]site.PageID {
	const limit, leastTakers = 5, 3
	maps.DeleteFunc(p.takers, func(_ run, people float32) bool { return people < leastTakers })
	var long, short [][]site.PageID
	for _, r := range commonestFirst(p.takers) {
		if r[2] != site.NoPage && len(long) < limit {
			long = append(long, r[:])
		} else if r[2] == site.NoPage && len(short) < limit {
			short = append(short, r[:2])
		}
	}
	if len(long) > 0 {
		return long
	}
	return short
}
