package catalogue

import (
	"encoding/gob"

	"example.com/usher/internal/site"
)

// header is followed in the stream by the imported pages, one message each, so
// that neither side holds a second copy of them all.
type header struct {
	Addresses []string
	Viewers   []site.Viewers
	Imported  []site.PageID
}

// Encode writes the catalogue.
func (c *Catalogue) Encode(encoder *gob.Encoder) error {
	h := header{Addresses: c.index.Addresses(), Viewers: c.viewers}
	for id, p := range c.pages {
		if p != nil {
			h.Imported = append(h.Imported, site.PageID(id))
		}
	}
	err := encoder.Encode(h)
	for i := 0; i < len(h.Imported) && err == nil; i++ {
		err = encoder.Encode(c.pages[h.Imported[i]])
	}
	return err
}

// Decode reads what Encode wrote.
func Decode(decoder *gob.Decoder) (*Catalogue, error) {
	var h header
	if err := decoder.Decode(&h); err != nil {
		return nil, err
	}
	c := New(site.NewPageIndex(h.Addresses...), h.Viewers, nil)
	for _, id := range h.Imported {
		p := new(Page)
		if err := decoder.Decode(p); err != nil {
			return nil, err
		}
		c.set(id, p)
	}
	return c, nil
}
