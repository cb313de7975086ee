package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// A renumbering maps the census's page numbers, which depend on the order of
// its input, to the history's, which do not.
type renumbering struct {
	Numbers  []site.PageID
	Shared   map[site.PageID]site.Time // since when, for pages that only browsers show to be nobody's secret
	Unlisted site.PageID
}

// of pools a shared page's earliest views with the unlisted ones. Otherwise a
// stranger could report a private address often enough to be told what its owner read next.
func (r *renumbering) of(page site.PageID, at site.Time) site.PageID {
	switch {
	case page == site.NoPage:
		return site.NoPage
	case len(r.Shared) > 0 && at < r.Shared[page]:
		return r.Unlisted
	}
	return r.Numbers[page]
}

// numberPages ends the count, adds the pages to the history's index, and gives it their viewers.
func (c *census) numberPages(h *History) *renumbering {
	r := &renumbering{Numbers: slices.Repeat([]site.PageID{site.NoPage}, len(c.Pages)), Shared: c.sharedPages(), Unlisted: site.NoPage}
	c.Reports = slices.DeleteFunc(c.Reports, func(view report) bool { return r.Shared[view.Page] != 0 })

	var known, kept, pooled []*viewedPage
	for i := range c.Pages {
		p := &c.Pages[i]
		if p.Shared = cmp.Or(p.Shared, r.Shared[p.ID]); p.Shared != 0 && p.needsBrowsers() {
			r.Shared[p.ID] = p.Shared
		}
		switch {
		case p.Known:
			known = append(known, p)
		case p.Views == 0:
		case p.Address != "" && (p.Vouched || r.Shared[p.ID] != 0):
			kept = append(kept, p)
		default:
			pooled = append(pooled, p)
		}
	}
	if room := max(0, site.MaxModelPages-len(known)); len(kept) > room {
		slices.SortFunc(kept, func(p, q *viewedPage) int { return cmp.Or(q.Views-p.Views, cmp.Compare(p.Address, q.Address)) })
		kept, pooled = kept[:room], append(pooled, kept[room:]...)
	}
	slices.SortFunc(kept, func(p, q *viewedPage) int {
		return cmp.Or(cmp.Compare(p.First, q.First), cmp.Compare(p.Address, q.Address))
	})

	for _, p := range slices.Concat(known, kept) {
		id := h.Pages.Add(p.Address)
		r.Numbers[p.ID], h.Viewers = id, site.Pad(h.Viewers, h.Pages.Len())
		h.Viewers[id] = p.viewers()
		h.Viewers[id].Shared = r.Shared[p.ID] != 0
	}
	if len(pooled)+len(r.Shared) > 0 {
		r.Unlisted = h.Pages.Add(site.Unlisted)
	}
	for _, p := range pooled {
		r.Numbers[p.ID] = r.Unlisted
	}
	h.Viewers = site.Pad(h.Viewers, h.Pages.Len())
	return r
}
