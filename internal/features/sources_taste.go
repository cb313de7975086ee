package features

import (
	"slices"

	"example.com/usher/internal/mining/itemvec"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

const (
	tasteNeighbours = 200
	tasteFade       = 0.99 // from one page of a trail to the one before
)

// gatherTaste lets the people whose whole histories are most like this one vote for their pages.
func (s *Set) gatherTaste() {
	h := s.Counts.Histories
	if h == nil {
		return
	}
	s.people.Reset(maxHistories)
	for _, seed := range s.taste {
		if int(seed.Page) < len(h.Viewers) && seed.Score > 0 {
			weight := seed.Score / sqrt(float32(s.Counts.page(seed.Page).Votes+2))
			for _, number := range h.Viewers[seed.Page] {
				if h.holds(number) {
					s.people.AddAt((number-1)%maxHistories, weight)
				}
			}
		}
	}
	s.entries = s.people.Entries(s.entries)
	var nearest topk.Histogram
	for i, person := range s.entries {
		s.entries[i].Weight = person.Weight / sqrt(float32(len(h.People[person.ID].Pages)+4)) / 8
		nearest.Add(s.entries[i].Weight)
	}
	nearest.Keep(tasteNeighbours)
	s.votes.Reset(len(s.Counts.Pages))
	var total float32
	for _, person := range s.entries {
		if nearest.Passes(person.Weight) {
			total += person.Weight
			for _, page := range h.People[person.ID].Pages {
				s.votes.AddAt(int32(page), person.Weight)
			}
		}
	}
	s.support.taste = total

	const admitted = 128
	s.entries = s.votes.Entries(s.entries)
	var best topk.Histogram
	for i, page := range s.entries {
		s.entries[i].Weight = page.Weight / (total + 0.01) / 4
		best.Add(s.entries[i].Weight)
	}
	best.Keep(admitted + len(s.taste))
	for _, vote := range s.entries {
		page := site.PageID(vote.ID)
		at := s.slots[page]
		if best.Passes(vote.Weight) && at == dump {
			at = s.admit(page)
		}
		if at != dump {
			s.columns[colTaste][at] = vote.Weight
			s.columns[colTasteCosine][at] = 4 * vote.Weight / sqrt(float32(s.Counts.Pages[page].Votes+2))
		}
	}
}

// weighTaste lists the pages that tell of the person's taste, the latest first: by their feedback, or else as viewed.
func (s *Set) weighTaste() {
	const most, feedbackWeight = 100, 2
	s.taste = s.taste[:0]
	note := func(page site.PageID, weight float32) {
		if at := s.of(page); at != dump && s.columns[colOwnTaste][at] == 0 && weight != 0 && len(s.taste) < most {
			s.columns[colOwnTaste][at], s.taste = weight, append(s.taste, site.ScoredPage{Page: page, Score: weight})
		}
	}
	for _, f := range slices.Backward(s.Feedback[max(0, len(s.Feedback)-most/2):]) {
		note(f.Page, feedbackWeight*s.Baskets.Weight(f))
	}
	weight := float32(1)
	for i := len(s.Trail) - 1; i >= 0 && len(s.taste) < most; i-- {
		note(s.Trail[i].Page, weight)
		weight = max(weight*tasteFade, 0.1)
	}
}

// gatherVectors rates every pooled page against the person's vector.
func (s *Set) gatherVectors() {
	if s.Vectors == nil {
		return
	}
	s.items = s.items[:0]
	for _, step := range slices.Backward(s.Trail[max(0, len(s.Trail)-itemvec.MaxHistory):]) {
		if step.Page != site.NoPage && !slices.Contains(s.items, int32(step.Page)) {
			s.items = append(s.items, int32(step.Page))
		}
	}
	for span, column := range [itemvec.Spans]column{itemvec.Short: colVectorShort, itemvec.Long: colVectorLong} {
		var person itemvec.Vector
		s.Vectors.AddHistory(&person, itemvec.Span(span), s.items)
		for _, seed := range s.taste {
			if isFeedback := seed.Score < 0 || seed.Score > 1; isFeedback && itemvec.Span(span) == itemvec.Long {
				s.Vectors.AddItem(&person, int32(seed.Page), seed.Score)
			}
		}
		if !person.Normalize() {
			continue
		}
		chances := s.columns[column][:len(s.pages)]
		for at, page := range s.pages {
			chances[at] = s.Vectors.Logit(&person, int32(page))
		}
		vec.Exp(chances)
		for _, seed := range s.taste {
			chances[s.find(seed.Page)] = 0 // each is nearest to itself
		}
		vec.Scale(chances, 1/(vec.Sum(chances)+1e-20))
	}
}

// Apart splits the evidence that a candidate will be viewed soon into that of whole histories, and all the rest.
func (s *Set) Apart(candidate int) (others, taste float32) {
	at := s.Candidates[candidate].slot
	for i := range blended {
		if f := &blended[i]; f.reason == SimilarTaste {
			taste += f.soon * s.columns[f.share][at]
		} else {
			others += f.soon * s.columns[f.share][at]
		}
	}
	return others, taste
}
