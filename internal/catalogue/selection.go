package catalogue

import (
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"example.com/usher/internal/site"
)

// A Selection is the set of pages that pass a test. It tests each page once,
// and again only when that page changes. It is safe for concurrent use.
type Selection struct {
	passes func(id site.PageID, address string, page *Page) bool

	mu            sync.Mutex
	pages         *roaring.Bitmap // replaced, never changed
	size, changes int             // of the catalogue, as far as they were tested
}

// NewSelection tests nothing yet.
func NewSelection(passes func(id site.PageID, address string, page *Page) bool) *Selection {
	return &Selection{passes: passes, pages: roaring.New()}
}

// IsNew reports whether Pages has yet to be called, and so will test every page.
func (s *Selection) IsNew() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.size == 0
}

// Pages brings the selection up to date with the one catalogue that it is used
// with. It holds that catalogue's read lock only to copy pointers, never to test.
func (s *Selection) Pages(c *Catalogue, lock sync.Locker) *roaring.Bitmap {
	s.mu.Lock()
	defer s.mu.Unlock()
	lock.Lock()
	addresses, changed := c.index.Addresses(), c.changed[s.changes:]
	// What lies past the tested size is tested anyway.
	fresh := append([]*Page(nil), c.pages[min(s.size, len(c.pages)):]...)
	again := make([]*Page, len(changed))
	for i, id := range changed {
		again[i] = c.pages[id]
	}
	lock.Unlock()
	if len(changed) == 0 && s.size == len(addresses) {
		return s.pages
	}

	pages := s.pages.Clone()
	test := func(id site.PageID, page *Page) {
		if s.passes(id, addresses[id], page) {
			pages.Add(uint32(id))
		} else {
			pages.Remove(uint32(id))
		}
	}
	for i, id := range changed {
		if int(id) < s.size {
			test(id, again[i])
		}
	}
	for i := range len(addresses) - s.size {
		page := &absent
		if i < len(fresh) && fresh[i] != nil {
			page = fresh[i]
		}
		test(site.PageID(s.size+i), page)
	}
	s.pages, s.size, s.changes = pages, len(addresses), s.changes+len(changed)
	return pages
}
