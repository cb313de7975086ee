package features

import (
	"fmt"
	"math"

	"example.com/usher/internal/site"
)

// A Reason is a kind of evidence for a page, which several features may carry.
type Reason int

const (
	NoReason Reason = iota
	Follows
	SamePath
	ViewedWith
	FitsTrail
	SimilarTrail
	SimilarTaste
	SameTraits
	SameCluster
	OwnHabit
	Linked
	SimilarText
	Nearby
	Trending
	Popular

	// ReasonCount is one more than the last reason.
	ReasonCount
)

// reasons puts each reason into words, which name no other page and no person.
var reasons = [ReasonCount]struct {
	owner, visitor string
	holds          func(s *Set, c *Candidate) bool // the words are true of this person and page
}{
	Follows:      {"people have clicked through to it from this page", "Often read after this page", positive(colNext)},
	SamePath:     {"people who reached this page the same way went on to it", "Often read after this page", positive(colPathAfter)},
	ViewedWith:   {"it is viewed in the same visits as this page", "Often read with this page", positive(colAfter, colBefore)},
	FitsTrail:    {"people view it together with this visitor's earlier pages", "Read by people who read the same pages as you", positive(colAgreement)},
	SimilarTrail: {"people with a similar history went on to it", "Read by people who read the same pages as you", func(s *Set, c *Candidate) bool { return len(s.recent) > 1 && positive(colKNNAfter)(s, c) }},
	SimilarTaste: {"it was viewed by people who viewed many of the same pages as this visitor", "Read by people who read the same pages as you", func(s *Set, c *Candidate) bool {
		return len(s.taste) > 1 && positive(colTaste)(s, c)
	}},
	SameTraits:  {"people of the same segment, or with similar registrations, viewed it", "Popular with people like you", positive(colPeers)},
	SameCluster: {"people who move through the site as this visitor does view it more than others do", "Popular with visitors like you", positive(colCluster)},
	OwnHabit:    {"this visitor has viewed it before, and may go back", "You have been here before", positive(colStepsAgo)},
	Linked:      {"this page links to it", "Mentioned on this page", positive(colLink)},
	SimilarText: {"its text is like what this visitor is reading", "Similar to what you are reading", func(s *Set, c *Candidate) bool {
		const leastCosine = 0.05 // on a small site every page is among the neighbours
		return s.columns[colText][c.slot] >= leastCosine*textScale
	}},
	Nearby: {"it is in the same part of the site", "From the same part of the site", func(s *Set, c *Candidate) bool {
		return s.Counts.page(c.Page).Location.from(&s.Counts.page(s.current).Location).sameSection
	}},
	Trending: {"it has had a large share of the views lately", "Popular now", func(s *Set, c *Candidate) bool {
		counts := s.Counts.page(c.Page)
		return counts.Decayed.after(s.Counts.Recent.Total - counts.Last)[1] > 2 && site.Time(s.Counts.seconds()-counts.LastAt)*site.Second < site.Hour
	}},
	Popular: {"it is one of the site's most viewed pages", "Popular on this site", func(s *Set, c *Candidate) bool {
		const leastViews = 5 // on a new site every page is among the leaders
		return s.Counts.page(c.Page).Votes >= leastViews && positive(colPopular)(s, c)
	}},
}

func positive(columns ...column) func(*Set, *Candidate) bool {
	return func(s *Set, c *Candidate) bool {
		for _, column := range columns {
			if s.columns[column][c.slot] > 0 {
				return true
			}
		}
		return false
	}
}

// ForVisitor says why a candidate is suggested, by the reason that does most for
// its estimate of being viewed soon. It is coarser than ranking by Without, and costs little.
func (s *Set) ForVisitor(candidate int) string {
	c := &s.Candidates[candidate]
	var parts [ReasonCount]float32
	for _, f := range blended {
		parts[f.reason] += f.soon * s.columns[f.share][c.slot]
	}
	// Moves are a part of what is viewed with a page, and say it more exactly.
	if s.columns[colNext][c.slot] > s.columns[colAfter][c.slot]/2 {
		parts[Follows] += parts[ViewedWith]
	}
	best, most := "More from this site", float32(0)
	for reason := NoReason + 1; reason < ReasonCount; reason++ {
		if parts[reason] > most && reasons[reason].holds(s, c) {
			best, most = reasons[reason].visitor, parts[reason]
		}
	}
	return best
}

// ForOwner puts one reason for a candidate into words.
func (s *Set) ForOwner(candidate int, reason Reason) string {
	// A share of a handful of moves would claim too much.
	if there, anywhere := s.moves(s.Candidates[candidate].slot), s.support.departures; reason == Follows && anywhere >= 20 && there >= anywhere/100 {
		return fmt.Sprintf("%.0f%% of the clicks from this page go there", 100*there/anywhere)
	}
	return reasons[reason].owner
}

// Without writes a described candidate's inputs as they would be if a reason spoke no
// more for it than for the average one. It returns by how much the logarithms of
// its two estimates would fall, and false if the reason does not hold.
func (s *Set) Without(candidate int, reason Reason, out []float32) (next, soon float32, ok bool) {
	c := &s.Candidates[candidate]
	if !reasons[reason].holds(s, c) {
		return 0, 0, false
	}
	copy(out, s.Inputs[candidate*InputWidth:])
	for j, f := range ofCandidate {
		if f.reason != reason {
			continue
		}
		var sum float32
		for other := 1; other < s.Core; other++ {
			sum += s.Inputs[other*InputWidth+j]
		}
		out[j] = min(out[j], sum/float32(s.Core))
		share := s.columns[f.share][c.slot]
		next, soon = next+share*f.next/s.nextSum, soon+share*f.soon/s.soonSum
	}
	fall := func(whole, part float32) float32 { return -float32(math.Log(float64(max(1-part/whole, 0.05)))) }
	return fall(c.Next, next), fall(c.Soon, soon), true
}
