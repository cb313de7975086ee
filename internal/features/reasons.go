package features

import "math"

// A Signal is one kind of evidence for a page.
type Signal int

const (
	Follows      Signal = iota // people go there from the current page
	SamePath                   // people who came the same way go there
	ViewedWith                 // it is viewed in the same sessions as the current page
	FitsTrail                  // it is viewed with the person's earlier pages
	SimilarTrail               // people with similar trails went there
	SameCluster                // the person's kind of visitor goes there
	OwnHabit                   // the person has been there
	Linked                     // the current page links to it
	SimilarText                // its text is like what the person is reading
	Nearby                     // its address is near the current page's
	Trending                   // it has many of the latest views
	Popular                    // it has many views

	// SignalCount is the number of signals.
	SignalCount
)

// inputs lists the inputs that carry the signal. The first is 0 where it is absent.
func (g Signal) inputs() []int {
	return [SignalCount][]int{
		Follows:      {colNext, iNextCount, colRecentNext},
		SamePath:     {colPathAfter, colPathNext},
		ViewedWith:   {colAfter, colBefore, colRecentAfter, colTwoSteps},
		FitsTrail:    {colAgreement, colTrailAfter, colTrailBefore, colPrevNext, colPrevAfter},
		SimilarTrail: {colKNNAfter, colKNNNext, colKNNBefore},
		SameCluster:  {colCluster},
		OwnHabit:     {iSeen, colOwnNext, colOwnRecent, colOwnLately, colOwnPath, colOwnNear, colOwnDepth, colOwnViews, colOwnRepeats, colStepsAgo, colOwnStarts, iInSession, iPrevious, iParent, iTimeAgo, iDwell},
		Linked:       {iLinked, colLink, colLinkRank},
		SimilarText:  {iLikeCurrent, iLikeTrail, colText},
		Nearby:       {iSameSection, colSection, colOffset, iOrderNear},
		Trending:     {colTrending, colNew, iHeat, iHeat + 1},
		Popular:      {iViews, colPopular, iHeat + 2, iHeat + 3},
	}[g]
}

// Without writes a described row's inputs as they would be if the signal spoke no
// more for it than for the average row. It returns by how much the logarithms
// of the row's two estimates would fall, and false if the signal does not speak for it.
func (s *Set) Without(row int, g Signal, out *[InputWidth]float32) (next, soon float32, ok bool) {
	*out = *s.inputs(row)
	r, inputs := s.Rows[row], g.inputs()
	if out[inputs[0]] <= 0 {
		return 0, 0, false
	}
	nextParts, soonParts := blends()
	for _, j := range inputs {
		var sum float32
		for other := 1; other < s.Core; other++ {
			sum += s.inputs(other)[j]
		}
		out[j] = min(out[j], sum/float32(s.Core))
		if j < shareCount {
			share := s.columns[j][r.slot]
			next += share * nextParts[j] / s.nextSum
			soon += share * soonParts[j] / s.soonSum
		}
	}
	fall := func(whole, part float32) float32 { return -float32(math.Log(float64(max(1-part/whole, 0.05)))) }
	return fall(r.Next, next), fall(r.Soon, soon), true
}

// Moves is how many moves led from the current page to a described row's, and how many led anywhere.
func (s *Set) Moves(row int) (there, anywhere float32) {
	return s.moves(s.Rows[row].slot), s.support.departures
}

// Cause names what does most for a row's estimate of being viewed soon:
// Follows, FitsTrail, Linked, SimilarText or Popular.
func (s *Set) Cause(row int) Signal {
	t := func(tally int) float32 { return s.columns[tally][s.Rows[row].slot] }
	cause, most := Popular, (t(colTrending)+t(colPopular))/4
	weigh := func(signal Signal, evidence float32) {
		if evidence > most {
			cause, most = signal, evidence
		}
	}
	weigh(Follows, t(colAfter))
	weigh(FitsTrail, (t(colTrailAfter)+t(colTrailBefore)+t(colKNNAfter))/2)
	weigh(Linked, t(colLink)/2)
	weigh(SimilarText, t(colText)/4)
	return cause
}
