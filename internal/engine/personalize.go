package engine

import (
	"slices"
	"sync"

	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/site"
)

// A visit is one request while it is being answered. Its slices are reused.
type visit struct {
	*Engine
	request *Request
	profile *Profile
	limit   int
	pages   pageNumbers
	page    site.PageID
	trail   site.Trail
	links   []site.PageID // of the request, in order; NoPage where unknown
	also    []site.PageID
	ranking navigation.Ranking
	picks   []pick
}

var visits = sync.Pool{New: func() any { return new(visit) }}

// Personalize answers a request: the dispatcher of the second paper.
func (e *Engine) Personalize(r *Request, p *Profile) (Answer, error) {
	address, _, err := e.Rules.Canonical(r.Page)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Page: address, Model: e.Model.Version, Notice: e.notice()}
	if e.HeldOut(r.Person) {
		answer.HeldOut = true
		for _, link := range r.Links {
			answer.Links = append(answer.Links, Link{Page: link, Level: Normal})
		}
		return answer, nil
	}

	v := visits.Get().(*visit)
	defer func() {
		v.Engine, v.request, v.profile, v.pages.engine = nil, nil, nil, nil
		visits.Put(v)
	}()
	v.Engine, v.request, v.profile = e, r, p
	if v.limit, err = listLength(r.Limit); err != nil {
		return Answer{}, err
	}
	cluster, err := e.clusterOf(r.Segment)
	if err != nil {
		return Answer{}, err
	}
	live := e.Model.Live
	live.RLock()
	defer live.RUnlock()

	v.locate(address)
	wanted, err := v.filter()
	if err != nil {
		return Answer{}, err
	}
	matches := v.contentMatches(wanted)
	v.gather(wanted, matches)
	e.Model.Navigation.Rank(live.Counts, e.Content, navigation.Request{
		Trail: v.trail, Also: v.also, Depth: v.limit, Cluster: cluster,
	}, &v.ranking)

	if v.page == site.NoPage && answer.Notice == "" {
		answer.Notice = "Usher knows nothing of this page, so the answer goes by the rest of the site."
	}
	answer.Continues = rounded(v.ranking.Continues)
	answer.Next = v.next()
	answer.Links = v.rateLinks()
	answer.Recommendations = v.recommend(wanted, matches)
	if r.Shortcuts {
		answer.Shortcuts = v.shortcuts()
	}
	answer.Segment = v.segment()
	return answer, nil
}

// HeldOut reports whether a person gets the plain site. Nobody in particular never does.
func (e *Engine) HeldOut(p site.Person) bool {
	return !p.Nobody() && traffic.HeldOut(p.Key(), e.Settings.Holdout)
}

func (e *Engine) notice() string {
	if e.Model.Version == 0 {
		return "This site has no model yet, so the answer rests on live counts alone. Run `usher learn` on an access log, or send events."
	}
	return ""
}

// locate finds the numbers of the page, its links and the way here.
func (v *visit) locate(address string) {
	r := v.request
	v.pages.reset(v.Engine, r.Access)
	v.trail = v.pages.appendTrail(v.trail[:0], v.profile.Views)
	for _, earlier := range r.History {
		if page := v.pages.id(v.Rules.Local(earlier, r.Page)); page != site.NoPage {
			v.trail = arrive(v.trail, r.Time, page)
		}
	}
	v.page = v.pages.id(address)
	v.trail = arrive(v.trail, r.Time, v.page)
	v.links = v.links[:0]
	for _, link := range r.Links {
		v.links = append(v.links, v.pages.id(v.Rules.Local(link, r.Page)))
	}
}

func (v *visit) seen(page site.PageID) bool {
	return slices.ContainsFunc(v.trail, func(s site.Step) bool { return s.Page == page })
}

func (v *visit) why(candidate int, list navigation.List) []string {
	if !v.request.Explain || candidate < 0 {
		return nil
	}
	var why []string
	for _, evidence := range v.Model.Navigation.Explain(&v.ranking, candidate, list) {
		why = append(why, evidence.Text)
	}
	return why
}
