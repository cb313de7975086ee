package engine

import (
	"iter"
	"slices"
	"strings"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

const (
	// trustedViews is how many views of a page make what its readers did next
	// as good a guide as its text, where no ranker has learned to weigh the two.
	trustedViews = 20
	// prefixScan bounds the search for more pages under a prefix.
	prefixScan = 100_000
)

type pick struct {
	page             site.PageID
	score            float32
	candidate, match int32
}

func bestFirst(picks []pick) iter.Seq[pick] {
	return topk.InOrder(picks, func(a, b pick) int {
		return site.ByScore(site.ScoredPage{Page: a.page, Score: a.score}, site.ScoredPage{Page: b.page, Score: b.score})
	})
}

// filter returns the test that a page must pass to be recommended in this request.
func (v *visit) filter() (func(site.PageID) bool, error) {
	category := -1
	if name := v.request.Category; name != "" {
		if category = v.category(name); category < 0 {
			return nil, site.Errorf(site.ErrInvalid, "the site has no category %q; GET /v1/categories lists them", name)
		}
	}
	return func(page site.PageID) bool {
		return page != v.page && v.canRecommend(page, v.request.Access) &&
			strings.HasPrefix(v.Model.Live.Pages.Address(page), v.request.Prefix) &&
			(category < 0 || slices.Contains(v.Content.CategoriesOf(page), category))
	}, nil
}

// category finds a category's number, or returns -1.
func (e *Engine) category(name string) int {
	if number, ok := e.Content.CategoryNamed(name); ok {
		return number
	}
	return -1
}

func (v *visit) filtered() bool { return v.request.Category != "" || v.request.Prefix != "" }

// formulaShare is the weight of the paper's content score in a recommendation's;
// the ranker's has the rest. A learned ranker already weighs the text, but it
// knows nothing of a questionnaire.
func (v *visit) formulaShare() float32 {
	if v.Settings.Content.Method == site.Formula {
		return 1
	}
	var share float32
	if v.Content.CatalogueSize() == 0 {
		return share
	}
	if views := v.Model.Live.Counts.Views(v.page); !v.Model.Navigation.Learned() || views < 1 {
		share = float32(trustedViews / (trustedViews + views))
	}
	if len(v.profile.User.Interests) > 0 {
		share = max(share, 0.5)
	}
	return min(share, 0.99) // so that popular pages can fill a short list
}

func (v *visit) contentMatches(wanted func(site.PageID) bool) []content.Match {
	if v.formulaShare() == 0 && !v.filtered() {
		return nil
	}
	return v.Content.Recommend(content.Request{
		Page: v.page, Trail: v.trail, Interests: v.profile.User.Interests, Limit: v.limit, Allow: wanted,
	})
}

// gather lists the pages that the ranker must rate beside those it finds itself.
func (v *visit) gather(wanted func(site.PageID) bool, matches []content.Match) {
	v.also = append(v.also[:0], v.links...)
	v.also = slices.DeleteFunc(v.also, func(page site.PageID) bool { return page == site.NoPage })
	for _, match := range matches {
		v.also = append(v.also, match.Page)
	}
	if !v.filtered() {
		return
	}
	enough := len(v.also) + 3*v.limit
	add := func(page site.PageID) {
		if len(v.also) < enough && wanted(page) && !v.seen(page) {
			v.also = append(v.also, page)
		}
	}
	for _, popular := range v.Model.Live.Counts.Popular() {
		add(popular.Page)
	}
	if v.request.Category != "" {
		for _, page := range v.Content.Newest(v.category(v.request.Category)) {
			add(page)
		}
		return
	}
	for page := 0; page < min(v.Model.Live.Pages.Len(), prefixScan) && len(v.also) < enough; page++ {
		add(site.PageID(page))
	}
}

// recommend lists pages that the person has not seen: the owner's pins, then the best by score.
func (v *visit) recommend(wanted func(site.PageID) bool, matches []content.Match) []Recommendation {
	list := make([]Recommendation, 0, v.limit)
	chosen := make([]site.PageID, 0, v.limit)
	fits := func(page site.PageID) bool {
		return len(list) < v.limit && wanted(page) && v.Content.Fits(v.page, page) &&
			!slices.ContainsFunc(chosen, func(other site.PageID) bool { return other == page || v.Content.Duplicates(other, page) })
	}
	add := func(page site.PageID, score float32, reason string, why []string) {
		r := v.recommendation(page, score, reason)
		r.Why = why
		list, chosen = append(list, r), append(chosen, page)
	}
	for _, pin := range v.choices.pins {
		if page := v.Model.Live.Pages.ID(pin); page != site.NoPage && fits(page) && !v.seen(page) {
			add(page, 1, "Featured", v.because("the owner pinned it"))
		}
	}
	fresh := v.freshPage(wanted)
	addFresh := func(score float32) {
		if fresh != site.NoPage && fits(fresh) {
			add(fresh, score, "New, and similar to this page", v.because("it is new, and its text is like this page's"))
		}
	}
	// An index resembles all that it lists, so it comes only where no article does.
	picks := v.score(matches)
	isIndex := func(p pick) bool { return v.Content.IsIndex(p.page) }
	if slices.ContainsFunc(picks, func(p pick) bool { return !isIndex(p) && fits(p.page) }) {
		picks = slices.DeleteFunc(picks, isIndex)
	}
	for p := range bestFirst(picks) {
		if len(list) == freshPlace {
			addFresh(p.score)
		}
		if len(list) == v.limit {
			break
		}
		if fits(p.page) {
			add(p.page, p.score, v.reason(p, matches), v.explain(p, matches))
		}
	}
	addFresh(0)
	return list
}

// score blends the ranker's view of each unseen page with the formula's, and applies the owner's boosts.
func (v *visit) score(matches []content.Match) []pick {
	share := v.formulaShare()
	v.picks = v.picks[:0]
	for i, c := range v.ranking.Candidates {
		if c.Seen {
			continue
		}
		p := pick{page: c.Page, score: (1 - share) * c.Interest, candidate: int32(i)}
		if p.match = int32(slices.IndexFunc(matches, func(m content.Match) bool { return m.Page == c.Page })); p.match >= 0 {
			byText := share * matches[p.match].Score
			if byText > p.score {
				p.candidate = -1 // the text is the better reason
			}
			p.score += byText
		}
		if len(v.choices.boosts) > 0 {
			p.score *= v.choices.factor(v.pages.address(c.Page))
		}
		if p.score > 0 {
			v.picks = append(v.picks, p)
		}
	}
	return v.picks
}
