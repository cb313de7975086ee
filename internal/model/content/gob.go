package content

import (
	"bytes"
	"encoding/gob"
)

// header is followed in the stream by that many pages, one message each, so
// that neither side holds a second copy of them all.
type header struct {
	Facts     facts
	Terms     []string
	Weighting weighting
	Pages     int
}

// GobEncode writes the model without its indexes, which are quick to rebuild.
func (m *Model) GobEncode() ([]byte, error) {
	h := header{Facts: m.facts, Terms: m.vocabulary.list(), Weighting: m.vocabulary.weighting}
	for _, p := range m.pages {
		if p != nil {
			h.Pages++
		}
	}
	var buffer bytes.Buffer
	encoder := gob.NewEncoder(&buffer)
	err := encoder.Encode(h)
	for _, p := range m.pages {
		if p != nil && err == nil {
			err = encoder.Encode(p)
		}
	}
	return buffer.Bytes(), err
}

// GobDecode reads what GobEncode wrote.
func (m *Model) GobDecode(data []byte) error {
	decoder := gob.NewDecoder(bytes.NewReader(data))
	var h header
	if err := decoder.Decode(&h); err != nil {
		return err
	}
	*m = Model{facts: h.Facts, vocabulary: vocabularyOf(h.Terms, h.Weighting), scratch: newScratchPool()}
	for range h.Pages {
		p := new(page)
		if err := decoder.Decode(p); err != nil {
			return err
		}
		m.put(p)
	}
	m.indexCategories()
	m.indexPages()
	return nil
}
