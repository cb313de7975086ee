package store

import (
	"context"
	"slices"
	"time"

	"example.com/usher/internal/site"
)

// An import commits when it has chunkEvents, or one of these, which keeps its
// memory small and its transactions short.
const (
	chunkBytes = 64 << 20
	chunkLinks = 8 << 10
	chunkForms = 2 << 10
)

// ImportOptions say what kind of file is imported.
type ImportOptions struct {
	// Live is for a log that is being followed: its events show up in Since,
	// and do not count in State.Imports.
	Live bool
	// Describe says what has been read of the file so far, for ImportedFiles. It is optional.
	Describe func() []byte
}

// An Import stores the events of one file, less those that are stored already.
//
// An imported event's identity is its content, without the referrer, and how
// often that content has come before in the file. So each event claims one
// stored event of equal content that this import has neither claimed nor stored,
// and is stored itself only if there is none. Whatever the order of the files,
// the store ends with as many copies as the file that has the most.
//
// An Import is for one goroutine. After an error from the database it still has
// the events that it was given: call Flush again, or start the file anew.
type Import struct {
	site       *scope
	kind       blockKind
	claims     claims
	notOwn     claims // of those, the ones that no later import of the file may remove
	tombstones tombstones
	linked     map[string]bool // some of the visitors known to have a link

	id          int64
	describe    func() []byte
	replacement *Replacement // or nil

	// What is not committed yet.
	events []site.Event
	forms  []site.Event
	links  site.Links // to judge the size of the commit by
	bytes  int
	// The pending events have been sifted against the site as it was at this position.
	sifted site.Position

	stored                    Footprint
	added, duplicates, erased int
}

// Begin starts the import of one file.
func (s *Imports) Begin(o ImportOptions) *Import {
	im := &Import{site: s.scope, kind: imported, linked: map[string]bool{}, links: site.Links{}, id: time.Now().UnixNano(), describe: o.Describe}
	if o.Live {
		im.kind = followed
	}
	return im
}

// Counts tells how many events were stored, were there already, and were left
// out because their person had been erased.
func (im *Import) Counts() (stored, duplicates, erased int) {
	return im.added, im.duplicates, im.erased
}

// Add takes the file's next events, and commits when it has enough.
func (im *Import) Add(ctx context.Context, events []site.Event) error {
	for i := range events {
		if err := checkStorable(&events[i]); err != nil {
			return err
		}
	}
	var err error
	for i := range events {
		im.hold(&events[i])
		full := len(im.events) >= chunkEvents || im.bytes >= chunkBytes || len(im.links) >= chunkLinks || len(im.forms) >= chunkForms
		if full && err == nil {
			err = im.Flush(ctx)
		}
	}
	return err
}

func (im *Import) hold(e *site.Event) {
	im.sifted = 0
	im.bytes += len(e.Visitor) + len(e.User) + len(e.Page) + len(e.Referrer) + len(e.Name) + len(e.Order)
	if e.Links() && !im.linked[e.Visitor] {
		proposeLink(im.links, e)
	}
	if e.Type == site.Form {
		im.forms = append(im.forms, *e)
		for field, value := range e.Values {
			im.bytes += len(field) + len(value)
		}
		return
	}
	if n := len(im.events); n == cap(im.events) {
		im.events = slices.Grow(im.events, min(7*n, max(chunkEvents-n, 1)))
	}
	im.events = append(im.events, *e)
	held := &im.events[len(im.events)-1]
	held.ID, held.Values = "", nil
}

// Flush commits the events that have been added. More may be added afterwards.
func (im *Import) Flush(ctx context.Context) error {
	if len(im.events)+len(im.forms) == 0 {
		return nil
	}
	s := im.site
	// The slow work is done before the lock is taken. Under the lock it is
	// repeated only for what others have committed meanwhile.
	err := s.blocks.withIndex(ctx, func(c conn, row siteRow, v *blockIndex) error {
		_, err := im.sift(c, row, v)
		return err
	})
	if err != nil {
		return err
	}
	if len(im.events)+len(im.forms) > 0 {
		if err := im.commit(ctx); err != nil {
			return err
		}
	}
	im.reset()
	if s.blocks.mirror.journalLength() >= journalLimit {
		return s.all.Events.Seal(ctx)
	}
	return nil
}

