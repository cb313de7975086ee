package content

import (
	"encoding/gob"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// header is followed in the stream by that many pages, one message each, so
// that neither side holds a second copy of them all.
type header struct {
	Facts     facts
	Terms     []string
	Weighting weighting
	Pages     int
}

// A storedPage has its neighbours if training asked for them. Those are the
// pages that people visit, so a new model does not start by searching for each.
type storedPage struct {
	Page       *page
	Neighbours sparse.Vector
}

// Encode writes the model without its indexes, which are quick to rebuild.
func (m *Model) Encode(encoder *gob.Encoder) error {
	h := header{Facts: m.facts, Terms: m.vocabulary.list(), Weighting: m.vocabulary.weighting}
	for _, p := range m.pages {
		if p != nil {
			h.Pages++
		}
	}
	err := encoder.Encode(h)
	for _, p := range m.pages {
		if p == nil || err != nil {
			continue
		}
		stored := storedPage{Page: p}
		if m.search.recent == nil {
			if known := m.search.neighbours[p.ID].Load(); known != nil {
				stored.Neighbours = entries(*known)
			}
		}
		err = encoder.Encode(&stored)
	}
	return err
}

// Decode reads what Encode wrote.
func Decode(decoder *gob.Decoder) (*Model, error) {
	var h header
	if err := decoder.Decode(&h); err != nil {
		return nil, err
	}
	m := &Model{facts: h.Facts, vocabulary: vocabularyOf(h.Terms, h.Weighting), scratch: newScratchPool()}
	neighbours := map[site.PageID][]site.ScoredPage{}
	for range h.Pages {
		stored := storedPage{Page: new(page)}
		if err := decoder.Decode(&stored); err != nil {
			return nil, err
		}
		if m.put(stored.Page); len(stored.Neighbours) > 0 {
			neighbours[stored.Page.ID] = scored(stored.Neighbours)
		}
	}
	m.indexCategories()
	m.indexPages()
	for id, known := range neighbours {
		m.search.neighbours[id].Store(&known)
	}
	return m, nil
}
