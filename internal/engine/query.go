package engine

import (
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

// A query is one request while it is being answered. All its lists share the
// work that is done for any. It holds the model's read lock, and its memory is reused.
type query struct {
	engine *Engine
	parameters
	pages    pageNumbers
	trail    site.Trail
	links    []site.PageID // of the request, in order; NoPage where unknown
	ranking  navigation.Ranking
	seen     pageSet
	feedback []site.Interaction
	unwanted pageSet // disliked, or excluded by the request
	products basket.Ranking
	scores   sparse.Sum
	items    []item
}

// parameters are the part of a query that starts anew each time.
type parameters struct {
	request           *Request
	user              *site.User
	person            features.Person
	segment           int // an index of the model's, once placed
	placed            bool
	overrides         *overrides
	limit             int
	page              site.PageID
	cluster           int // counted from 1, where the request names a segment
	category          int // that the request asks for, or -1
	now               site.Time
	selection         *selection      // nil without a prefix or a filter
	selected          *roaring.Bitmap // the pages that pass the request's filter, or nil
	topics            []int           // the categories to draw on
	words             string          // to search for
	given, candidates []site.PageID   // the request's Pages and Candidates

	method           navigation.Method // of the list at hand
	started, scored  bool              // the ranking, and the matches
	matches          []content.Match
	basketMethod     basket.Method
	gathered, summed bool // the products, and the scores
}

var queries = sync.Pool{New: func() any { return new(query) }}

// begin finds the person's trail. The request's limit must have been checked.
func (e *Engine) begin(r *Request, p *Profile) *query {
	q := queries.Get().(*query)
	q.engine, q.parameters = e, parameters{request: r, user: &p.User, person: e.Model.Traits.Of(&p.User), limit: r.length(), page: site.NoPage, category: -1, now: r.now()}
	q.overrides = e.overrides.forAudiences(p.Audiences)
	e.Model.Live.RLock()
	q.pages.reset(e.pages, r.Access)
	q.links = q.links[:0]
	q.setTrail(q.pages.appendTrail(q.trail[:0], p.Views))
	q.feedback = q.feedback[:0]
	for _, f := range p.Feedback {
		f.Interaction.Page = q.pages.idOrOwn(f.Page)
		q.feedback = append(q.feedback, f.Interaction)
	}
	q.noteDislikes()
	return q
}

func (q *query) end() {
	q.engine.Model.Live.RUnlock()
	q.engine, q.parameters, q.pages.catalogue, q.ranking.Data, q.products.Data = nil, parameters{}, nil, features.Data{}, features.Data{}
	queries.Put(q)
}

// locate ends the trail at the request's page, and numbers its links.
func (q *query) locate(address string) {
	r, rules := q.request, q.engine.Rules
	for _, earlier := range r.History {
		if page := q.pages.id(rules.Local(earlier, r.Page)); page != site.NoPage {
			q.trail = arrive(q.trail, r.Time, page)
		}
	}
	q.page = q.pages.id(address)
	q.setTrail(arrive(q.trail, r.Time, q.page))
	for _, link := range r.Links {
		q.links = append(q.links, q.pages.id(rules.Local(link, r.Page)))
	}
}

func (q *query) setTrail(trail site.Trail) {
	q.trail = trail
	q.seen.clear()
	for _, step := range trail {
		q.seen.add(step.Page)
	}
}

// noteDislikes goes by the person's last word on each page. A return says too little to keep it away.
func (q *query) noteDislikes() {
	const dislike = -0.5
	q.unwanted.clear()
	for i, f := range q.feedback {
		if f.Quantity > 0 && q.engine.Model.Live.Baskets.Weight(f) <= dislike &&
			!slices.ContainsFunc(q.feedback[i+1:], func(later site.Interaction) bool { return later.Page == f.Page && later.Type != site.Cart }) {
			q.unwanted.add(f.Page)
		}
	}
}

// rankProducts is like rank, for the lists that go by feedback.
func (q *query) rankProducts() *basket.Ranking {
	if !q.gathered {
		q.gathered = true
		q.products.Gather(q.engine.Model.Live.Data(), features.BasketQuery{
			Cart: q.given, Feedback: q.feedback, Trail: q.trail, Person: q.peer(), Time: q.request.Time,
		}, q.limit)
	}
	return &q.products
}

// rank readies the ranking of the method at hand, so that pages can be added to it.
func (q *query) rank() *navigation.Ranking {
	if m := q.engine.Model; !q.started {
		q.started = true
		q.ranking.Start(m.Navigation, m.Live.Data(), features.Query{Trail: q.trail, Feedback: q.feedback, Person: q.peer()}, q.cluster)
	}
	q.ranking.Use(q.method, q.limit)
	return &q.ranking
}

// arrive ends the trail at a page, whether or not its view has been recorded yet.
func arrive(trail site.Trail, at site.Time, page site.PageID) site.Trail {
	if len(trail) > 0 {
		last := trail[len(trail)-1]
		if at = max(at, last.End()); last.Page == page && at-last.End() <= site.SessionGap {
			return trail
		}
	}
	return trail.Extend(at, page, site.NoPage)
}

// A pageSet is emptied in the time that it took to fill.
type pageSet struct {
	has   []bool
	pages []site.PageID
}

func (s *pageSet) add(page site.PageID) {
	if page != site.NoPage && !s.contains(page) {
		s.has = site.Pad(s.has, int(page)+1)
		s.has[page], s.pages = true, append(s.pages, page)
	}
}

func (s *pageSet) contains(page site.PageID) bool {
	return uint(page) < uint(len(s.has)) && s.has[page]
}

func (s *pageSet) clear() {
	for _, page := range s.pages {
		s.has[page] = false
	}
	s.pages = s.pages[:0]
}
