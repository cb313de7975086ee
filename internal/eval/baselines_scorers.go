package eval

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// rules are sequential rules (Ludewig and Jannach, 2018): a page that came n steps after another
// adds 1/n to their rule. Those of one step are a first-order Markov chain.
type rules struct {
	steps int
	after map[site.PageID]map[site.PageID]float64
}

func newRules(steps int) *rules { return &rules{steps, map[site.PageID]map[site.PageID]float64{}} }

func (r *rules) learn(v *visitor) {
	last := len(v.session) - 1
	for i := max(0, last-r.steps); i < last; i++ {
		earlier := v.session[i]
		if r.after[earlier] == nil {
			r.after[earlier] = map[site.PageID]float64{}
		}
		r.after[earlier][v.page()] += 1 / float64(last-i)
	}
}

func (r *rules) score(v *visitor, scores *pageScores) {
	for page, weight := range r.after[v.page()] {
		scores.add(page, weight)
	}
}

// sessionKNN is session nearest neighbours with the three decays of STAN (Garg et al., 2019): it favours the
// session's latest pages, the latest other sessions, and their pages that are near the shared one.
type sessionKNN struct {
	steps, lifetime float64 // of the decays

	sessions []pastSession
	latest   map[*visitor]int         // each one's latest, in sessions
	byPage   map[site.PageID][]sharer // oldest first
}

type pastSession struct {
	pages []site.PageID
	time  site.Time
}

// A sharer is a session that has a page, with the place at which it first does.
type sharer struct{ session, place int }

const (
	knnLatestPages    = 8   // of the session, by which neighbours are found
	knnSessionsOfPage = 300 // the latest that are looked at
	knnNeighbours     = 200
	knnWindow         = 20 // steps either side of the shared page
)

func newSessionKNN(steps, lifetime float64) *sessionKNN {
	return &sessionKNN{steps: steps, lifetime: lifetime, latest: map[*visitor]int{}, byPage: map[site.PageID][]sharer{}}
}

func (k *sessionKNN) learn(v *visitor) {
	last := len(v.session) - 1
	if last == 0 {
		k.latest[v], k.sessions = len(k.sessions), append(k.sessions, pastSession{})
	}
	k.sessions[k.latest[v]] = pastSession{v.session, v.time}
	if !slices.Contains(v.session[:last], v.page()) {
		k.byPage[v.page()] = append(k.byPage[v.page()], sharer{k.latest[v], last})
	}
}

func (k *sessionKNN) score(v *visitor, scores *pageScores) {
	var decay [knnWindow + 1]float64
	for distance := range decay {
		decay[distance] = math.Exp(-float64(distance) / (2 * k.steps))
	}
	for _, n := range k.neighbours(v) {
		pages := k.sessions[n.session].pages
		for i := max(0, n.place-knnWindow); i < min(len(pages), n.place+knnWindow+1); i++ {
			scores.add(pages[i], n.similarity*decay[max(i-n.place, n.place-i)])
		}
	}
}

// A neighbour's place is that of the latest page that it shares with the visitor's session.
type neighbour struct {
	sharer
	similarity float64
}

func (k *sessionKNN) neighbours(v *visitor) []neighbour {
	var found []neighbour
	indexOf := map[int]int{}
	recent := v.session[max(0, len(v.session)-knnLatestPages):]
	for i, page := range slices.Backward(recent) {
		if slices.Contains(recent[i+1:], page) {
			continue
		}
		weight, sharers := math.Exp(-float64(len(recent)-1-i)/k.steps), k.byPage[page]
		for _, s := range sharers[max(0, len(sharers)-knnSessionsOfPage):] {
			if at, ok := indexOf[s.session]; ok {
				found[at].similarity += weight
			} else if s.session != k.latest[v] {
				indexOf[s.session], found = len(found), append(found, neighbour{s, weight})
			}
		}
	}
	for i := range found {
		s := k.sessions[found[i].session]
		// Under leave-one-out, a neighbour may be later than the query.
		found[i].similarity *= math.Exp(-math.Abs(float64(v.time-s.time))/k.lifetime) / math.Sqrt(float64(len(s.pages)))
	}
	return topk.First(found, knnNeighbours, func(a, b neighbour) int {
		return cmp.Or(cmp.Compare(b.similarity, a.similarity), cmp.Compare(b.session, a.session))
	})
}
