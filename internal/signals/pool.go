package signals

import "example.com/usher/internal/site"

// The tallies are the evidence that is gathered for each page. Most are shares:
// a source spreads about 1 over the pages, and less where it has seen little.
const (
	// From the rows.
	tNext     = iota // moves from the current page
	tLater           // first views soon after it
	tEarlier         // views shortly before it
	tPrevNext        // as tNext and tLater, for the page before
	tPrevLater
	tTrailLater // as tLater and tEarlier, for all the recent pages but the current one
	tTrailEarlier
	tAgreement // grows with the number of those pages that are viewed with it
	tTwoSteps  // first views soon after the likeliest next pages
	tSection   // moves from the current page's section
	tOffset    // moves of this length in the order of addresses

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
	tNew // views since the page's first, if that was recent

	// From the content.
	tLink
	tLinkPlace // nearness to the top of the page
	tPrevLink
	tTrailLink
	tNeighbour

	// From the person's own trail.
	tOwnRecent // their views, the latest counting most
	tOwnNext   // their moves from the current page
	tOwnLately // the same, the latest counting most
	tOwnMove   // those after coming the same way
	tOwnNear   // their views around earlier ones of the current page
	tOwnDepth  // how often they go back as far as this

	// The rest are no shares.
	tOwnViews
	tOwnRepeats
	tOwnStarts
	tStepsAgo // since their last view of it, from 1; 0 if they have not seen it
	tCluster  // how much likelier the person's clusters make the move, less 1
	tKinship  // what it says of someone else that they viewed it too

	tallyCount
	shareCount = tOwnViews
)

// A slot is a page's place in a pool.
type slot uint16

const (
	// poolSize is no power of 2, so that a slot's tallies do not compete for one line of cache.
	poolSize = 3088
	// dump is the slot of pages that have none. It takes what is said of them, and is never read.
	dump slot = 0
	// blank is the slot of pages that are rated with no evidence. It is never written.
	blank slot = poolSize - 1
)

// A pool holds the pages that have any evidence.
type pool struct {
	pages   []site.PageID // by slot
	slots   []slot        // by page
	tallies *[tallyCount][poolSize]float32
}

// reset empties the pool, and readies it for the pages below a number.
func (p *pool) reset(pages int) {
	if p.tallies == nil {
		p.tallies, p.pages = new([tallyCount][poolSize]float32), []site.PageID{dump: site.NoPage}
	}
	for _, page := range p.pages[1:] {
		p.slots[page] = dump
	}
	for t := range p.tallies {
		clear(p.tallies[t][:len(p.pages)])
	}
	p.pages, p.slots = p.pages[:1], extend(p.slots, pages)
}

func (p *pool) find(page site.PageID) slot {
	if uint(page) < uint(len(p.slots)) {
		return p.slots[page]
	}
	return dump
}

// of returns any page's slot, admitting it if there is room.
func (p *pool) of(page site.PageID) slot {
	if at := p.find(page); at != dump {
		return at
	}
	return p.admit(page)
}

// slight is a share too small to admit a page for.
const slight = 0.005

// add adds a share to a tally of a page that the counts know.
func (p *pool) add(t int, page site.PageID, share float32) {
	at := p.slots[page]
	if share > slight && at == dump {
		at = p.admit(page)
	}
	p.tallies[t][at] += share
}

func (p *pool) admit(page site.PageID) slot {
	at := slot(len(p.pages))
	if page < 0 || at == blank {
		return dump
	}
	p.place(page, at)
	p.pages = append(p.pages, page)
	return at
}

func (p *pool) place(page site.PageID, at slot) {
	if int(page) >= len(p.slots) {
		p.slots = extend(p.slots, int(page)+1)
	}
	p.slots[page] = at
}

// tally returns one of a page's tallies.
func (p *pool) tally(t int, page site.PageID) float32 {
	if at := p.find(page); at != dump {
		return p.tallies[t][at]
	}
	return 0
}
