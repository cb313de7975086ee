package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/site"
)

// A Receipt says what became of a batch.
type Receipt struct {
	Stored     []site.Event // in order, with positions; without duplicates and form entries
	Forms      int          // form entries stored
	Duplicates int          // events whose ID had been stored before
}

// An appending is one call of Append.
type appending struct {
	events  []site.Event
	receipt Receipt
}

// Append stores a batch whole or not at all, and returns once it is on disk.
// Batches that arrive together share a commit. After an error the batch may
// have been stored all the same; events with an ID can safely be sent again.
// A batch that would take a user past the limits of form entries is refused.
func (s *Events) Append(ctx context.Context, events []site.Event) (Receipt, error) {
	if len(events) == 0 {
		return Receipt{}, nil
	}
	// A copy, because a caller who gives up may reuse the events during the commit.
	b := &appending{events: slices.Clone(events)}
	for i := range b.events {
		e := &b.events[i]
		if err := checkStorable(e); err != nil {
			return Receipt{}, err
		}
		if e.Type == site.Form {
			e.Values = maps.Clone(e.Values)
		} else {
			e.Values = nil
		}
	}
	if err := s.queue.Do(ctx, b, len(events), s.commitGroup); err != nil {
		return Receipt{}, err
	}
	return b.receipt, nil
}

// checkStorable refuses what a block could not hold, or the database would
// refuse along with the rest of its commit. The rest of Event.Check is the caller's.
func checkStorable(e *site.Event) error {
	switch {
	case !e.Type.Known() || e.Source > site.FromBrowser:
		return site.Errorf(site.ErrInvalid, "an event's type or source is unknown")
	case e.Type == site.Form && e.User == "":
		return site.Errorf(site.ErrInvalid, "a form entry needs a user")
	case e.Type == site.Form:
		return cmp.Or(e.Person.Check(), site.CheckText("the form's name", e.Name, site.MaxAddressBytes), e.Values.Check())
	case e.Links():
		return e.Person.Check()
	}
	return nil
}

// commitGroup runs under no caller's context, so that none can fail the others.
func (s *Events) commitGroup(group []*batch.Job[*appending]) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var before layout
	var written *header
	err := s.update(ctx, func(c conn, row *siteRow) (err error) {
		before = row.layout
		written, err = s.writeGroup(c, row, group)
		return err
	})
	if err == nil && written != nil {
		s.blocks.committed(before, written)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = &busyError{"the database does not answer", err}
	}
	// Sealing here holds back writers who would outrun the server's own calls
	// of Seal. Those calls report any error.
	if err == nil && s.blocks.mirror.journalLength() >= journalLimit {
		_ = s.Seal(ctx)
	}
	return err
}

// writeGroup fills in the receipts, and returns the journal row if it made one.
func (s *Events) writeGroup(c conn, row *siteRow, group []*batch.Job[*appending]) (*header, error) {
	if err := s.blocks.refresh(c, row.layout); err != nil {
		return nil, err
	}
	known, size, err := s.knownIDs(c, group)
	if err != nil {
		return nil, err
	}
	events := make([]site.Event, 0, size)
	var entries []formEntry
	links := site.Links{}
	quota := s.all.Forms.newFormQuota()
	for _, job := range group {
		b := job.Value
		if job.Refusal, err = quota.admit(c, row, known.newEntries(b.events)); err != nil {
			return nil, err
		} else if job.Refusal != nil {
			continue
		}
		b.receipt.Stored = b.events[:0]
		for i := range b.events {
			e := &b.events[i]
			if known.repeats(e) {
				b.receipt.Duplicates++
				continue
			}
			row.Position++
			e.Position = row.Position
			proposeLink(links, e)
			if e.Type == site.Form {
				entries = append(entries, formEntry{*e, s.all.Forms.postedDigest(e)})
				b.receipt.Forms++
			} else {
				b.receipt.Stored = append(b.receipt.Stored, *e)
			}
		}
		events = append(events, b.receipt.Stored...)
	}
	if err := s.addLinks(c, links); err != nil {
		return nil, err
	}
	if err := s.all.Forms.addForms(c, row, entries); err != nil || len(events) == 0 {
		return nil, err
	}
	d := s.blocks.draft(posted, journal, events)
	return d.header, s.blocks.addBlocks(c, row, d)
}
