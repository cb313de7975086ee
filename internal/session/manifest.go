package session

import (
	"encoding/gob"

	"example.com/usher/internal/site"
)

// A Manifest says what a history was made of, so that Update can tell what has changed since.
type Manifest struct {
	header  manifestHeader
	periods []*period
}

// A manifestHeader is followed in the stream by its periods, one message each, so that neither side holds a second copy of them all.
type manifestHeader struct {
	Format      string
	Checkpoints []int64
	Periods     int
	Links       map[site.PersonKey]keyLink
	Census      *census
	Addresses   []string // of the history's pages
	Numbering   *renumbering
}

type listedPeriod struct {
	ID       int64
	From, To site.Time
	Summary  summary
	Numbers  []site.PageID
}

func (a *archive) manifest(bound int, index *site.PageIndex, pages *renumbering) *Manifest {
	return &Manifest{manifestHeader{formatOf(bound), a.used, len(a.periods), a.links, a.census, index.Addresses(), pages}, a.periods}
}

// Checkpoints lists those that must be kept for as long as the manifest is.
func (m *Manifest) Checkpoints() []int64 { return m.header.Checkpoints }

// Encode writes the manifest.
func (m *Manifest) Encode(encoder *gob.Encoder) error {
	err := encoder.Encode(m.header)
	for i := 0; i < len(m.periods) && err == nil; i++ {
		p := m.periods[i]
		err = encoder.Encode(listedPeriod{p.id, p.from, p.to, p.summary, p.numbers})
	}
	return err
}

// DecodeManifest reads what Encode wrote.
func DecodeManifest(decoder *gob.Decoder) (*Manifest, error) {
	m := new(Manifest)
	err := decoder.Decode(&m.header)
	for len(m.periods) < m.header.Periods && err == nil {
		var p listedPeriod
		err = decoder.Decode(&p)
		m.periods = append(m.periods, &period{summary: p.Summary, span: span{p.From, p.To}, id: p.ID, numbers: p.Numbers})
	}
	return m, err
}
