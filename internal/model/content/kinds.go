package content

import (
	"path"
	"regexp"
	"slices"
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
	t.Addresses = make([]address, h.Pages.Len())
	type departures struct{ session, inSession, sessions, returns int }
	left := make([]departures, len(t.Addresses))
	session := 0
	for _, person := range h.People {
		for _, step := range person.Trail {
			t.countView(step.Page)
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
	for _, step := range h.Loose {
		t.countView(step.Page)
	}

	children := map[string]int{}
	for _, address := range h.Pages.Addresses() {
		children[path.Dir(folderOf(address))]++
	}
	for id, address := range h.Pages.Addresses() {
		isHub := t.sources[site.PageID(id)] == nil && left[id].returns >= minHubReturns && float64(left[id].returns) >= hubShare*float64(left[id].sessions)
		isParent := !strings.Contains(address, "?") && children[folderOf(address)] >= minChildren
		t.Addresses[id].Directory = isHub || isParent || isListing(address)
	}
}

func (t *trainer) countView(id site.PageID) {
	if id != site.NoPage {
		t.Addresses[id].Views++
	}
}

// folderOf is the folder that an address would list: /news for /news/ and /news.html.
func folderOf(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return path.Clean(strings.TrimSuffix(address, path.Ext(address)))
}

// listingAddress matches the home page, archives by date and WordPress's plain categories.
var listingAddress = regexp.MustCompile(`^(/|/(19|20)\d\d(/\d\d){0,2}/?|/\?(.*&)?cat=.*)$`)

// isListing reports whether an address is one that sites use for lists of pages.
func isListing(address string) bool {
	if listingAddress.MatchString(address) {
		return true
	}
	// The folder is among the last two parts of /tag/go, but not of /category/news/a-story.
	parts := strings.Split(strings.ToLower(folderOf(address)), "/")
	return slices.ContainsFunc(parts[max(0, len(parts)-2):], isListingFolder)
}

func isListingFolder(name string) bool {
	switch name {
	case "tag", "tags", "category", "categories", "author", "authors", "page", "sitemap":
		return true
	}
	return false
}
