package store

import (
	"context"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// A Replacement puts files in the place of what earlier imports stored. Their
// events are stored anew, since an old one of equal content may have another
// referrer, and only Finish removes the old. If the process dies before Finish,
// the next one takes the new events back; if during it, the next one completes
// it. Posted and followed events are never touched. A Replacement is for one goroutine.
type Replacement struct {
	site    *scope
	remover *remover
	start   site.Position           // what lies up to here is old
	old     map[site.Source]*claims // the old imported events
	files   map[*Import]coverage
	stored  Footprint // by the files
	earlier Footprint // of earlier imports of the same files
}

// Replace begins a replacement, once no other is under way. Finish or Undo must end it.
func (s *Imports) Replace(ctx context.Context) (_ *Replacement, err error) {
	r := &Replacement{site: s.scope, files: map[*Import]coverage{}}
	if r.remover, err = s.remover(ctx); err != nil {
		return nil, err
	}
	err = s.blocks.withIndex(ctx, func(c conn, row siteRow, v *blockIndex) (err error) {
		r.start, r.old = row.Position, map[site.Source]*claims{site.FromLog: {}, site.FromTable: {}}
		var events []site.Event
		for _, h := range v.blocksWhere(isImported) {
			if events, err = s.blocks.readBlock(c, h, events[:0], nil); err != nil {
				return err
			}
			for i := range events {
				if e := &events[i]; e.Position <= r.start && r.old[e.Source] != nil {
					r.old[e.Source].add(e.Position, e.Time)
				}
			}
		}
		return nil
	})
	if err != nil {
		r.remover.release()
		return nil, err
	}
	return r, nil
}

// Add stands in for file.Add. A file's events have one source.
func (r *Replacement) Add(ctx context.Context, file *Import, events []site.Event) error {
	if len(events) == 0 {
		return nil
	}
	if r.files[file] == nil {
		r.files[file], file.replacement = coverage{}, r
		// What counts as claimed already is matched by no event of the file.
		if old := r.old[events[0].Source]; old != nil {
			file.claims, file.notOwn = old.clone(), old.clone()
		}
	}
	r.files[file].add(events)
	return file.Add(ctx, events)
}

// planUndo is part of each commit of a file, which stores the given positions.
func (r *Replacement) planUndo(c conn, storing Footprint) error {
	return r.remover.plan(c, &removal{Events: r.stored.Union(storing)})
}

// Finish removes the old events and form entries of the files' kinds and periods, and counts them.
func (r *Replacement) Finish() (removed int, err error) {
	defer r.remover.release()
	return r.remover.remove(r.due(), func(conn) error { return nil })
}

// Undo removes what the files have stored, in place of Finish.
func (r *Replacement) Undo() error {
	defer r.remover.release()
	_, err := r.remover.finish()
	return err
}

// Unmatched counts what Finish would remove from days on which the files have
// nothing of that kind, and which no earlier import of the same files stored.
func (r *Replacement) Unmatched(ctx context.Context) (count int, err error) {
	days := coverage{}
	for _, file := range r.files {
		for kind, own := range file {
			if days[kind] == nil {
				days[kind] = map[site.Time]period{}
			}
			maps.Copy(days[kind], own)
		}
	}
	due := r.due()
	_, err = r.site.all.Imports.removeImported(ctx, due.touches, func(e *site.Event) bool {
		if _, matched := days[kindOf(e)][e.Time/site.Day]; !matched && due.takes(e) && !r.earlier.has(e.Position) {
			count++
		}
		return false // so it only looks
	})
	return count, err
}

// due is what the files replace. An old form entry that a file has too is kept
// rather than stored anew, so that one that was forgotten stays so.
func (r *Replacement) due() *removal {
	due := &removal{Before: r.start}
	for file, covered := range r.files {
		due.Kept = due.Kept.Union(file.footprint())
		for kind, days := range covered {
			for _, p := range periodsOf(days) {
				due.Periods = append(due.Periods, kindPeriod{kind, p.oldest, p.newest})
			}
		}
	}
	due.Events = r.earlier.without(due.Kept)
	return due
}

// An eventKind keeps a log from replacing a table, and a table of goals one of views.
type eventKind struct {
	Source site.Source
	Type   site.EventType
	Form   string
}

func kindOf(e *site.Event) eventKind {
	kind := eventKind{Source: e.Source, Type: e.Type}
	if e.Type == site.Form {
		kind.Form = e.Name
	} else if e.Type == site.Query && e.Source == site.FromLog {
		kind.Type = site.View // only the settings tell them apart
	}
	return kind
}

type period struct{ oldest, newest site.Time }

// A coverage holds the times of a file's events, by kind and by day.
type coverage map[eventKind]map[site.Time]period

func (c coverage) add(events []site.Event) {
	for i := range events {
		kind, at := kindOf(&events[i]), events[i].Time
		if c[kind] == nil {
			c[kind] = map[site.Time]period{}
		}
		day, ok := c[kind][at/site.Day]
		if !ok {
			day = period{at, at}
		}
		c[kind][at/site.Day] = period{min(day.oldest, at), max(day.newest, at)}
	}
}

// periodsOf joins days across gaps of up to a month, so that one misdated line does not claim years.
func periodsOf(days map[site.Time]period) (periods []period) {
	const longestGap = 31 * site.Day
	for _, number := range slices.Sorted(maps.Keys(days)) {
		if day, n := days[number], len(periods); n > 0 && day.oldest-periods[n-1].newest <= longestGap {
			periods[n-1].newest = day.newest
		} else {
			periods = append(periods, day)
		}
	}
	return periods
}
