package store

import (
	"context"
	"errors"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
)

// Removing imported events takes many transactions. So the work is first written
// down in a note, by the holder of a lock, and whoever takes that lock next finds
// the note of a process that died.
const (
	removalNote = "pending removal"
	removalJob  = "removal"
)

// A removal names imported events and form entries that are to go.
type removal struct {
	Events Footprint `json:"events"`
	// Also those up to Before that lie in one of the Periods, unless they are Kept.
	Before  site.Position `json:"before"`
	Periods []kindPeriod  `json:"periods"`
	Kept    Footprint     `json:"kept"`
}

type kindPeriod struct {
	Kind           eventKind
	Oldest, Newest site.Time
}

func (r *removal) takes(e *site.Event) bool {
	kind := kindOf(e)
	return r.Events.has(e.Position) || e.Position <= r.Before && !r.Kept.has(e.Position) &&
		slices.ContainsFunc(r.Periods, func(p kindPeriod) bool { return p.Oldest <= e.Time && e.Time <= p.Newest && p.Kind == kind })
}

func (r *removal) touches(h *header) bool {
	return r.Events.meets(h.first, h.last) ||
		h.first <= r.Before && slices.ContainsFunc(r.Periods, func(p kindPeriod) bool { return p.Oldest <= h.newest && h.oldest <= p.Newest })
}

// A remover holds a site's lock for removals.
type remover struct {
	site    *scope
	held    context.Context
	release func()
}

// remover waits for the lock, and finishes what its last holder left.
func (s *Imports) remover(ctx context.Context) (*remover, error) {
	held, release, err := s.all.Locks.await(ctx, removalJob, 0)
	if err != nil {
		return nil, err
	}
	r := &remover{s.scope, held, release}
	if _, err := r.finish(); err != nil {
		release()
		return nil, err
	}
	return r, nil
}

// FinishRemoval completes the work of an import that was interrupted while it
// removed events, or takes back a replacement that had not read all its files.
// It costs one query when there is none.
func (s *Imports) FinishRemoval(ctx context.Context) error {
	if _, err := s.all.Notes.Get(ctx, removalNote); errors.Is(err, site.ErrNotFound) {
		return nil
	}
	held, release, ok, err := s.all.Locks.Try(ctx, removalJob)
	defer release()
	if ok {
		_, err = (&remover{s.scope, held, release}).finish()
	}
	return err
}

// plan writes down what is to go once the transaction commits, in place of any earlier plan.
func (r *remover) plan(c conn, due *removal) error {
	if r.held.Err() != nil {
		return errLockLost
	}
	data, err := json.Marshal(due)
	if err != nil {
		return err
	}
	return r.site.all.Notes.putNote(c, removalNote, data)
}

// finish carries out the plan, and counts what it removed.
func (r *remover) finish() (removed int, err error) {
	due, err := ReadNote[*removal](r.held, r.site.all.Notes, removalNote)
	if due == nil || err != nil {
		return 0, err
	}
	if removed, err = r.site.all.Imports.removeImported(r.held, due.touches, due.takes); err == nil {
		_, err = r.site.all.Notes.Take(r.held, removalNote)
	}
	return removed, err
}

// remove plans a removal, in one transaction with what else is to be written, and finishes it.
func (r *remover) remove(due *removal, also func(conn) error) (removed int, err error) {
	if err := r.site.db.write(r.held, func(c conn) error { return errors.Join(r.plan(c, due), also(c)) }); err != nil {
		return 0, err
	}
	return r.finish()
}

// removeImported deletes the imported events, in the blocks that pass the test, and the imported form entries that are due.
func (s *Imports) removeImported(ctx context.Context, test func(*header) bool, due func(*site.Event) bool) (removed int, err error) {
	drop := func(events []site.Event) ([]site.Event, bool) {
		kept := events[:0]
		for i := range events {
			if !due(&events[i]) {
				kept = append(kept, events[i])
			}
		}
		removed += len(events) - len(kept)
		return kept, len(kept) < len(events)
	}
	err = s.blocks.eachShard(ctx, func(h *header) bool { return isImported(h) && test(h) }, func(c conn, row *siteRow, blocks []*header) error {
		return s.blocks.editBlocks(c, row, blocks, drop)
	})
	if err != nil {
		return removed, err
	}
	entries, err := s.removeImportedForms(ctx, due)
	return removed + entries, err
}

func isImported(h *header) bool { return h.kind == imported }

func (s *Imports) removeImportedForms(ctx context.Context, due func(*site.Event) bool) (removed int, err error) {
	var positions []int64
	e := site.Event{Type: site.Form, Source: site.FromTable}
	err = s.db.reader(ctx).query(`SELECT position, form, at FROM forms WHERE site = $1 AND source = $2 AND length(data) > 0`,
		s.id, int64(e.Source)).each(func() error {
		if due(&e) {
			positions = append(positions, int64(e.Position))
		}
		return nil
	}, (*int64)(&e.Position), &e.Name, (*int64)(&e.Time))
	if err != nil {
		return 0, err
	}
	for some := range slices.Chunk(positions, chunkForms) {
		err := s.step(ctx, func(c conn, row *siteRow) error {
			row.Forms++
			row.Imports++
			_, err := execAmong(c, `DELETE FROM forms WHERE site = $1 AND position IN %s`, s.id, some)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	return len(positions), nil
}
