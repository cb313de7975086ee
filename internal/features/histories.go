package features

import (
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// histories are the sets of pages that the latest people have ever viewed, and the inverse of that.
// They find item neighbours without a table of pairs: the way from a page to another leads through a person.
type histories struct {
	People  []history // a ring, by number
	Total   int32     // the number of the latest person, from 1
	Viewers [][]int32 // by page, its latest viewers
	Entries int       // in all of People

	numbers map[site.PersonKey]int32
}

type history struct {
	Person site.PersonKey
	Pages  []site.PageID // in the order of their first views
}

const (
	maxHistories, maxHistoryEntries = 1 << 17, 1 << 22
	// Of each history and each page's viewers, between this many and twice as many are kept.
	historyPages, pageViewers = 128, 48
)

func (h *histories) of(number int32) *history { return &h.People[(number-1)%maxHistories] }

func (h *histories) holds(number int32) bool { return number > h.Total-maxHistories }

func (h *histories) add(person site.PersonKey, page site.PageID) {
	number, known := h.numbers[person]
	if !known {
		h.Total++
		h.People, number = site.Pad(h.People, int(min(h.Total, maxHistories))), h.Total
		old := h.of(number)
		delete(h.numbers, old.Person)
		h.Entries -= len(old.Pages)
		*old, h.numbers[person] = history{Person: person}, number
	}
	own := h.of(number)
	if slices.Contains(own.Pages, page) {
		return
	}
	if len(own.Pages) == 2*historyPages || h.Entries >= maxHistoryEntries && len(own.Pages) > maxHistoryEntries/maxHistories {
		h.Entries -= len(own.Pages) / 2
		own.Pages = slices.Clone(own.Pages[len(own.Pages)/2:])
	}
	own.Pages, h.Entries = append(own.Pages, page), h.Entries+1
	// Someone who saw one page links it to no other.
	if len(own.Pages) == 2 {
		h.addViewer(own.Pages[0], number)
	}
	if len(own.Pages) >= 2 {
		h.addViewer(page, number)
	}
}

func (h *histories) addViewer(page site.PageID, number int32) {
	h.Viewers = site.Pad(h.Viewers, int(page)+1)
	viewers := h.Viewers[page]
	if len(viewers) == 2*pageViewers {
		viewers = slices.Delete(viewers, 0, pageViewers)
	}
	h.Viewers[page] = append(viewers, number)
}

func (h *histories) reindex() {
	h.numbers = make(map[site.PersonKey]int32, len(h.People))
	for number := h.Total; number > 0 && h.holds(number); number-- {
		h.numbers[h.of(number).Person] = number
	}
}

func (h *histories) clone() *histories {
	d := &histories{slices.Clone(h.People), h.Total, slices.Clone(h.Viewers), h.Entries, maps.Clone(h.numbers)}
	for i := range d.People {
		d.People[i].Pages = slices.Clip(d.People[i].Pages)
	}
	for i := range d.Viewers {
		d.Viewers[i] = slices.Clone(d.Viewers[i])
	}
	return d
}

// KeepHistories has counts that are still empty keep what long-term taste needs.
func (c *Counts) KeepHistories() { c.Histories = &histories{numbers: map[site.PersonKey]int32{}} }
