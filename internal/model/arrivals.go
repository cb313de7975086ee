package model

import (
	"encoding/binary"
	"hash/crc32"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

// Arrivals date the pages that joined the catalogue between two trainings, and have no date of their own.
type Arrivals []site.Time // by page

// Of is 0 for any other page.
func (a Arrivals) Of(page site.PageID) site.Time {
	if uint(page) < uint(len(a)) {
		return a[page]
	}
	return 0
}

// undatedPages is what the next training needs to tell a new page from one that has always been there.
type undatedPages struct {
	Hashes  []byte               `json:"hashes,omitempty"` // four bytes for each address
	Arrived map[string]site.Time `json:"arrived,omitempty"`
}

func undatedPagesOf(pages *catalogue.Catalogue, arrivals Arrivals) (u undatedPages) {
	u.Arrived = map[string]site.Time{}
	for id := range site.PageID(pages.Len()) {
		if p := pages.Page(id); p.Listed && p.Published == 0 {
			u.Hashes = binary.BigEndian.AppendUint32(u.Hashes, crc32.ChecksumIEEE([]byte(pages.Address(id))))
			if at := arrivals.Of(id); at != 0 {
				u.Arrived[pages.Address(id)] = at
			}
		}
	}
	return u
}

// arrivals dates by now the pages that the last training did not know. A site's first pages get no date.
func (u undatedPages) arrivals(pages *catalogue.Catalogue, now site.Time) (a Arrivals) {
	known := make(map[uint32]bool, len(u.Hashes)/4)
	for i := 0; i+4 <= len(u.Hashes); i += 4 {
		known[binary.BigEndian.Uint32(u.Hashes[i:])] = true
	}
	for id := range site.PageID(pages.Len()) {
		if p := pages.Page(id); len(known) == 0 || !p.Listed || p.Published != 0 {
			continue
		}
		at := u.Arrived[pages.Address(id)]
		if !known[crc32.ChecksumIEEE([]byte(pages.Address(id)))] {
			at = max(now, 1)
		}
		if at != 0 {
			a = site.Pad(a, int(id)+1)
			a[id] = at
		}
	}
	return a
}
