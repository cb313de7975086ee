package replica

import (
	"slices"
	"sort"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// Roughly what the parts of a history take, beside their text.
const (
	historyBytes = 400
	viewBytes    = 40
	visitorBytes = 150
)

// A history is one person's latest views, in order of time.
type history struct {
	views    []engine.View // only appended to, or replaced: readers keep the slice
	upTo     site.Position
	linked   bool            // a visitor who is a known user has no history of their own
	links    site.Links      // that credit visitors' views to this user
	visitors map[string]bool // that have named this user

	weight, added int // bytes when last weighed, and since
}

func newHistory(stored store.PersonEvents) history {
	h := history{upTo: stored.UpTo, linked: stored.Linked}
	if !h.linked && len(stored.Links) > 0 {
		h.links = stored.Links
	}
	for i := range stored.Events {
		h.add(&stored.Events[i])
	}
	return h
}

func (h *history) add(e *site.Event) {
	if e.Links() && !h.visitors[e.Visitor] {
		if h.visitors == nil {
			h.visitors = map[string]bool{}
		}
		h.visitors[strings.Clone(e.Visitor)] = true // or it would keep all the ids of its block
	}
	if e.Type != site.View || h.linked {
		return
	}
	view := engine.View{Time: e.Time, Page: e.Page, Referrer: e.Referrer}
	h.added += viewBytes + len(view.Page) + len(view.Referrer)
	views := h.latest()
	if len(views) == 0 || views[len(views)-1].Time <= e.Time {
		h.views = append(views, view)
		return
	}
	at := sort.Search(len(views), func(i int) bool { return views[i].Time > e.Time })
	h.views = slices.Concat(views[:at], []engine.View{view}, views[at:])
}

func (h *history) latest() []engine.View { return h.views[max(0, len(h.views)-site.MaxTrailSteps):] }

func (h *history) weigh() uint32 {
	h.weight, h.added = historyBytes+viewBytes*cap(h.views)+visitorBytes*len(h.visitors), 0
	for _, view := range h.views {
		h.weight += len(view.Page) + len(view.Referrer)
	}
	return uint32(h.weight)
}

func (h *history) outgrewWeight() bool { return h.added > h.weight/4 }
