package features

import (
	"slices"

	"example.com/usher/internal/site"
)

const (
	recentPages = 8
	// returnSteps is how many of the latest steps show whether a person tends to return to pages.
	returnSteps = 20
)

// gatherOwn reads the person's whole trail.
func (s *Set) gatherOwn() {
	t := s.columns
	s.session, s.recent = len(s.Trail.Session()), s.recent[:0]
	for _, step := range s.Trail {
		s.support.ownMoves += flag(step.From == s.current)
		s.support.sessions += flag(step.From == site.NoPage)
	}
	for i, step := range slices.Backward(s.Trail) {
		at, ago := s.of(step.Page), len(s.Trail)-1-i
		if t[colStepsAgo][at] == 0 {
			s.meet(step.Page, at, ago)
		} else if ago < returnSteps {
			s.support.returns++
		}
		t[colOwnViews][at]++
		t[colOwnRecent][at] += 2 / float32((ago+2)*(ago+3))
		if ago > 0 { // the current page's repeats are yet to come
			t[colOwnRepeats][at] += float32(step.Repeats)
		}
		switch step.From {
		case site.NoPage:
			t[colOwnStarts][at]++
		case s.current:
			t[colOwnNext][at] += 1 / (s.support.ownMoves + 2)
		}
		if step.Page == s.current && ago < s.session {
			s.parent = step.From
		}
	}
}

// meet notes a page's latest view in the trail.
func (s *Set) meet(page site.PageID, at slot, ago int) {
	s.columns[colStepsAgo][at] = float32(ago + 1)
	rarity := lg(float32(s.Counts.Recent.Total)/float32(s.Counts.page(page).Views+1)) / 7
	s.columns[colRarity][at] = rarity * (0.1 + 4/float32(ago+4))
	if len(s.recent) < recentPages {
		weight := 2 / float32(len(s.recent)+2)
		if ago >= s.session {
			weight /= 2
		}
		s.recent = append(s.recent, site.ScoredPage{Page: page, Score: weight})
	}
}

// gatherHabits reads what the person did around their last few views of the current page.
func (s *Set) gatherHabits() {
	const near, fading = 4, 0.7
	t, last := s.columns, len(s.Trail)-1
	weight := float32(1 - fading)
	for i := last - 1; i >= 0 && weight > 0.01; i-- {
		if s.Trail[i].Page != s.current {
			continue
		}
		if next := s.Trail[i+1]; next.From != site.NoPage {
			t[colOwnLately][s.find(next.Page)] += weight
			if s.Trail[i].From == s.Trail[last].From {
				t[colOwnPath][s.find(next.Page)] += weight
			}
		}
		for j := max(0, i-near); j < min(last, i+near+1); j++ {
			t[colOwnNear][s.find(s.Trail[j].Page)] += weight / float32(2+max(j-i, i-j))
		}
		weight *= fading
	}
}

// gatherDepths keeps the person's pages in a stack, the latest on top, and counts how deep their returns reach.
func (s *Set) gatherDepths() {
	const deepest, steps = 15, 64
	var memory [deepest + 1]site.PageID
	var reached [deepest + 2]float32
	stack, total := memory[:0], float32(1)
	latest := s.Trail[max(0, len(s.Trail)-steps):]
	for i, step := range latest {
		depth := slices.Index(stack, step.Page)
		if step.From != site.NoPage {
			weight := 8 / float32(len(latest)-i+7)
			total += weight
			if depth > 0 {
				reached[depth] += weight
			}
		}
		if depth < 0 {
			depth = min(len(stack), deepest)
			stack = stack[:depth+1]
		}
		copy(stack[1:], stack[:depth])
		stack[0] = step.Page
	}
	for depth := 1; depth < len(stack); depth++ {
		s.columns[colOwnDepth][s.find(stack[depth])] = (reached[depth-1] + 2*reached[depth] + reached[depth+1]) / 4 / total
	}
}
