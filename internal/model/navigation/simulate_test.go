package navigation

import (
	"context"
	"math/rand/v2"
	"sync"
	"testing"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/features"
	"example.com/usher/internal/model/navigation/navigationtest"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

type world struct {
	*navigationtest.World
	catalogue *catalogue.Catalogue
}

func newWorld(pages, linksPerPage int) *world {
	w := navigationtest.NewWorld(pages, linksPerPage)
	return &world{w, catalogue.New(w.History(0).Pages, nil, w.Pages())}
}

func (*world) Neighbours(site.PageID) []site.ScoredPage { return nil }
func (*world) IsDirectory(site.PageID) bool             { return false }
func (*world) Compare(site.Trail, site.Interests, []site.PageID, []float32, []float32) float32 {
	return 0
}

func (w *world) data(counts *features.Counts) features.Data {
	return features.Data{Counts: counts, Catalogue: w.catalogue, Texts: w}
}

// rank rates the candidates after a trail, with the network where the model has one.
func (w *world) rank(r *Ranking, m *Model, counts *features.Counts, trail site.Trail) *Ranking {
	method := Blend
	if m.Net != nil {
		method = Ranker
	}
	return w.rankBy(r, m, method, counts, trail, 0)
}

func (w *world) rankBy(r *Ranking, m *Model, method Method, counts *features.Counts, trail site.Trail, cluster int) *Ranking {
	r.Start(m, w.data(counts), features.Query{Trail: trail}, cluster)
	r.Use(method, 10)
	r.Rate()
	return r
}

// serve has new people come, and calls each with the answer at every step and the page that followed.
func (w *world) serve(m *Model, counts *features.Counts, people int, each func(r *Ranking, trail site.Trail, next site.PageID)) {
	var r Ranking
	for range people {
		p := w.Person()
		for i, step := range p.Trail {
			counts.Observe(features.View{Time: step.Time, Person: p.Key, Page: step.Page, Referrer: site.NoPage})
			next := site.NoPage
			if i+1 < len(p.Trail) {
				next = p.Trail[i+1].Page
			}
			each(w.rank(&r, m, counts, p.Trail[:i+1]), p.Trail[:i+1], next)
		}
	}
}

func defaults() site.NavigationSettings { return site.DefaultSettings().Navigation }

func (w *world) train(ctx context.Context, h *session.History, s site.NavigationSettings) (*Model, *features.Counts, error) {
	counts := features.NewCounts(w.catalogue)
	m, err := Train(ctx, Input{History: h, Data: w.data(counts), Settings: s, Validate: func(context.Context, *Validation) error { return nil }})
	return m, counts, err
}

func mustTrain(t testing.TB, h *session.History, w *world, s site.NavigationSettings) (*Model, *features.Counts) {
	t.Helper()
	m, counts, err := w.train(t.Context(), h, s)
	if err != nil {
		t.Fatal(err)
	}
	return m, counts
}

type trainedWorld struct {
	*world
	model  *Model
	counts *features.Counts
}

var shared = sync.OnceValue(func() trainedWorld {
	w := newWorld(30, 5)
	m, counts, err := w.train(context.Background(), w.History(1500), defaults())
	if err != nil {
		panic(err)
	}
	return trainedWorld{w, m, counts}
})

// trained returns a model of a small world, with a world and counts of the caller's own.
func trained() (*world, *Model, *features.Counts) {
	s := shared()
	own := *s.World
	own.Random = rand.New(rand.NewPCG(4, 4))
	return &world{&own, s.catalogue}, s.model, s.counts.Clone()
}
