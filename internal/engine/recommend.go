package engine

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// Items are one list, for one person.
type Items struct {
	Items   []Recommendation `json:"items"`
	Notice  string           `json:"notice,omitzero" doc:"What the list lacks."`
	Error   string           `json:"error,omitzero" doc:"Among the lists of /v1/personalize: why this one was refused."`
	HeldOut bool             `json:"held_out,omitzero" doc:"The person is in the hold-out, and gets the plain site."`
}

// ListNames are those of the built-in lists.
func ListNames() []string { return slices.Sorted(maps.Keys(named)) }

// Recommend makes the list that a request names.
func (e *Engine) Recommend(r *Request, p *Profile) (Items, error) {
	d, err := e.definition(r.List)
	if err = cmp.Or(err, r.Check()); err != nil {
		return Items{}, err
	}
	needsPages := named[d.List].needsPages
	if needsPages && len(r.Pages) == 0 && r.Page == "" && d.Fallback == "" {
		return Items{}, site.Errorf(site.ErrInvalid, "the list %s needs pages to start from, such as the current page or the contents of a cart", r.List)
	}
	q, err := e.beginSelected(r, p, d.Filter)
	if err != nil {
		return Items{}, err
	}
	defer q.end()
	if err := q.locatePages(needsPages); err != nil {
		return Items{}, err
	}
	list := Items{Items: []Recommendation{}, HeldOut: e.HeldOut(r.Person)}
	if len(q.given) == 0 && len(r.Pages) > 0 {
		list.Notice = "Usher knows none of these pages."
	}
	if q.limit += r.Offset; r.Candidates != nil {
		list.Items = q.show(q.prepare(named[d.List]).ofCandidates(list.HeldOut))
	} else if !list.HeldOut {
		list.Items = q.showDefined(d)
	}
	list.Items = list.Items[min(r.Offset, len(list.Items)):]
	return list, nil
}

// prepare picks the list's form for this site, and the methods that rank it.
func (q *query) prepare(definition namedList) *list {
	e := q.engine
	if q.method, q.basketMethod = e.recommender(), e.Model.Orders.ForYou.Method; len(q.given) > 0 {
		q.basketMethod = e.Model.Orders.Together.Method
	}
	if definition.byFeedback != nil && q.byFeedback() {
		return definition.byFeedback
	}
	// With no page given, someone in mid-session is still where they last were.
	if n := len(q.trail); definition.list == &toRead {
		if q.page == site.NoPage && n > 0 && q.request.Time-q.trail[n-1].End() <= site.SessionGap {
			q.page = q.trail[n-1].Page
		}
		q.setTrail(arrive(q.trail, q.request.Time, q.page))
	}
	return definition.list
}

// ReplayBasket returns for_you, or together where there is a cart, as the owner would be served it with each of several methods.
func (e *Engine) ReplayBasket(past features.BasketQuery, methods []basket.Method) [][]site.ScoredPage {
	q := e.begin(&Request{Access: Owner, Time: past.Time}, &Profile{})
	defer q.end()
	q.person, q.segment, q.placed = past.Person, segments.None, true
	q.setTrail(append(q.trail, past.Trail[max(0, len(past.Trail)-site.MaxTrailSteps):]...))
	q.feedback, q.given = append(q.feedback, past.Feedback[max(0, len(past.Feedback)-site.MaxTrailSteps):]...), past.Cart
	q.noteDislikes()
	lists, l := make([][]site.ScoredPage, len(methods)), &toBuy
	if len(past.Cart) > 0 {
		l = &boughtWith
	}
	for i, method := range methods {
		q.basketMethod = method
		lists[i] = q.pagesOf(l)
	}
	return lists
}

// locatePages numbers the pages that a request for a list names. The page that the
// list is on, if any, is left out of it, and stands in for pages that it needs and was not given.
func (q *query) locatePages(needsPages bool) (err error) {
	number := func(into []site.PageID, addresses []string, own bool) []site.PageID {
		for _, written := range addresses {
			address, _, wrong := q.engine.Rules.Canonical(written)
			page := q.pages.id(address)
			if own {
				page = q.pages.idOrOwn(address)
			}
			if err = cmp.Or(err, wrong); page != site.NoPage {
				into = append(into, page)
			}
		}
		return into
	}
	r := q.request
	q.given, q.candidates = number(nil, r.Pages, false), number(nil, r.Candidates, true)
	for _, page := range number(nil, r.Exclude, false) {
		q.unwanted.add(page)
	}
	if r.Page != "" {
		for _, q.page = range number(nil, []string{r.Page}, false) {
			if q.unwanted.add(q.page); needsPages && r.Pages == nil {
				q.given = append(q.given, q.page)
			}
		}
	}
	if len(q.given) > 0 {
		q.page = q.given[len(q.given)-1]
	}
	if r.Limit == 0 && r.Candidates != nil {
		q.limit = max(len(q.candidates), 1)
	}
	var wrong error
	q.category, wrong = q.engine.categoryNamed(r.Category)
	return cmp.Or(err, wrong)
}

// ofCandidates orders the request's candidates as l would, or leaves them in their order.
func (l *list) ofCandidates(inOrder bool) *list {
	given := list{sources: []source{givenCandidates}, filters: []filter{requested}, rank: l.rank, reason: askedFor, keepsAll: true}
	if inOrder {
		given.rank = nil
	}
	return &given
}
