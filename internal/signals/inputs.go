package signals

import (
	"math"

	"example.com/usher/internal/site"
)

// The inputs of a row begin with its tally, in logarithms. These follow.
const (
	iElsewhere = tallyWidth + iota // marks row 0
	iNextEstimate
	iSoonEstimate
	iNextCount
	iLaterCount
	iClusterLift

	iSeen
	iInSession
	iPrevious
	iParent
	iTimeAgo
	iDwell

	iViews
	iHeat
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
	iOrderGap
	iOrderAhead

	// InputWidth is the number of inputs of a row.
	InputWidth
)

// ContextWidth is the number of inputs that all rows share.
const ContextWidth = 32

// lg is close to the base 2 logarithm of 1+x: a float's bits rise with its logarithm.
func lg(x float32) float32 {
	return float32(int32(math.Float32bits(1+x))-127<<23) / (1 << 23)
}

// lgShare spreads out the shares above a thousandth.
func lgShare(share float32) float32 { return lg(1000 * share) }

// lgTime takes a span, of which more than a year is like a year.
func lgTime(span site.Time) float32 { return lg(float32(min(max(span, 0), 365*site.Day)) / 5000) }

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
func (s *Sheet) Describe() {
	s.describeContext()
	s.compareTexts()
	s.Inputs = extend(s.Inputs[:0], len(s.Rows)*InputWidth)
	s.Inputs[iElsewhere], s.Inputs[iNextEstimate] = 4, lgShare(s.Rows[0].Next)

	c := s.counts
	here := c.page(s.current)
	scale, backRate, startRate := here.Row.scale(), c.siteBacks(), 1-c.siteContinues()
	full := heat{c.fullHeat(momentLife), c.fullHeat(shortLife), c.fullHeat(mediumLife), c.fullHeat(longLife)}
	for i, row := range s.Rows[1:] {
		in, t, page := s.inputs(i+1), s.tally(row.slot), c.page(row.Page)
		for j, share := range t[:tOwnViews] {
			in[j] = lgShare(share)
		}
		in[iNextEstimate], in[iSoonEstimate] = lgShare(row.Next), lgShare(row.Soon)
		in[iNextCount], in[iLaterCount] = lg(t[tNext]/scale.Next), lg(t[tLater]/scale.Later)
		in[iClusterLift] = lgShare(t[tCluster]+s.support.clusterRest*t[tNext]) - in[tNext]
		if row.Seen {
			s.describeSeen(row.Page, t, in)
		}

		if page.Views > 0 {
			in[iViews] = lg(float32(page.Views))
			for j, h := range page.Heat.after(c.Journal.Total - page.Last) {
				in[iHeat+j] = lg(h / full[j] * float32(int(500)<<j))
			}
			in[iIdle] = lgTime(site.Time(c.seconds()-page.LastAt) * site.Second)
			in[iAge] = lgTime(site.Time(c.seconds()-page.FirstAt) * site.Second)
			in[iAgeInViews] = lg(float32(min(c.Journal.Total-page.First, 4*mediumLife)) / 8)
		}
		if published := s.content.Published(row.Page); published != 0 {
			in[iPublished] = 24 - lgTime(c.Latest-published)
		}
		in[iStartRate] = lg(30 * rate(page.Starts, page.Views, startRate))
		in[iReturnRate] = lg(30 * rate(page.Returns, page.Views, backRate*(1-startRate)))
		in[iOnwardRate] = 4 * rate(page.Onward, page.Views, 1-startRate)

		in[iLinked] = flag(t[tLink] > 0)
		in[iInLinks], in[iOutLinks] = lg(float32(page.Place.InLinks)), lg(float32(len(s.content.Links(row.Page))))
		in[iLikeCurrent], in[iLikeTrail] = lg(50*max(s.likeness[0][i], 0)), lg(50*max(s.likeness[1][i], 0))
		in[iSameSection] = flag(page.Place.Section == here.Place.Section && here.Place.Section > 0)
		if gap := page.Place.Order - here.Place.Order; page.Place.Order > 0 && here.Place.Order > 0 {
			in[iOrderGap], in[iOrderAhead] = lg(128/float32(max(gap, -gap))), flag(gap > 0)
		}
	}
}

