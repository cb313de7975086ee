// Package navigationtest simulates a site and its visitors, for tests.
package navigationtest

import (
	"fmt"
	"math/rand/v2"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A World is a simulated site. There are two kinds of people, and each favours
// its own link on every page. They also go back, wander, and leave: nearly always
// from every fifth page, and seldom from the others.
type World struct {
	Links  [][]site.PageID
	Random *rand.Rand
	Now    site.Time
	people int
}

// NewWorld draws the links.
func NewWorld(pages, linksPerPage int) *World {
	w := &World{Links: make([][]site.PageID, pages), Random: rand.New(rand.NewPCG(3, 3)), Now: site.Dawn}
	for page := range w.Links {
		for _, to := range w.Random.Perm(pages - 1)[:linksPerPage] {
			w.Links[page] = append(w.Links[page], site.PageID((page+1+to)%pages))
		}
	}
	return w
}

// IsExit reports whether nearly everyone leaves from a page.
func IsExit(page site.PageID) bool { return page%5 == 0 }

// Person simulates someone new, of the kind that their key's last bit gives.
func (w *World) Person() session.Person {
	w.people++
	p := session.Person{Key: site.PersonKey(w.people)}
	page := site.PageID(w.Random.IntN(len(w.Links)))
	for range 40 {
		w.Now += 20 * site.Second
		p.Trail = p.Trail.Extend(w.Now, page, site.NoPage)
		if luck := w.Random.Float64(); luck < 0.05 || IsExit(page) && luck < 0.8 {
			break
		}
		switch luck, links := w.Random.Float64(), w.Links[page]; {
		case luck < 0.55:
			page = links[p.Key%2]
		case luck < 0.7 && len(p.Trail) > 1:
			page = p.Trail[len(p.Trail)-2].Page
		default:
			page = links[w.Random.IntN(len(links))]
		}
	}
	return p
}

// History simulates so many people, whom the owner vouches for.
func (w *World) History(people int) *session.History {
	h := &session.History{Pages: site.NewPageIndex(), Start: w.Now}
	for page := range w.Links {
		h.Pages.Add(address(site.PageID(page)))
		h.Viewers = append(h.Viewers, site.Viewers{Wide: true})
	}
	for range people {
		h.People = append(h.People, w.Person())
	}
	h.End = w.Now
	return h
}

func address(page site.PageID) string { return fmt.Sprintf("/part%d/page%d", page%7, page) }

// Pages have links, and no text.
func (w *World) Pages() []site.Page {
	pages := make([]site.Page, len(w.Links))
	for i, links := range w.Links {
		pages[i].URL = address(site.PageID(i))
		for _, link := range links {
			pages[i].Links = append(pages[i].Links, address(link))
		}
	}
	return pages
}
