// Package features holds a site's live counts, and draws from them the pages
// that may come next and the evidence for each. Training and serving feed
// events to the same code, and nothing else changes the counts.
package features

import "example.com/usher/internal/site"

// Content is what the pages themselves say. Any page may be asked about, even
// NoPage; one that was not imported has no links, no neighbours and no date.
// It is safe for concurrent use, and callers must not change what it returns.
type Content interface {
	// Links lists the pages that a page links to: those in its text first, in order.
	Links(page site.PageID) []site.PageID
	// Neighbours lists the few dozen pages whose text is most like a page's, best first.
	Neighbours(page site.PageID) []site.ScoredPage
	// Similarities sets out[i] to the cosine between to[i] and the weighted sum of from.
	Similarities(from []site.ScoredPage, to []site.PageID, out []float32)
	// Published is a page's date, or 0.
	Published(page site.PageID) site.Time
}
