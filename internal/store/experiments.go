package store

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

// progressNote is small, so a turn need not write the records that it left as they were.
const progressNote = "experiments"

// ErrStaleLedger means that the experiments changed, or somebody was erased, during a count.
var ErrStaleLedger = site.Errorf(site.ErrBusy, "the experiments changed while they were being counted")

// All returns every experiment that the site has had, latest first.
func (s *Experiments) All(ctx context.Context) ([]*experiment.Record, error) {
	return readRecords(s.db.reader(ctx).query(`SELECT * FROM experiments WHERE site = $1 ORDER BY id DESC`, s.id))
}

func (s *Experiments) open(c conn) ([]*experiment.Record, error) {
	return readRecords(c.query(`SELECT * FROM experiments WHERE site = $1 AND closed = 0 ORDER BY id`, s.id))
}

func readRecords(q query) (records []*experiment.Record, err error) {
	var data []byte
	err = q.eachSound("experiments", func() error {
		records = append(records, new(experiment.Record))
		return json.Unmarshal(data, records[len(records)-1])
	}, new(int64), new(int64), new(int64), new(int64), &data)
	return records, err
}

// put stores a new record, or one that nobody has changed since it was read.
func (s *Experiments) put(c conn, r *experiment.Record) error {
	if r.ID == 0 {
		// Participants may still name the id of a record that was set aside, so ids follow the clock.
		if err := c.query(`SELECT coalesce(max(id), 0) + 1 FROM experiments WHERE site = $1`, s.id).one(&r.ID); err != nil {
			return err
		}
		r.ID = max(r.ID, int64(site.Now()))
	}
	r.Revision++
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	closed := map[bool]int{true: 1}[r.Closed]
	written, err := c.put(`INSERT INTO experiments VALUES %s ON CONFLICT (site, id) DO UPDATE
		SET revision = excluded.revision, closed = excluded.closed, data = excluded.data, checksum = excluded.checksum
		WHERE experiments.revision + 1 = excluded.revision`, 5, s.id, r.ID, r.Revision, closed, data)
	if err == nil && written == 0 {
		return ErrStaleLedger
	}
	return err
}

// Follow begins and ends experiments as the settings and the clock now have it. A change of settings does so by itself.
func (s *Experiments) Follow(ctx context.Context) error {
	return s.update(ctx, func(c conn, row *siteRow) error {
		settings, _, err := s.all.Settings.readSettings(c)
		if err != nil {
			return err
		}
		return s.follow(c, row, &settings)
	})
}

func (s *Experiments) follow(c conn, row *siteRow, settings *site.Settings) error {
	open, err := s.open(c)
	now := site.Now()
	begun, over := experiment.Changes(open, settings, now)
	for _, r := range over {
		r.Ended, r.Until = now, row.Position
		if campaign, ok := settings.Campaigns[r.Name]; ok && r.Kind == site.OfCampaign && campaign.Over(now) {
			r.Ended = max(campaign.Ends(), r.Since.Time())
		}
		err = cmp.Or(err, s.put(c, r))
	}
	for _, x := range begun {
		err = cmp.Or(err, s.put(c, experiment.NewRecord(x, row.Position)))
	}
	return err
}

// Mailed adds to the mails that a mailing has sent to a list. The first call begins its record.
func (s *Experiments) Mailed(ctx context.Context, mailing, list string, sent int) error {
	return s.update(ctx, func(c conn, row *siteRow) error {
		open, err := s.open(c)
		if err != nil {
			return err
		}
		r := experiment.NewRecord(site.Experiment{Kind: site.OfMailing, Name: mailing, Since: site.Moment(site.Now().String())}, row.Position)
		if i := slices.IndexFunc(open, func(o *experiment.Record) bool { return o.Kind == r.Kind && o.Name == r.Name && o.Ended == 0 }); i >= 0 {
			r = open[i]
		}
		r.List, r.Sent = list, r.Sent+sent
		return s.put(c, r)
	})
}

// Progress says how far the open experiments are counted, and how the adaptive ones split.
func (s *Experiments) Progress(ctx context.Context) (experiment.Progress, error) {
	return s.progress(s.db.reader(ctx))
}

func (s *Experiments) progress(c conn) (p experiment.Progress, err error) {
	data, err := s.all.Notes.readNote(c, progressNote)
	if errors.Is(err, site.ErrNotFound) {
		return p, nil
	} else if err != nil {
		return p, err
	}
	return p, json.Unmarshal(data, &p)
}

// Ledger reads the open experiments, with the settings of the same moment.
func (s *Experiments) Ledger(ctx context.Context) (l experiment.Ledger, settings site.Settings, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) (err error) {
		if l.Open, err = s.open(c); err != nil {
			return err
		}
		if l.Progress, err = s.progress(c); err != nil {
			return err
		}
		l.Erasures = row.Erasures
		settings, _, err = s.all.Settings.readSettings(c)
		return err
	})
	return l, settings, err
}

