package features

import (
	"fmt"
	"math"
	"slices"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

// The table's rows, by what they describe.
var (
	ofCandidate = slices.DeleteFunc(slices.Clone(table), func(f feature) bool { return f.query != nil })
	ofQuery     = slices.DeleteFunc(slices.Clone(table), func(f feature) bool { return f.query == nil })
)

// InputWidth is the number of a candidate's inputs: its features, any padding, and a last one that marks the first candidate.
var InputWidth = vec.Padded(len(ofCandidate) + 1)

// Layout names the features in their order, so that a ranker is never given other ones than it learned from.
func Layout() (names []string) {
	for _, f := range table {
		names = append(names, fmt.Sprint(f.name, f.next, f.soon))
	}
	for _, f := range basketTable {
		names = append(names, fmt.Sprint(f.name, f.blend))
	}
	return names
}

// description is what several features need, worked out once.
type description struct {
	here       *pageCounts
	herePage   *catalogue.Page
	norms      norms
	pageWeight float32

	subjects           []subject
	seen               []int // indexes of subjects
	compared           []site.PageID
	byPage, byInterest []float32
}

// A subject is a candidate while it is being described.
type subject struct {
	Candidate
	counts             *pageCounts
	page               *catalogue.Page
	decayed            decayed
	relation           relation // to the current page
	byPage, byInterest float32
	ago                int // steps since the person's last view of it
}

// Describe extends Inputs to the candidates that it lacks, and returns the new part. The first call writes Context.
func (s *Set) Describe() []float32 {
	first := len(s.Inputs) / InputWidth
	s.Inputs = site.Pad(s.Inputs, len(s.Candidates)*InputWidth)
	if first == 0 {
		s.here, s.herePage, s.norms, s.Context = s.Counts.page(s.current), s.Catalogue.Page(s.current), s.Counts.norms(), s.Context[:0]
		for i := range ofQuery {
			s.Context = append(s.Context, ofQuery[i].query(s))
		}
		s.Inputs[InputWidth-1] = 4
	}
	s.prepare(s.Candidates[max(first, 1):])
	inputs, width := s.Inputs[max(first, 1)*InputWidth:], InputWidth
	for j := range ofCandidate {
		switch f := &ofCandidate[j]; {
		case f.candidate != nil:
			for i := range s.subjects {
				inputs[i*width+j] = f.candidate(s, &s.subjects[i])
			}
		case f.seen != nil:
			for _, i := range s.seen {
				inputs[i*width+j] = f.seen(s, &s.subjects[i])
			}
		default:
			shares := &s.columns[f.share]
			for i := range s.subjects {
				inputs[i*width+j] = lgShare(shares[s.subjects[i].slot])
			}
		}
	}
	return s.Inputs[first*InputWidth:]
}

func (s *Set) prepare(candidates []Candidate) {
	s.compared, s.seen = s.compared[:0], s.seen[:0]
	for _, c := range candidates {
		s.compared = append(s.compared, c.Page)
	}
	n := len(candidates)
	s.byPage, s.byInterest, s.subjects = site.Pad(s.byPage[:0], n), site.Pad(s.byInterest[:0], n), slices.Grow(s.subjects[:0], n)[:n]
	s.pageWeight = s.Texts.Compare(s.Trail, s.Interests, s.compared, s.byPage, s.byInterest)
	for i, c := range candidates {
		counts, to := s.Counts.page(c.Page), &s.subjects[i]
		to.Candidate, to.counts, to.page, to.byPage, to.byInterest = c, counts, s.Catalogue.Page(c.Page), s.byPage[i], s.byInterest[i]
		to.decayed, to.relation = counts.Decayed.after(s.Counts.Recent.Total-counts.Last), counts.Location.from(&s.here.Location)
		if c.Seen {
			to.ago, s.seen = int(s.columns[colStepsAgo][c.slot])-1, append(s.seen, i)
		}
	}
}

// norms are what a page's counts are measured against.
type norms struct {
	decayed          decayed // factors
	continues, backs float32
}

func (c *Counts) norms() norms {
	return norms{
		decayed{500 / decayedTotal(c.Recent.Total, momentLife), 1000 / decayedTotal(c.Recent.Total, shortLife), 2000 / decayedTotal(c.Recent.Total, mediumLife), 4000 / decayedTotal(c.Recent.Total, longLife)},
		c.siteContinues(), float32(c.Backs+1) / float32(c.Onward+5),
	}
}

// step counts back from the trail's end.
func (s *Set) step(ago int) *site.Step { return &s.Trail[len(s.Trail)-1-ago] }

func (s *Set) lastMove() relation {
	return s.here.Location.from(&s.Counts.page(s.step(1).Page).Location)
}

func ifMoved(value func(*Set) float32) func(*Set) float32 {
	return func(s *Set) float32 {
		if len(s.Trail) < 2 {
			return 0
		}
		return value(s)
	}
}

// overRecent averages a value over the person's latest pages.
func overRecent(value func(*Set, site.PageID) float32) func(*Set) float32 {
	return func(s *Set) (sum float32) {
		for _, recent := range s.recent {
			sum += value(s, recent.Page)
		}
		return sum / float32(max(len(s.recent), 1))
	}
}

func (c *subject) ifViewed(value float32) float32 { return flag(c.counts.Views > 0) * value }

func (c *subject) rate(part uint32, usual float32) float32 { return rate(part, c.counts.Views, usual) }

// rate is a part of a whole, shrunk toward what is usual.
func rate(part, whole uint32, usual float32) float32 {
	return (float32(part) + 4*usual) / (float32(whole) + 4)
}

// lgAge goes by the views that the site has had since a page's first, up to where a page is no longer new.
func (c *Counts) lgAge(page *pageCounts) float32 {
	return lg(float32(min(c.Recent.Total-page.First, 4*mediumLife)) / 8)
}

func (c *Counts) lgSince(second uint32) float32 {
	return lgTime(site.Time(c.seconds()-second) * site.Second)
}

// lg is close to the base 2 logarithm of 1+x: a float's bits rise with its logarithm.
func lg(x float32) float32 {
	return float32(int32(math.Float32bits(1+x))-127<<23) / (1 << 23)
}

// lgShare spreads out the shares above a thousandth.
func lgShare(share float32) float32 { return lg(1000 * share) }

// lgTime takes a span, of which more than a year is like a year.
func lgTime(span site.Time) float32 {
	return lg(float32(min(max(span, 0), 365*site.Day))*(1.0/5000)) * 0.75
}

func flag(is bool) float32 {
	if is {
		return 1
	}
	return 0
}
