package content

import (
	"slices"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

const (
	similarShortlist = 96
	feedbackPages    = 15
	// A text of longText terms is halfway between a title, whose every word tells, and an article.
	longText = 60
	// In an article, a term that is on fewer than one page in twenty is more often a name than a subject.
	topicalRarity = 3
)

// Similar lists the listed pages on the same subject as a page, best first, with their cosines.
//
// An article's nearest neighbours may share only a rare name with it. So here its rare terms
// count for less, and the terms of the closest pages count too (Rocchio, 1971).
func (t *Texts) Similar(id site.PageID) []site.ScoredPage {
	if len(t.Neighbours(id)) == 0 {
		return nil
	}
	known := t.neighbours[id].Load()
	if similar := known.similar.Load(); similar != nil {
		return *similar
	}
	s := t.borrow()
	defer t.scratch.Put(s)
	long, subject := t.Longness(id), &s.page
	subject.Reset(t.vocabulary.size())
	subject.Add(t.topical(id, long), 1)
	similar := scored(t.index.Nearest(subject.Top(2*gistTerms, nil, nil), similarShortlist, t.other(id), &s.search))
	vectors := make(map[site.PageID]sparse.Vector, len(similar))
	for _, other := range similar {
		vectors[other.Page] = t.topical(other.Page, long)
	}
	rescore := func() {
		factor := subject.UnitFactor()
		for i, other := range similar {
			similar[i].Score = factor * subject.Dot(vectors[other.Page])
		}
		slices.SortFunc(similar, site.ByScore)
	}
	rescore()
	for _, other := range similar[:min(len(similar), feedbackPages)] {
		subject.Add(vectors[other.Page], long*3/feedbackPages+1e-9)
	}
	rescore()
	known.similar.Store(&similar)
	return similar
}

// Longness is near 0 for a page that has only a title, and near 1 for an article.
func (t *Texts) Longness(id site.PageID) float32 {
	length := float32(t.document(id).Length)
	return length * length / (length*length + longText*longText)
}

// SimilarAmong is like Similar for the pages that pass a test. If fewer than k do, it adds the nearest others that do.
func (t *Texts) SimilarAmong(id site.PageID, k int, passes func(site.PageID) bool) []site.ScoredPage {
	all := t.Similar(id)
	similar := slices.DeleteFunc(slices.Clone(all), func(p site.ScoredPage) bool { return !passes(p.Page) })
	if len(similar) >= k || len(all) < similarShortlist {
		return similar
	}
	s, other := t.borrow(), t.other(id)
	defer t.scratch.Put(s)
	for _, e := range t.index.Nearest(t.documents[id].Terms, k, func(page int32) bool { return passes(site.PageID(page)) && other(page) }, &s.search) {
		if !slices.ContainsFunc(similar, func(p site.ScoredPage) bool { return p.Page == site.PageID(e.ID) }) {
			similar = append(similar, site.ScoredPage{Page: site.PageID(e.ID), Score: min(e.Weight, all[len(all)-1].Score)})
		}
	}
	return similar
}

// topical is a page's unit vector with its rare terms weakened, by a degree from 0 to 1.
func (t *Texts) topical(id site.PageID, degree float32) sparse.Vector {
	v := slices.Clone(t.documents[id].Terms)
	for i, e := range v {
		if rarity := t.vocabulary.rarity(e.ID); rarity > topicalRarity {
			v[i].Weight *= 1 - degree*(1-max(topicalRarity-(rarity-topicalRarity)/2, 0.1)/rarity)
		}
	}
	norm := v.Norm()
	for i := range v {
		v[i].Weight /= norm
	}
	return v
}