// Events returns some of the events after a position, imported ones too, in commit order.
// Up to upTo, they are all that can matter to the given experiments.
func (s *Experiments) Events(ctx context.Context, after site.Position, reading []*experiment.Record) (events []site.Event, upTo site.Position, err error) {
	const atLeast = 20_000
	since := experiment.Earliest(reading)
	anyTime := slices.ContainsFunc(reading, func(r *experiment.Record) bool { return r.Kind == site.OfCampaign })
	wanted := func(h *header) bool {
		return h.kind == posted && anyTime || (h.kind == posted || h.kind == imported) && h.newest >= since
	}
	err = s.blocks.withIndex(ctx, func(c conn, row siteRow, v *blockIndex) error {
		st, err := s.all.Events.readStretch(c, row, v, after, atLeast, wanted)
		if err == nil {
			events, upTo = st.events, st.upTo
		}
		return err
	})
	return events, upTo, err
}

// Prepare gives a count the links and the participants that it needs.
func (s *Experiments) Prepare(ctx context.Context, count *experiment.Count) error {
	c := s.db.reader(ctx)
	count.Links = site.Links{}
	for q := range among(c, `SELECT * FROM links WHERE site + 0 = $1 AND visitor IN %s`, s.id, count.Visitors()) {
		links, err := readLinks(q)
		if maps.Copy(count.Links, links); err != nil {
			return err
		}
	}
	return s.participants(c, count.Keys(), count.People)
}

func storedKeys(keys []site.PersonKey) []int64 {
	stored := make([]int64, len(keys))
	for i, key := range keys {
		stored[i] = int64(key)
	}
	return stored
}

func (s *Experiments) participants(c conn, keys []site.PersonKey, into map[site.PersonKey]*experiment.Participant) error {
	var key int64
	var data []byte
	for q := range among(c, `SELECT * FROM participants WHERE site + 0 = $1 AND person IN %s`, s.id, storedKeys(keys)) {
		err := q.eachSound("participants", func() error {
			p := new(experiment.Participant)
			into[site.PersonKey(key)] = p
			return json.Unmarshal(data, p)
		}, new(int64), &key, new(int64), &data)
		if err != nil {
			return err
		}
	}
	return nil
}

// Save stores a count whole or not at all: the ledger's progress, and the records and people that changed.
func (s *Experiments) Save(ctx context.Context, l *experiment.Ledger, changed []*experiment.Record, people map[site.PersonKey]*experiment.Participant) error {
	var rows []any
	var gone []site.PersonKey
	for _, key := range slices.Sorted(maps.Keys(people)) {
		if p := people[key]; p.Empty() {
			gone = append(gone, key)
		} else if data, err := json.Marshal(p); err != nil {
			return err
		} else {
			rows = append(rows, s.id, int64(key), int64(p.Latest), data)
		}
	}
	l.Turn++
	progress, err := json.Marshal(l.Progress)
	if err != nil {
		return err
	}
	return s.step(ctx, func(c conn, row *siteRow) error {
		if stored, err := s.progress(c); err != nil || stored.Turn+1 != l.Turn || row.Erasures != l.Erasures {
			return cmp.Or(err, ErrStaleLedger)
		}
		for _, r := range changed {
			if err := s.put(c, r); err != nil {
				return err
			}
		}
		_, err := c.put(`INSERT INTO participants VALUES %s ON CONFLICT (person, site) DO UPDATE
			SET latest = excluded.latest, data = excluded.data, checksum = excluded.checksum`, 4, rows...)
		if err == nil {
			_, err = s.forget(c, gone)
		}
		return cmp.Or(err, s.all.Notes.putNote(c, progressNote, progress))
	})
}

// forget leaves the sums as they are, since they name nobody.
func (s *Experiments) forget(c conn, keys []site.PersonKey) (int64, error) {
	return execAmong(c, `DELETE FROM participants WHERE site + 0 = $1 AND person IN %s`, s.id, storedKeys(keys))
}

// Expire forgets the participants who have done nothing since a time. The sums keep what they did.
func (s *Experiments) Expire(ctx context.Context, before site.Time) error {
	const atOnce = 4 << 10
	for {
		keys, err := list[int64](s.db.reader(ctx).query(`SELECT person FROM participants WHERE site = $1 AND latest < $2 LIMIT $3`, s.id, int64(before), atOnce))
		if err != nil || len(keys) == 0 {
			return err
		}
		err = s.step(ctx, func(c conn, _ *siteRow) error {
			_, err := execAmong(c, `DELETE FROM participants WHERE site + 0 = $1 AND person IN %s`, s.id, keys)
			return err
		})
		if err != nil {
			return err
		}
	}
}
