package content

import (
	"path"
	"strings"

	"example.com/usher/internal/site"
)

// A page is a hub when, in at least minHubReturns and hubShare of the sessions
// that go on from it, people come back and go on from it again.
const (
	minHubReturns = 5
	hubShare      = 0.3
	// minChildren is how many pages must lie under an address for it to be their listing.
	minChildren = 2
)

// readAddresses counts each page's views, and guesses which pages are directories.
func (t *trainer) readAddresses() {
	h := t.History
	t.addresses = make([]address, h.Pages.Len())
	type departures struct{ session, inSession, sessions, returns int }
	left := make([]departures, len(t.addresses))
	session := 0
	for _, person := range h.People {
		for _, step := range person.Trail {
			if step.From == site.NoPage {
				session++
				continue
			}
			d := &left[step.From]
			if d.session != session {
				d.session, d.inSession = session, 0
				d.sessions++
			}
			if d.inSession++; d.inSession == 2 {
				d.returns++
			}
		}
	}
	for step := range h.Steps {
		t.addresses[step.Page].Views++
	}

	children := map[string]int{}
	for _, address := range h.Pages.Addresses() {
		children[path.Dir(site.FolderOf(address))]++
	}
	for id, address := range h.Pages.Addresses() {
		isHub := t.sources[site.PageID(id)] == nil && left[id].returns >= minHubReturns && float64(left[id].returns) >= hubShare*float64(left[id].sessions)
		isParent := !strings.Contains(address, "?") && children[site.FolderOf(address)] >= minChildren
		t.addresses[id].Directory = isHub || isParent || site.IsListing(address)
		if t.sources[site.PageID(id)] != nil {
			t.documents[id].Directory = t.KindOf(site.PageID(id)) == site.Directory
		}
	}
}
