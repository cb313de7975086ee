package features

import (
	"math"

	"example.com/usher/internal/site"
)

// The inputs of a row begin with the logarithms of its columns, up to colCluster.
// These follow. All lie between 0 and 19, or not far beyond.
const (
	iClusterFall = colCluster + 1 + iota
	iElsewhere   // marks row 0
	iNextEstimate
	iSoonEstimate
	iNextCount

	iSeen
	iInSession
	iPrevious
	iParent
	iTimeAgo
	iDwell

	iViews
	iHeat // one for each half-life
	_
	_
	_
	iIdle
	iAge
	iAgeInViews
	iPublished
	iStartRate
	iReturnRate
	iOnwardRate

	iLinked
	iInLinks
	iOutLinks
	iLikeCurrent
	iLikeTrail
	iSameSection
	iFoldersUp
	iFoldersDown
	iOrderNear
	iOrderAhead

	// InputWidth is the number of inputs of a row.
	InputWidth
)

// lg is close to the base 2 logarithm of 1+x: a float's bits rise with its logarithm.
func lg(x float32) float32 {
	return float32(int32(math.Float32bits(1+x))-127<<23) / (1 << 23)
}

// lgShare spreads out the shares above a thousandth.
func lgShare(share float32) float32 { return lg(1000 * share) }

// lgTime takes a span, of which more than a year is like a year.
func lgTime(span site.Time) float32 { return lg(float32(min(max(span, 0), 365*site.Day))/5000) * 0.75 }

func flag(is bool) float32 {
	if is {
		return 1
	}
	return 0
}

// rate is a part of a whole, shrunk toward what is usual.
func rate(part, whole uint32, usual float32) float32 {
	return (float32(part) + 4*usual) / (float32(whole) + 4)
}

// Describe writes Inputs and Context for the rows.
func (s *Set) Describe() {
	s.describeContext()
	s.compareTexts()
	s.Inputs = extend(s.Inputs[:0], len(s.Rows)*InputWidth)
	s.Inputs[iElsewhere], s.Inputs[iNextEstimate] = 4, lgShare(s.Rows[0].Next)
	norms, here := s.counts.norms(), &s.counts.page(s.current).Location
	for i, row := range s.Rows[1:] {
		in, page := s.inputs(i+1), s.counts.page(row.Page)
		s.describeTallies(row, in)
		if row.Seen {
			s.describeSeen(row, in)
		}
		s.counts.describePage(page, &norms, in)
		describePlace(&page.Location, here, in)

		if published := s.content.Published(row.Page); published != 0 {
			in[iPublished] = 18 - lgTime(s.counts.Latest-published)
		}
		in[iOutLinks] = lg(float32(len(s.content.Links(row.Page))))
		in[iLikeCurrent], in[iLikeTrail] = lg(50*max(s.likeness[0][i], 0)), lg(50*max(s.likeness[1][i], 0))
	}
}

type inputs = [InputWidth]float32

func (s *Set) inputs(row int) *inputs { return (*inputs)(s.Inputs[row*InputWidth:]) }

func (s *Set) describeTallies(row Row, in *inputs) {
	for t := range shareCount {
		in[t] = lgShare(s.columns[t][row.slot])
	}
	lift := s.columns[colCluster][row.slot]
	in[colCluster], in[iClusterFall] = lg(4*max(lift, 0)), lg(4*max(1/(1.01+lift)-1, 0))
	in[iNextEstimate], in[iSoonEstimate] = lgShare(row.Next), lgShare(row.Soon)
	in[iNextCount], in[iLinked] = lg(s.moves(row.slot)), flag(in[colLink] > 0)
}

func (s *Set) describeSeen(row Row, in *inputs) {
	for t := colOwnViews; t <= colStepsAgo; t++ {
		in[t] = lg(s.columns[t][row.slot])
	}
	ago, last := int(s.columns[colStepsAgo][row.slot])-1, len(s.trail)-1
	in[iSeen], in[iInSession], in[iPrevious], in[iParent] = 2, 2*flag(ago < s.session), 2*flag(ago == 1), 2*flag(row.Page == s.parent)
	in[iTimeAgo] = lgTime(s.trail[last].Time - s.trail[last-ago].Time)
	in[iDwell] = lgTime(min(s.trail[last-ago+1].Time-s.trail[last-ago].Time, site.SessionGap))
}

// norms are what a page's counts are measured against.
type norms struct {
	decayed          decayed // factors
	continues, backs float32
}

func (c *Counts) norms() norms {
	return norms{
		decayed{500 / c.decayedTotal(momentLife), 1000 / c.decayedTotal(shortLife), 2000 / c.decayedTotal(mediumLife), 4000 / c.decayedTotal(longLife)},
		c.siteContinues(), float32(c.Backs+1) / float32(c.Onward+5),
	}
}

func (c *Counts) describePage(page *pageCounts, n *norms, in *inputs) {
	if page.Views > 0 {
		in[iViews] = lg(float32(page.Votes))
		for j, h := range page.Decayed.after(c.Recent.Total - page.Last) {
			in[iHeat+j] = lg(h * n.decayed[j])
		}
		in[iIdle] = lgTime(site.Time(c.seconds()-page.LastAt) * site.Second)
		in[iAge], in[iAgeInViews] = lgTime(site.Time(c.seconds()-page.FirstAt)*site.Second), c.lgAge(page)
	}
	in[iStartRate] = lg(30 * rate(page.Starts, page.Views, 1-n.continues))
	in[iReturnRate] = lg(30 * rate(page.Returns, page.Views, n.backs*n.continues))
	in[iOnwardRate] = 4 * min(rate(page.Onward, page.Views, n.continues), 1)
}

// lgAge goes by the views that the site has had since a page's first, up to where a page is no longer new.
func (c *Counts) lgAge(page *pageCounts) float32 {
	return lg(float32(min(c.Recent.Total-page.First, 4*mediumLife)) / 8)
}

func describePlace(there, here *location, in *inputs) {
	in[iInLinks] = lg(float32(there.InLinks))
	if there.Section == 0 || here.Section == 0 {
		return
	}
	shared := there.shared(here)
	in[iSameSection], in[iFoldersUp], in[iFoldersDown] = flag(there.Section == here.Section), float32(here.Depth-shared), float32(there.Depth-shared)
	in[iOrderNear], in[iOrderAhead] = there.near(here), flag(here.Order > 0 && there.Order > here.Order)
}

func (s *Set) compareTexts() {
	const earlierPages = 3
	s.compared = s.compared[:0]
	for _, row := range s.Rows[1:] {
		s.compared = append(s.compared, row.Page)
	}
	current := min(1, len(s.recent))
	for i, from := range [][]site.ScoredPage{s.recent[:current], s.recent[current:min(len(s.recent), 1+earlierPages)]} {
		s.likeness[i] = extend(s.likeness[i][:0], len(s.compared))
		if len(from) > 0 && len(s.compared) > 0 {
			s.content.Similarities(from, s.compared, s.likeness[i])
		}
	}
}
