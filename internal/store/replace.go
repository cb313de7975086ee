package store

import (
	"context"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// A Replacement puts files in the place of what earlier imports stored. Their
// events are stored anew, since an old one of equal content may have another
// referrer, and only Finish removes the old. So nothing is lost on the way, and
// one that is interrupted is finished by doing it again. Posted and followed
// events are never touched. A Replacement is for one goroutine.
type Replacement struct {
	site    *Site
	start   site.Position           // what lies up to here is old
	old     map[site.Source]*claims // the old imported events
	files   map[*Import]coverage
	earlier Footprint // of earlier imports of the same files
}

// Replace begins a replacement.
func (s *Site) Replace(ctx context.Context) (*Replacement, error) {
	r := &Replacement{site: s, files: map[*Import]coverage{}}
	return r, s.withView(ctx, func(c conn, row siteRow, v *view) (err error) {
		r.start, r.old = row.Position, map[site.Source]*claims{site.FromLog: {}, site.FromTable: {}}
		var events []site.Event
		for _, h := range v.blocksWhere(isImported) {
			if events, err = s.readBlock(c, h, events[:0], nil); err != nil {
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
}

func isImported(h *header) bool { return h.kind == imported }

// Add stands in for file.Add. A file's events have one source.
func (r *Replacement) Add(ctx context.Context, file *Import, events []site.Event) error {
	if len(events) == 0 {
		return nil
	}
	if r.files[file] == nil {
		r.files[file] = coverage{}
		// What counts as claimed already is matched by no event of the file.
		if old := r.old[events[0].Source]; old != nil {
			file.claims.pages = map[site.Position]*claimPage{}
			for number, page := range old.pages {
				file.claims.pages[number] = new(*page)
			}
		}
	}
	r.files[file].add(events)
	return file.Add(ctx, events)
}

// Include adds to what is replaced all that an earlier import stored, whatever its times.
func (r *Replacement) Include(earlier Footprint) { r.earlier = append(r.earlier, earlier...) }

// Finish removes the old events and form entries of the files' kinds and periods, and counts them.
func (r *Replacement) Finish(ctx context.Context) (removed int, err error) {
	return r.remove(ctx, r.holdsOld, r.due())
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
	_, err = r.remove(ctx, r.holdsOld, func(e *site.Event) bool {
		if _, matched := days[kindOf(e)][e.Time/site.Day]; !matched && due(e) && !r.earlier.has(e.Position) {
			count++
		}
		return false // so it only looks
	})
	return count, err
}

func (r *Replacement) holdsOld(h *header) bool { return h.first <= r.start }

// due returns the test for what the files replace.
func (r *Replacement) due() func(*site.Event) bool {
	periods := map[eventKind][]period{}
	for _, file := range r.files {
		for kind, days := range file {
			periods[kind] = append(periods[kind], periodsOf(days)...)
		}
	}
	return func(e *site.Event) bool {
		// An old form entry that a file has too is not stored anew, so that one that was forgotten stays so.
		if e.Position > r.start || e.Type == site.Form && r.claimed(e.Position) {
			return false
		}
		return r.earlier.has(e.Position) || slices.ContainsFunc(periods[kindOf(e)], func(p period) bool { return p.oldest <= e.Time && e.Time <= p.newest })
	}
}

// Undo removes what the files have stored, in place of Finish.
func (r *Replacement) Undo(ctx context.Context) error {
	_, err := r.remove(ctx, func(h *header) bool { return h.last > r.start }, func(e *site.Event) bool {
		return e.Position > r.start && r.claimed(e.Position)
	})
	return err
}

func (r *Replacement) claimed(p site.Position) bool {
	for file := range r.files {
		if file.claims.has(p) {
			return true
		}
	}
	return false
}

// remove deletes the imported events, in the blocks that pass the test, and the imported form entries that are due.
func (r *Replacement) remove(ctx context.Context, test func(*header) bool, due func(*site.Event) bool) (removed int, err error) {
	s := r.site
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
	err = s.eachShard(ctx, func(h *header) bool { return isImported(h) && test(h) }, func(c conn, row *siteRow, blocks []*header) error {
		return s.editBlocks(c, row, blocks, drop)
	})
	if err != nil {
		return removed, err
	}
	entries, err := s.removeImportedForms(ctx, due)
	return removed + entries, err
}

func (s *Site) removeImportedForms(ctx context.Context, due func(*site.Event) bool) (removed int, err error) {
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

// An eventKind keeps a log from replacing a table, and a table of goals one of views.
type eventKind struct {
	source site.Source
	of     site.EventType
	form   string
}

func kindOf(e *site.Event) eventKind {
	kind := eventKind{source: e.Source, of: e.Type}
	if e.Type == site.Form {
		kind.form = e.Name
	} else if e.Type == site.Query && e.Source == site.FromLog {
		kind.of = site.View // only the settings tell them apart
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
