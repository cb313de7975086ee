package signals

import "example.com/usher/internal/site"

// A tally is the evidence that was gathered for one page. Most of it is shares:
// each source spreads at most 1 over the pages, and less where it has seen little.
type tally [tallyWidth]float32

const (
	// From the rows.
	tNext     = iota // moves from the current page
	tLater           // views soon after it
	tEarlier         // views shortly before it
	tPrevNext        // moves from the page before
	tPrevLater
	tTrailLater // as tLater, for all the latest pages of the trail
	tTrailEarlier
	tAgreement // how many of those pages lead here
	tTwoSteps  // moves from the likeliest next pages
	tSection   // moves from the current page's section
	tOffset    // moves of this length in the order of addresses
	tCluster   // the mixture's own part

	// From the journal.
	tRecentNext // the current page's latest viewers
	tRecentLater
	tMoveNext // those who came the same way
	tMoveLater
	tSimilarNext // those whose trails are like this one
	tSimilarLater
	tSimilarEarlier
	tTrending // the site's latest views
	tPopular

	// From the content.
	tLink
	tLinkPlace // nearness to the top of the page
	tPrevLink
	tTrailLink
	tNeighbour

	// From the person's own trail.
	tOwnNext // their moves from the current page
	tOwnRecent
	tOwnViews
	tOwnRepeats
	tStepsAgo // since their last view of it, from 1; 0 if they have not seen it
	tOwnStarts

	tallyWidth
)

// A pool holds the pages that have any evidence, each in a slot.
type pool struct {
	pages   []site.PageID // by slot; slot 0 takes what is said of NoPage
	tallies []float32     // by slot
	slots   []int32       // by page; 0 for none
}

func (p *pool) reset() {
	for _, page := range p.pages {
		if page >= 0 {
			p.slots[page] = 0
		}
	}
	p.pages, p.tallies = append(p.pages[:0], site.NoPage), extend(p.tallies[:0], tallyWidth)
}

func (p *pool) tally(slot int32) *tally { return (*tally)(p.tallies[int(slot)*tallyWidth:]) }

// find returns a page's slot, or 0.
func (p *pool) find(page site.PageID) int32 {
	if uint(page) < uint(len(p.slots)) {
		return p.slots[page]
	}
	return 0
}

// of returns a page's tally, which is good until another page is admitted.
func (p *pool) of(page site.PageID) *tally {
	slot := p.find(page)
	if slot == 0 {
		slot = p.admit(page)
	}
	return p.tally(slot)
}

func (p *pool) admit(page site.PageID) int32 {
	if page < 0 {
		return 0
	}
	slot := int32(len(p.pages))
	p.slots = extend(p.slots, int(page)+1)
	p.slots[page] = slot
	p.pages = append(p.pages, page)
	p.tallies = append(p.tallies, make([]float32, tallyWidth)...)
	return slot
}

// ifWorth is like of, but does not admit a page for a slight share. What is said of it then goes to slot 0.
func (p *pool) ifWorth(page site.PageID, share float32) *tally {
	const slight = 0.004
	slot := p.find(page)
	if slot == 0 && share > slight {
		slot = p.admit(page)
	}
	return p.tally(slot)
}
