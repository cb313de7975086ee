package content

import (
	"encoding/gob"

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

// Decode reads what Encode wrote.
func Decode(decoder *gob.Decoder, pages *catalogue.Catalogue) (*Model, error) {
	var h header
	if err := decoder.Decode(&h); err != nil {
		return nil, err
	}
	m := newModel(pages)
	t, c, f := m.Texts, m.Categories, m.Formula
	t.vocabulary, t.languages, t.editions = newVocabulary(h.Terms, h.Weighting), h.Languages, h.Editions
	c.groups, c.addresses, f.tastes, f.Tuning = h.Groups, h.Addresses, h.Tastes, h.Tuning
	t.digest, t.spellings = h.Digest, h.Spellings
	stored := make([]storedDocument, h.Documents)
	for i := range stored {
		stored[i].Document = new(document)
		if err := decoder.Decode(&stored[i]); err != nil {
			return nil, err
		}
		t.documents = site.Pad(t.documents, int(stored[i].Document.ID)+1)
		t.documents[stored[i].Document.ID] = stored[i].Document
	}
	t.buildIndex()
	c.reindex()
	for _, s := range stored {
		if s.Neighbours != nil {
			t.neighbours[s.Document.ID].Store(&nearestPages{pages: s.Neighbours})
		}
	}
	return m, nil
}