// sift drops the pending events that are erased or stored, and reports whether any changed.
func (im *Import) sift(c conn, row siteRow, v *blockIndex) (changed bool, err error) {
	if im.tombstones.revision != row.tombstones {
		if im.tombstones, err = im.site.all.People.readTombstones(c, row.tombstones); err != nil {
			return false, err
		}
		clear(im.linked)
		im.sifted = 0
	}
	if im.sifted == 0 {
		before := len(im.events) + len(im.forms)
		im.events, changed = im.tombstones.censor(im.events)
		im.forms, _ = im.tombstones.censor(im.forms)
		im.erased += before - len(im.events) - len(im.forms)
	}
	dropped, err := im.dropClaiming(c, v)
	if err == nil {
		im.sifted = row.Position
	}
	return changed || dropped > 0, err
}

// draft encodes the pending events, with positions from 1.
func (im *Import) draft() []draft {
	for i := range im.events {
		im.events[i].Position = site.Position(i + 1)
	}
	switch {
	case len(im.events) == 0:
		return nil
	case len(im.events) < sealEvents:
		return []draft{im.site.blocks.draft(im.kind, journal, im.events)}
	}
	return im.site.blocks.draftShards(im.kind, im.events)
}

func (im *Import) commit(ctx context.Context) error {
	s := im.site
	drafts := im.draft()
	var base, upTo site.Position
	var fresh, repeated []formEntry
	err := s.step(ctx, func(c conn, row *siteRow) error {
		if err := s.blocks.refresh(c, row.layout); err != nil {
			return err
		}
		changed, err := im.sift(c, *row, s.blocks.mirror.current())
		if err != nil {
			return err
		}
		if changed {
			drafts = im.draft()
		}
		base = row.Position
		for _, d := range drafts {
			d.first, d.last = d.first+base, d.last+base
		}
		row.Position += site.Position(len(im.events))
		if fresh, repeated, err = im.siftForms(c, row); err != nil {
			return err
		}
		if im.kind == imported && row.Position > base {
			row.Imports++
		}
		if err := s.blocks.addBlocks(c, row, drafts...); err != nil {
			return err
		}
		if err := s.all.Forms.addForms(c, row, fresh); err != nil {
			return err
		}
		upTo = row.Position
		if err := im.noteCommit(c, base, upTo); err != nil {
			return err
		}
		im.proposeLinks(fresh)
		return s.all.Events.addLinks(c, im.links)
	})
	if err != nil {
		return err
	}
	for i := range im.events {
		im.claims.add(base+site.Position(i+1), im.events[i].Time)
	}
	for _, entry := range slices.Concat(fresh, repeated) {
		im.claims.add(entry.Position, entry.Time)
	}
	if len(im.linked) > chunkEvents {
		clear(im.linked)
	}
	for visitor := range im.links {
		im.linked[visitor] = true
	}
	for _, d := range drafts {
		im.spend(d.header)
	}
	im.stored = im.stored.with(base+1, upTo)
	if r := im.replacement; r != nil {
		r.stored = r.stored.with(base+1, upTo)
	}
	im.added += len(im.events) + len(fresh)
	im.duplicates += len(repeated)
	return nil
}

// proposeLinks leaves in im.links only what the events that are stored propose.
func (im *Import) proposeLinks(forms []formEntry) {
	clear(im.links)
	propose := func(e *site.Event) {
		if e.Links() && !im.linked[e.Visitor] {
			proposeLink(im.links, e)
		}
	}
	for i := range im.events {
		propose(&im.events[i])
	}
	for i := range forms {
		propose(&forms[i].Event)
	}
}

func (im *Import) reset() {
	if im.kind == followed {
		im.claims.forgetOld()
		im.stored = nil
		im.events = nil // a backlog's worth is not needed again
	}
	clear(im.links)
	im.events, im.forms, im.bytes = im.events[:0], nil, 0
}
