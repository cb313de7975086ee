package report

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// A Stop is a page on people's way, with a share of them.
type Stop struct {
	PageName
	Share float64

	id site.PageID
}

// stops names up to limit of the pages, in their order, and gives their scores as shares of total.
func (r Report) stops(pages []site.ScoredPage, total float64, limit int) (stops []Stop) {
	for _, p := range pages {
		if len(stops) == limit {
			break
		}
		if name, ok := r.Name(p.Page); ok {
			stops = append(stops, Stop{name, min(float64(p.Score)/total, 1), p.Page})
		}
	}
	return stops
}

// Surroundings say where a page's views came from and led, as shares of them.
// What the listed pages leave over belongs to rarer and to private ones.
type Surroundings struct {
	PageName
	Views          int
	From, To       []Stop
	Entries, Exits float64
}

// Surroundings describes a page that Find found, with up to limit pages on either side.
func (r Report) Surroundings(page site.PageID, limit int) Surroundings {
	live := r.engine.Model.Live
	live.RLock()
	views := live.Counts.Views(page)
	from, to, exits := live.Counts.Around(page)
	live.RUnlock()

	s := Surroundings{Views: int(views)}
	if s.PageName, _ = r.Name(page); views == 0 {
		return s
	}
	entries := views
	for _, p := range from {
		entries -= float64(p.Score)
	}
	s.From, s.To = r.stops(from, views, limit), r.stops(to, views, limit)
	s.Entries, s.Exits = max(entries, 0)/views, exits/views
	return s
}

// A Stage is where some people's sessions are after some number of moves.
type Stage struct {
	Stops []Stop      // the likeliest first, with their shares of all its sessions
	Flows [][]float64 // the shares that move from each stop of the last stage to each of these
}

// Stages follows a segment's Markov chain from the start of a session, or everyone's for
// segments.None. Each stage holds the width pages that the one before leads to most.
// It reads the chain twice for each stage.
func (r Report) Stages(segment, depth, width int) (stages []Stage) {
	m := r.engine.Model
	moves := func(each func(from, to site.PageID, count float32)) {
		if segment != segments.None {
			for _, move := range m.Segments.Segments[segment].Moves {
				each(move.From, move.To, move.Count)
			}
			return
		}
		for cluster := range m.Navigation.Mixture.Clusters() {
			m.Navigation.Mixture.Moves(cluster, func(move markov.Move, count float32) { each(site.PageID(move.From), site.PageID(move.To), count) })
		}
	}
	// Dividing by views, not by onward moves, lets sessions end.
	views := map[site.PageID]float32{}
	moves(func(from, to site.PageID, count float32) {
		if views[to] += count; from == site.NoPage {
			views[from] += count
		}
	})
	at, last := map[site.PageID]float32{site.NoPage: 1}, []Stop{{id: site.NoPage}}
	for range depth {
		next, led := map[site.PageID]float32{}, map[site.PageID]float32{}
		flows := map[[2]site.PageID]float32{}
		moves(func(from, to site.PageID, count float32) {
			if count < leastMoves || at[from] == 0 {
				return
			}
			flow := at[from] * count / max(views[from], count)
			next[to] += flow
			if slices.ContainsFunc(last, func(s Stop) bool { return s.id == from }) {
				led[to] += flow
				flows[[2]site.PageID{from, to}] += flow
			}
		})
		stage := Stage{Stops: r.stops(ranked(led), 1, width)}
		if len(stage.Stops) == 0 {
			break
		}
		for i := range stage.Stops {
			stage.Stops[i].Share = float64(next[stage.Stops[i].id])
		}
		slices.SortFunc(stage.Stops, func(a, b Stop) int { return cmp.Or(cmp.Compare(b.Share, a.Share), strings.Compare(a.Page, b.Page)) })
		for _, from := range last {
			row := make([]float64, len(stage.Stops))
			for i, to := range stage.Stops {
				row[i] = float64(flows[[2]site.PageID{from.id, to.id}])
			}
			stage.Flows = append(stage.Flows, row)
		}
		stages, at, last = append(stages, stage), next, stage.Stops
	}
	return stages
}

// leastMoves is the expected count below which people are not said to make a move.
const leastMoves = 0.5

func ranked(scores map[site.PageID]float32) []site.ScoredPage {
	pages := make([]site.ScoredPage, 0, len(scores))
	for page, score := range scores {
		pages = append(pages, site.ScoredPage{Page: page, Score: score})
	}
	return topk.First(pages, len(pages), site.ByScore)
}
