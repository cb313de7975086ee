package content

import (
	"encoding/gob"
	"sync/atomic"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/kprototypes"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// header is followed in the stream by that many documents, one message each, so
// that neither side holds a second copy of them all.
type header struct {
	Terms     []string
	Weighting weighting
	Languages []terms.Language
	Editions  []edition
	Groups    []category
	Addresses []address
	Tastes    kprototypes.Clustering
	Tuning    Tuning
	Documents int
	Digest    uint64
	Spellings spellings
}

// A storedDocument has its neighbours if training asked for them. Those are the
// pages that people visit, so a new model does not start by searching for each.
type storedDocument struct {
	Document   *document
	Neighbours []site.ScoredPage
}

// Encode writes the model without its catalogue, and without its indexes, which are quick to rebuild.
func (m *Model) Encode(encoder *gob.Encoder) error {
	t, c, f := m.Texts, m.Categories, m.Formula
	var stored []storedDocument
	for id, d := range t.documents {
		if d == nil {
			continue
		}
		stored = append(stored, storedDocument{Document: d})
		if known := t.neighbours[id].Load(); known != nil && known.changes == len(t.changed) {
			stored[len(stored)-1].Neighbours = known.pages
		}
	}
	err := encoder.Encode(header{t.vocabulary.list(), t.vocabulary.weighting, t.languages, t.editions, c.groups, c.addresses, f.tastes, f.Tuning, len(stored), t.digest, t.spellings})
	for i := 0; i < len(stored) && err == nil; i++ {
		err = encoder.Encode(&stored[i])
	}
	return err
}

// Stored is what Encode wrote.
type Stored struct {
	header
	documents  []*document
	neighbours []*atomic.Pointer[nearestPages]
}

// Decode reads what Encode wrote.
func Decode(decoder *gob.Decoder) (*Stored, error) {
	s := new(Stored)
	if err := decoder.Decode(&s.header); err != nil {
		return nil, err
	}
	for range s.Documents {
		stored := storedDocument{Document: new(document)}
		if err := decoder.Decode(&stored); err != nil {
			return nil, err
		}
		id := int(stored.Document.ID)
		s.documents, s.neighbours = site.Pad(s.documents, id+1), site.Pad(s.neighbours, id+1)
		s.documents[id], s.neighbours[id] = stored.Document, new(atomic.Pointer[nearestPages])
		if stored.Neighbours != nil {
			s.neighbours[id].Store(&nearestPages{pages: stored.Neighbours})
		}
	}
	return s, nil
}

// Model rebuilds the model, given the catalogue that it had.
func (s *Stored) Model(pages *catalogue.Catalogue) *Model {
	m := newModel(pages)
	t, c, f := m.Texts, m.Categories, m.Formula
	t.vocabulary, t.languages, t.editions = newVocabulary(s.Terms, s.Weighting), s.Languages, s.Editions
	c.groups, c.addresses, f.tastes, f.Tuning = s.Groups, s.Addresses, s.Tastes, s.Tuning
	t.digest, t.spellings, t.documents, t.neighbours = s.Digest, s.Spellings, s.documents, s.neighbours
	t.buildIndex()
	c.reindex()
	return m
}
