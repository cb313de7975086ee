package navigation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"example.com/usher/internal/features"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A world is a simulated site. There are two kinds of people, and each favours
// its own link on every page. They also go back, wander, and leave: nearly always
// from every fifth page, and seldom from the others.
type world struct {
	links  [][]site.PageID
	random *rand.Rand
	now    site.Time
	people int
}

func newWorld(pages, linksPerPage int) *world {
	w := &world{links: make([][]site.PageID, pages), random: rand.New(rand.NewPCG(3, 3)), now: site.Dawn}
	for page := range w.links {
		for _, to := range w.random.Perm(pages - 1)[:linksPerPage] {
			w.links[page] = append(w.links[page], site.PageID((page+1+to)%pages))
		}
	}
	return w
}

func (w *world) Links(page site.PageID) []site.PageID {
	if page < 0 || int(page) >= len(w.links) {
		return nil
	}
	return w.links[page]
}
func (*world) Neighbours(site.PageID) []site.ScoredPage                         { return nil }
func (*world) Similarities(_ []site.ScoredPage, _ []site.PageID, out []float32) { clear(out) }
func (*world) Published(site.PageID) site.Time                                  { return 0 }

func isExit(page site.PageID) bool { return page%5 == 0 }

// person simulates someone new, of the kind that their key's last bit gives.
func (w *world) person() session.Person {
	w.people++
	p := session.Person{Key: site.PersonKey(w.people)}
	page := site.PageID(w.random.IntN(len(w.links)))
	for range 40 {
		w.now += 20 * site.Second
		p.Trail = p.Trail.Extend(w.now, page, site.NoPage)
		if luck := w.random.Float64(); luck < 0.05 || isExit(page) && luck < 0.8 {
			break
		}
		switch luck, links := w.random.Float64(), w.links[page]; {
		case luck < 0.55:
			page = links[p.Key%2]
		case luck < 0.7 && len(p.Trail) > 1:
			page = p.Trail[len(p.Trail)-2].Page
		default:
			page = links[w.random.IntN(len(links))]
		}
	}
	return p
}

func (w *world) history(people int) *session.History {
	h := &session.History{Pages: site.NewPageIndex(), Start: w.now}
	for page := range w.links {
		h.Pages.Add(fmt.Sprintf("/part%d/page%d", page%7, page))
	}
	for range people {
		h.People = append(h.People, w.person())
	}
	h.End = w.now
	return h
}

// serve has new people come, and calls each with the answer at every step and the page that followed.
func (w *world) serve(m *Model, counts *features.Counts, people int, each func(r *Ranking, trail site.Trail, next site.PageID)) {
	var r Ranking
	for range people {
		p := w.person()
		for i, step := range p.Trail {
			counts.Observe(features.View{Time: step.Time, Person: p.Key, Page: step.Page, Referrer: site.NoPage})
			m.Rank(counts, w, Request{Trail: p.Trail[:i+1], Depth: 10}, &r)
			each(&r, p.Trail[:i+1], outcomeOf(p.Trail, i, r.set.Seen).next)
		}
	}
}

func defaults() site.NavigationSettings { return site.DefaultSettings().Navigation }

func mustTrain(t testing.TB, h *session.History, w *world, s site.NavigationSettings) (*Model, *features.Counts) {
	t.Helper()
	m, counts, err := Train(t.Context(), h, w, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, counts
}

var shared = sync.OnceValues(func() (*world, *training) {
	w := newWorld(30, 5)
	t, err := train(context.Background(), w.history(1500), w, defaults())
	if err != nil {
		panic(err)
	}
	return w, t
})

// trained returns a model of a small world, with a world and counts of the caller's own.
func trained() (*world, *Model, *features.Counts) {
	w, t := shared()
	own := *w
	own.random = rand.New(rand.NewPCG(4, 4))
	return &own, t.model, t.counts.Clone()
}
