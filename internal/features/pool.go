package features

import "example.com/usher/internal/site"

// A column holds one kind of evidence for each pooled page. Most are shares: a
// source spreads about 1 over the pages, and less where it has seen little.
type column int

const (
	// From the rows.
	colNext     column = iota // moves from the current page
	colAfter                  // first views soon after it
	colBefore                 // views shortly before it
	colPrevNext               // as colNext and colAfter, for the page before
	colPrevAfter
	colTrailAfter // as colAfter and colBefore, for all the recent pages but the current one
	colTrailBefore
	colAgreement // grows with the number of those pages that are viewed with it
	colTwoSteps  // first views soon after the likeliest next pages
	colSection   // moves from the current page's section
	colOffset    // moves of this length in the order of addresses

	// From the latest sessions.
	colRecentNext // the current page's latest viewers
	colRecentAfter
	colPathNext // those who came the same way
	colPathAfter
	colKNNNext // those whose trails are like this one
	colKNNAfter
	colKNNBefore
	colTrending // the site's latest views
	colPopular
	colNew // views since the page's first, if that was recent

	// From whole histories, and from registrations.
	colTaste
	colTasteCosine
	colVectorShort
	colVectorLong
	colPeers
	colPeersMost

	// From the content.
	colLink
	colLinkRank // nearness to the top of the page
	colPrevLink
	colTrailLink
	colText

	// From the person's own trail.
	colOwnRecent // their views, the latest counting most
	colOwnNext   // their moves from the current page
	colOwnLately // the same, the latest counting most
	colOwnPath   // those after coming the same way
	colOwnNear   // their views around earlier ones of the current page
	colOwnDepth  // how often they go back as far as this

	// The rest are no shares.
	colOwnViews
	colOwnRepeats
	colOwnStarts
	colStepsAgo // since their last view of it, from 1; 0 if they have not seen it
	colCluster  // how much likelier the person's clusters make the move, less 1
	colRarity   // what it says of someone else that they viewed it too

	colOwnTaste // the weight that it has in their taste

	columnCount
)

// A slot is a page's place in a pool.
type slot uint16

const (
	// poolSize is no power of 2, so that a slot's columns do not compete for one line of cache.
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
	columns *[columnCount][poolSize]float32
}

// reset empties the pool, and readies it for the pages below a number. It is always used with as many columns.
func (p *pool) reset(pages int, columns column) {
	if p.columns == nil {
		p.columns, p.pages = new([columnCount][poolSize]float32), []site.PageID{dump: site.NoPage}
	}
	for _, page := range p.pages[1:] {
		p.slots[page] = dump
	}
	for t := range columns {
		clear(p.columns[t][:len(p.pages)])
	}
	p.pages, p.slots = p.pages[:1], site.Pad(p.slots, pages)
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

// add adds a share to a column of a page that the counts know.
func (p *pool) add(t column, page site.PageID, share float32) {
	at := p.slots[page]
	if share > slight && at == dump {
		at = p.admit(page)
	}
	p.columns[t][at] += share
}

func (p *pool) admit(page site.PageID) slot {
	at := slot(len(p.pages))
	if page < 0 || at == blank {
		return dump
	}
	p.slots = site.Pad(p.slots, int(page)+1)
	p.slots[page], p.pages = at, append(p.pages, page)
	return at
}

// value returns one of a page's columns.
func (p *pool) value(t column, page site.PageID) float32 {
	if at := p.find(page); at != dump {
		return p.columns[t][at]
	}
	return 0
}
