package navigation

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/session"
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// A Cluster is one kind of visitor.
type Cluster struct {
	Share  float64
	People int
	Pages  []site.ScoredPage // the most typical first, with their shares of its views
	Starts []site.ScoredPage // with their shares of its sessions
	Paths  [][]site.PageID   // its likeliest ways through the site
	Flows  []Flow            // its commonest moves
}

// A Flow is a move, with its share of a cluster's moves.
type Flow struct {
	From, To site.PageID
	Share    float32
}

const (
	seed = 1
	// People are sampled to keep within these numbers of moves, for a fit and for choosing the number of clusters.
	fitMoves    = 300_000
	choiceMoves = 120_000
	// personMoves keeps one tireless person from getting a cluster of their own.
	personMoves = 300
	maxClusters = 64
)

// movesBefore lists, by person, about limit of the moves made before a time.
func movesBefore(h *session.History, end site.Time, limit int) [][]markov.Move {
	before := func(trail site.Trail) site.Trail {
		n, _ := slices.BinarySearchFunc(trail, end, func(s site.Step, t site.Time) int { return cmp.Compare(s.Time, t) })
		return trail[max(0, n-personMoves):n]
	}
	total := 0
	for i := range h.People {
		total += len(before(h.People[i].Trail))
	}
	var people [][]markov.Move
	// People are in the order of a hash, so any run of them is a fair sample.
	moves := make([]markov.Move, 0, min(total, limit+personMoves))
	for i := 0; i < len(h.People) && len(moves) < limit; i++ {
		if trail := before(h.People[i].Trail); len(trail) > 0 {
			for _, step := range trail {
				moves = append(moves, moveOf(step))
			}
			people = append(people, moves[len(moves)-len(trail):])
		}
	}
	return people
}

func describeClusters(mixture *markov.Mixture, h *session.History) []Cluster {
	people := 0
	for i := range h.People {
		people += min(1, len(h.People[i].Trail))
	}
	views, all := make([][]float32, mixture.Clusters()), make([]float32, h.Pages.Len())
	for k := range views {
		views[k] = make([]float32, len(all))
		mixture.Moves(k, func(move markov.Move, count float32) {
			views[k][move.To] += count
			all[move.To] += count
		})
	}
	clusters := make([]Cluster, mixture.Clusters())
	for k, share := range mixture.Shares {
		c := &clusters[k]
		c.Share, c.People, c.Pages = share, int(math.Round(share*float64(people))), typicalPages(views[k], all)
		c.describeMoves(mixture, k)
	}
	return clusters
}

// leastCount is the expected count below which a cluster is not said to make a move or view a page.
const leastCount = 0.5

// typicalPages favours the pages that a cluster both views much and has much to itself.
func typicalPages(views, all []float32) []site.ScoredPage {
	const limit = 30
	var pages []site.ScoredPage
	var total float32
	for page, count := range views {
		total += count
		if count >= leastCount {
			pages = append(pages, site.ScoredPage{Page: site.PageID(page), Score: count * count / all[page]})
		}
	}
	pages = slices.Clone(signals.Best(pages, limit))
	for i, p := range pages {
		pages[i].Score = views[p.Page] / total
	}
	return pages
}

func (c *Cluster) describeMoves(mixture *markov.Mixture, k int) {
	const maxStarts, maxFlows, maxPaths, pathPages = 10, 40, 5, 5
	var flows []Flow
	var sessions, moves float32
	mixture.Moves(k, func(move markov.Move, count float32) {
		if move.From == markov.Start {
			sessions += count
		} else {
			moves += count
		}
		if count >= leastCount {
			flows = append(flows, Flow{site.PageID(move.From), site.PageID(move.To), count})
		}
	})
	slices.SortStableFunc(flows, func(a, b Flow) int { return cmp.Compare(b.Share, a.Share) })
	for _, f := range flows {
		if f.From == site.NoPage && len(c.Starts) < maxStarts {
			c.Starts = append(c.Starts, site.ScoredPage{Page: f.To, Score: f.Share / sessions})
		} else if f.From != site.NoPage && len(c.Flows) < maxFlows {
			c.Flows = append(c.Flows, Flow{f.From, f.To, f.Share / moves})
		}
	}
	for _, start := range c.Starts {
		path := []site.PageID{start.Page}
		for len(path) < pathPages {
			i := slices.IndexFunc(flows, func(f Flow) bool { return f.From == path[len(path)-1] && !slices.Contains(path, f.To) })
			// A move made once is one person's way, not the cluster's.
			if i < 0 || flows[i].Share < 1+leastCount {
				break
			}
			path = append(path, flows[i].To)
		}
		if len(path) > 1 && len(c.Paths) < maxPaths {
			c.Paths = append(c.Paths, path)
		}
	}
}
