package session

import "example.com/usher/internal/site"

// A Manifest says what a history was made of, so that Update can tell what has changed since. It can be stored by gob.
type Manifest struct {
	// Checkpoints must be kept for as long as the manifest is.
	Checkpoints []int64

	Format    string
	Periods   []listedPeriod
	Links     map[site.PersonKey]keyLink
	Census    *census
	Addresses []string // of the history's pages
	Numbering *renumbering
}

type listedPeriod struct {
	ID       int64
	From, To site.Time
	Summary  summary
	Numbers  []site.PageID
}

func (a *archive) manifest(bound int, index *site.PageIndex, pages *renumbering) *Manifest {
	m := &Manifest{Checkpoints: a.used, Format: formatOf(bound), Links: a.links, Census: a.census, Addresses: index.Addresses(), Numbering: pages}
	for _, p := range a.periods {
		m.Periods = append(m.Periods, listedPeriod{p.id, p.from, p.to, p.summary, p.numbers})
	}
	return m
}

func (m *Manifest) archive(checkpoints Checkpoints) *archive {
	a := &archive{checkpoints: checkpoints, census: m.Census, links: m.Links}
	for _, p := range m.Periods {
		a.periods = append(a.periods, &period{summary: p.Summary, span: span{p.From, p.To}, id: p.ID, numbers: p.Numbers})
	}
	return a
}
