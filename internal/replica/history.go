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
	historyBytes  = 400
	viewBytes     = 40
	feedbackBytes = 48
	actionBytes   = 32
	visitorBytes  = 150
)

// A history is one person's latest views and feedback, in order of time.
type history struct {
	views          []engine.View     // only appended to, or replaced: readers keep the slice
	feedback       []engine.Feedback // likewise
	actions, shown []engine.Action   // likewise
	upTo           site.Position
	linked         bool            // a visitor who is a known user has no history of their own
	links          site.Links      // that credit visitors' views to this user
	visitors       map[string]bool // that have named this user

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
	switch {
	case e.Type == site.Impression && e.Variant != "": // a campaign's cap holds on a device after a sign-out too
		h.shown = h.addAction(h.shown, e, string(e.Variant))
	case h.linked:
	case e.Type == site.Query || e.Type == site.Goal:
		h.actions = h.addAction(h.actions, e, e.Name)
	case e.Type == site.View:
		if e.Name != "" {
			h.actions = h.addAction(h.actions, e, e.Name)
		}
		h.added += viewBytes + len(e.Page) + len(e.Referrer)
		h.views = insert(h.views, engine.View{Time: e.Time, Page: e.Page, Referrer: e.Referrer}, func(v engine.View) site.Time { return v.Time })
	case e.Type.IsFeedback():
		h.added += feedbackBytes + len(e.Page)
		h.feedback = insert(h.feedback, engine.Feedback{Page: e.Page, Interaction: e.Interaction(site.NoPage)}, func(f engine.Feedback) site.Time { return f.Time })
	}
}

func (h *history) addAction(list []engine.Action, e *site.Event, name string) []engine.Action {
	h.added += actionBytes + len(name)
	return insert(list, engine.Action{Time: e.Time, Type: e.Type, Name: name}, func(a engine.Action) site.Time { return a.Time })
}

// insert keeps a list in order of time, and never changes what a reader may hold.
func insert[T any](list []T, entry T, timeOf func(T) site.Time) []T {
	list = latest(list)
	if len(list) == 0 || timeOf(list[len(list)-1]) <= timeOf(entry) {
		return append(list, entry)
	}
	at := sort.Search(len(list), func(i int) bool { return timeOf(list[i]) > timeOf(entry) })
	return slices.Concat(list[:at], []T{entry}, list[at:])
}

func latest[T any](list []T) []T { return list[max(0, len(list)-site.MaxTrailSteps):] }

func (h *history) profile() engine.Profile {
	return engine.Profile{Views: latest(h.views), Feedback: latest(h.feedback), Actions: latest(h.actions), Shown: latest(h.shown)}
}

func (h *history) weigh() uint32 {
	h.weight, h.added = historyBytes+viewBytes*cap(h.views)+visitorBytes*len(h.visitors), 0
	for _, view := range h.views {
		h.weight += len(view.Page) + len(view.Referrer)
	}
	h.weight += feedbackBytes * cap(h.feedback)
	for _, f := range h.feedback {
		h.weight += len(f.Page)
	}
	for _, list := range [][]engine.Action{h.actions, h.shown} {
		h.weight += actionBytes * cap(list)
		for _, action := range list {
			h.weight += len(action.Name)
		}
	}
	return uint32(h.weight)
}

func (h *history) outgrewWeight() bool { return h.added > h.weight/4 }
