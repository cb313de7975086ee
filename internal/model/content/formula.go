package content

import (
	"cmp"
	"slices"

	"example.com/usher/internal/mining/kprototypes"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

// Formula is the content score of Cesario et al. (2004), section 3.2.
type Formula struct {
	Tuning Tuning

	texts      *Texts
	categories *Categories
	tastes     kprototypes.Clustering // of questionnaire answers
}

// A Request asks what to recommend to someone on a page.
type Request struct {
	Page      site.PageID // may be NoPage
	Trail     site.Trail
	Interests site.Interests
	Limit     int
	Allow     func(site.PageID) bool // nil allows all
}

// A Match is a recommended page.
type Match struct {
	Page       site.PageID
	Score      float32
	ByPage     float32 // the cosine with the current page
	ByInterest float32 // the cosine with the person's refined preferences
	Category   int     // the questionnaire's interest behind it, or -1
	Borrowed   bool    // that interest is not the person's own answer, but their cluster's
}

// spareCandidates is how many more pages than were asked for are scored in full.
const spareCandidates = 16

// Recommend returns the listed pages that score above the threshold, best first:
//
//	a1 × cos(candidate, page) + (1 − a1) × cos(candidate, preferences)
//
// Where only one of page and preferences is known, it has all the weight, and
// the threshold is the default. Pages in the trail or in another language or version are
// left out, and so are near-duplicates of the current page or of a better match.
// Directories resemble all that they list, so they come only where no article does.
func (m *Formula) Recommend(r Request) []Match {
	if r.Limit <= 0 || m.texts.catalogue.Size() == 0 {
		return nil
	}
	s := m.texts.borrow()
	defer m.texts.scratch.Put(s)
	q := m.newQuery(r, s)
	if !q.hasPage && q.interestFactor == 0 {
		return nil
	}
	matches := q.matches()
	if len(matches) == 0 {
		q.directories = true
		matches = q.matches()
	}
	for i := range matches {
		q.explain(&matches[i])
	}
	return matches
}

// A query is a request with its vectors laid out in a scratch.
type query struct {
	Request
	model *Formula
	s     *scratch

	reading []site.ScoredPage
	answers []float64 // refined, by category
	given   []bool
	// What scales the sums of those two to length 1, and then the sum of both.
	readingFactor, answerFactor, interestFactor float32

	hasPage     bool
	pageWeight  float32 // a1
	threshold   float32
	anchor      site.PageID // whose language and version to keep to
	directories bool        // may be offered
	refused     bool        // a near-duplicate was left out
}

func (m *Formula) newQuery(r Request, s *scratch) *query {
	q := &query{Request: r, model: m, s: s}
	q.prepare(maxPageTerms)
	s.seen.Reset(len(m.texts.documents))
	for _, step := range r.Trail {
		if uint(step.Page) < uint(len(m.texts.documents)) {
			s.seen.AddAt(int32(step.Page), 1)
		}
	}
	return q
}

// prepare lays out the vectors, with so many of the current page's terms.
func (q *query) prepare(pageTerms int) {
	m, s, r := q.model, q.s, &q.Request
	q.reading, q.anchor, q.threshold = m.reading(r.Trail, r.Page, s.read[:0]), r.Page, defaultThreshold
	q.answers, q.given = m.refinedAnswers(r.Interests)
	for _, sum := range []*sparse.Sum{&s.page, &s.reading, &s.answers, &s.interests} {
		sum.Reset(m.texts.vocabulary.size())
	}
	current := m.texts.document(r.Page)
	s.page.Add(current.Terms.Head(pageTerms), 1)
	for _, read := range q.reading {
		s.reading.Add(m.texts.document(read.Page).Terms.Head(gistTerms), read.Score)
	}
	for c, answer := range q.answers {
		s.answers.Add(m.categories.groups[c].Terms, float32(answer))
	}
	q.readingFactor, q.answerFactor = s.reading.UnitFactor(), s.answers.UnitFactor()
	s.interests.AddSum(&s.reading, q.readingFactor)
	s.interests.AddSum(&s.answers, q.answerFactor)
	q.interestFactor = s.interests.UnitFactor()

	q.hasPage = len(current.Terms) > 0
	switch {
	case q.hasPage && q.interestFactor > 0:
		q.pageWeight, q.threshold = m.Tuning.PageWeight, m.Tuning.Threshold
	case q.hasPage:
		q.pageWeight = 1
	case len(q.reading) > 0 && current.Language == "":
		q.anchor = q.reading[0].Page
	}
}

// Neighbours is that of Texts.
func (m *Formula) Neighbours(page site.PageID) []site.ScoredPage { return m.texts.Neighbours(page) }

// IsDirectory reports whether a page's text is a list of other pages.
func (m *Formula) IsDirectory(page site.PageID) bool { return m.texts.document(page).Directory }

// Compare sets byPage[i] and byInterest[i] to the formula's two cosines for pages[i], and returns a1.
// Only each page's heaviest terms count, so the cosines are a little low for long pages.
func (m *Formula) Compare(trail site.Trail, interests site.Interests, pages []site.PageID, byPage, byInterest []float32) (pageWeight float32) {
	if len(m.texts.documents) == 0 || len(trail) == 0 {
		return 0
	}
	s := m.texts.borrow()
	defer m.texts.scratch.Put(s)
	q := query{Request: Request{Page: trail[len(trail)-1].Page, Trail: trail, Interests: interests}, model: m, s: s}
	q.prepare(2 * gistTerms)
	s.gists = s.gists[:0]
	for _, id := range pages {
		s.gists = append(s.gists, m.texts.document(id).Terms.Head(gistTerms/2))
	}
	if q.hasPage {
		vec.AddScaled(byPage, s.page.UnitFactor(), s.page.Dots(s.gists))
	}
	if q.interestFactor > 0 {
		vec.AddScaled(byInterest, q.interestFactor, s.interests.Dots(s.gists))
	}
	return q.pageWeight
}

func (q *query) matches() []Match {
	wanted := min(q.Limit, q.model.texts.catalogue.Size()) + spareCandidates
	candidates := q.fromLists(wanted)
	matches := q.choose(candidates)
	// A filter, a long trail or a run of duplicates can use up the lists.
	if len(matches) < q.Limit && (q.refused || len(candidates) < wanted) {
		matches = q.choose(append(candidates, q.fromIndex(3*wanted)...))
	}
	return matches
}

func (q *query) allows(id int32) bool {
	page := site.PageID(id)
	if page == q.Page || q.s.seen.At(id) > 0 || !q.directories && q.model.texts.catalogue.Page(page).Kind == site.Directory {
		return false
	}
	return q.model.texts.sameLanguage(q.anchor, page) && q.model.texts.sameVersion(q.anchor, page) && (q.Allow == nil || q.Allow(page))
}

// fromLists proposes candidates without a search. The score is linear in the
// current page, the pages read and the categories, and each of those has a list
// of its nearest pages; adding up the lists estimates the score from below.
func (q *query) fromLists(k int) []sparse.Entry {
	m, estimates := q.model, &q.s.candidates
	estimates.Reset(len(m.texts.documents))
	add := func(list []site.ScoredPage, weight float32) {
		for _, p := range list {
			estimates.AddAt(int32(p.Page), weight*p.Score)
		}
	}
	add(m.texts.Neighbours(q.Page), q.pageWeight)
	interestWeight := (1 - q.pageWeight) * q.interestFactor
	for _, read := range q.reading {
		add(m.texts.Neighbours(read.Page), interestWeight*q.readingFactor*read.Score)
	}
	for c, answer := range q.answers {
		if answer > 0 {
			add(m.categories.exemplarsOf(c), interestWeight*q.answerFactor*float32(answer))
		}
	}
	q.s.entries = estimates.Top(k, q.allows, q.s.entries)
	return q.s.entries
}

// fromIndex proposes candidates by searching for the formula's heaviest terms.
func (q *query) fromIndex(k int) []sparse.Entry {
	blend := &q.s.reading // which has been added to the interests, and is free
	blend.Reset(q.model.texts.vocabulary.size())
	blend.AddSum(&q.s.page, q.pageWeight)
	blend.AddSum(&q.s.interests, (1-q.pageWeight)*q.interestFactor)
	return q.model.texts.index.Nearest(blend.Top(gistTerms, nil, nil), k, q.allows, &q.s.search)
}

func (q *query) score(id site.PageID) Match {
	match := Match{Page: id, Category: -1}
	vector := q.model.texts.documents[id].Terms
	if q.hasPage {
		match.ByPage = q.s.page.Dot(vector)
	}
	if q.interestFactor > 0 {
		match.ByInterest = q.interestFactor * q.s.interests.Dot(vector)
	}
	match.blend(q.pageWeight)
	return match
}

func (match *Match) blend(pageWeight float32) {
	match.Score = pageWeight*match.ByPage + (1-pageWeight)*match.ByInterest
}

func better(a, b Match) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Page, b.Page))
}

// choose scores the candidates in full and keeps the best that are distinct.
func (q *query) choose(candidates []sparse.Entry) []Match {
	m := q.model
	matches := make([]Match, 0, len(candidates))
	for _, candidate := range candidates {
		if match := q.score(site.PageID(candidate.ID)); match.Score > q.threshold {
			matches = append(matches, match)
		}
	}
	slices.SortFunc(matches, better)
	chosen := matches[:0]
	for _, match := range matches {
		repeats := func(other Match) bool { return other.Page == match.Page || m.texts.Duplicates(other.Page, match.Page) }
		if m.texts.Duplicates(q.Page, match.Page) || slices.ContainsFunc(chosen, repeats) {
			q.refused = true
		} else if chosen = append(chosen, match); len(chosen) == q.Limit {
			break
		}
	}
	return chosen
}

// explain names the category of a match that the person cares for most.
func (q *query) explain(match *Match) {
	if q.answers == nil {
		return
	}
	var strongest float64
	for _, c := range q.model.categories.Of(match.Page) {
		if q.answers[c] > strongest {
			strongest, match.Category, match.Borrowed = q.answers[c], c, !q.given[c]
		}
	}
}