func (s *Sheet) inputs(row int) *[InputWidth]float32 {
	return (*[InputWidth]float32)(s.Inputs[row*InputWidth:])
}

func (c *Counts) siteBacks() float32 { return float32(c.Backs+1) / float32(c.Onward+5) }

func (s *Sheet) describeSeen(page site.PageID, t *tally, in *[InputWidth]float32) {
	for j := tOwnViews; j < tallyWidth; j++ {
		in[j] = lg(t[j])
	}
	ago := int(t[tStepsAgo]) - 1
	last := len(s.trail) - 1
	in[iSeen], in[iInSession], in[iPrevious], in[iParent] = 2, 2*flag(ago < s.session), 2*flag(ago == 1), 2*flag(page == s.parent)
	in[iTimeAgo] = lgTime(s.trail[last].Time - s.trail[last-ago].Time)
	in[iDwell] = lgTime(min(s.trail[last-ago+1].Time-s.trail[last-ago].Time, site.SessionGap))
}

func (s *Sheet) compareTexts() {
	s.pageMemory = s.pageMemory[:0]
	for _, row := range s.Rows[1:] {
		s.pageMemory = append(s.pageMemory, row.Page)
	}
	current := min(1, len(s.recent))
	for i, from := range [][]site.ScoredPage{s.recent[:current], s.recent[current:min(len(s.recent), 4)]} {
		s.likeness[i] = extend(s.likeness[i][:0], len(s.pageMemory))
		if len(from) > 0 && len(s.pageMemory) > 0 {
			s.content.Similarities(from, s.pageMemory, s.likeness[i])
		}
	}
}

func (s *Sheet) describeContext() {
	c := s.counts
	here, own := c.page(s.current), s.tally(s.find(s.current))
	var gap, pace, repeats, sessions, likePrevious, followed float32
	last := len(s.trail) - 1
	if last > 0 {
		gap = lgTime(s.trail[last].Time - s.trail[last-1].End())
		repeats = lg(float32(s.trail[last-1].Repeats))
		pace = lgTime((s.trail[last].Time - s.trail[len(s.trail)-s.session].Time) / site.Time(max(1, s.session-1)))
		previous := c.page(s.trail[last-1].Page)
		likePrevious = flag(previous.Place.Section == here.Place.Section)
		if gap := here.Place.Order - previous.Place.Order; gap != 0 {
			followed = lg(128/float32(max(gap, -gap))) * (2*flag(gap > 0) - 1)
		}
	}
	for _, step := range s.trail {
		sessions += flag(step.From == site.NoPage)
	}
	steps := float32(len(s.trail))
	s.Context = [ContextWidth]float32{
		flag(s.session <= 1), lg(float32(s.session)), lg(steps), lg(sessions), lg((steps - float32(s.session) + 2) / (sessions + 1)),
		gap, pace, repeats, likePrevious, followed,
		lg(own[tOwnViews]), lg(s.support.ownMoves), lg(s.support.returns), 4 * s.support.returns / (min(steps, 20) + 1),
		lgShare(own[tPrevNext]), lgShare(own[tTrailLater]), flag(own[tPrevLink] > 0),
		lg(float32(here.Views)), lg(here.Row.Sum.Next), 4 * (s.support.singles + 1) / (here.Row.Sum.Next + 1),
		4 * c.Continues(s.current), 4 * rate(here.Backs, here.Onward, c.siteBacks()), 4 * rate(here.Starts, here.Views, 1-c.siteContinues()),
		lgShare(c.popularity(s.current)), lg(float32(min(c.Journal.Total-here.First, 4*mediumLife)) / 8),
		lg(s.support.links), lg(s.support.moves), lg(s.support.similar), lg(s.support.closest),
		2 * s.nextSum, 2 * s.soonSum, lgShare(s.Rows[0].Next),
	}
}
