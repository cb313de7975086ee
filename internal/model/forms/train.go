package forms

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/logitboost"
	"example.com/usher/internal/site"
)

// A Model is what a site's submissions teach about how far to trust a guess. It
// holds no value and no user. The zero Model uses the built-in confidence.
type Model struct {
	Entries int     // the submissions that training read
	Fields  []Field // those submitted often enough to learn from, by form and name
	Learner logitboost.Model
}

// A Field is one field of one form.
type Field struct {
	Form, Name string
	Repeats    float32 // how often, across the site, it holds what it held in the user's entry before
	Remark     bool    // it identifies nothing, as most of the users' histories that could tell have shown
}

func byName(a, b Field) int { return cmp.Or(cmp.Compare(a.Form, b.Form), cmp.Compare(a.Name, b.Name)) }

// A fieldProfile tells the learner which field it is rating, and given which.
type fieldProfile struct {
	repeats float32 // the field's
	typed   float32 // the least of the typed fields', which is the most telling one's
}

// profile also reports whether the model knows the field and all the typed ones.
func (m *Model) profile(form string, c *column, typed []typedValue) (p fieldProfile, known bool) {
	p.repeats, p.typed = m.repeats(form, c.field), 2
	for _, t := range typed {
		p.typed = min(p.typed, m.repeats(form, t.field))
	}
	return p, p.repeats != unknown && p.typed != unknown
}

func (m *Model) repeats(form, name string) float32 {
	if field, ok := m.field(form, name); ok {
		return field.Repeats
	}
	return unknown
}

func (m *Model) field(form, name string) (Field, bool) {
	if i, ok := slices.BinarySearchFunc(m.Fields, Field{Form: form, Name: name}, byName); ok {
		return m.Fields[i], true
	}
	return Field{}, false
}

const (
	// A field is learned from once minFieldUsers have submitted it, minFieldEntries
	// times after their first. Fewer would make one user's habits everyone's.
	minFieldUsers   = 5
	minFieldEntries = 200
	// heldOutShare is the latest part of the replay, which decides when learning stops.
	heldOutShare = 0.1
	// replayedValues is about how many submitted values are replayed, which bounds time and memory.
	replayedValues = 100_000
)

// Train replays a sample of the submissions, each with only the same user's earlier
// ones to go by, blank and partly typed, and learns which guesses came true. It calls
// scan twice, and does not depend on the order in which users come.
func Train(ctx context.Context, scan func(each func(entries []site.Event) error) error, s site.FormSettings) (*Model, error) {
	eachLedger := func(visit func(entries []site.Event, l ledger)) error {
		return scan(func(entries []site.Event) error {
			if len(entries) > 0 {
				visit(entries, newLedger(entries).listed(s.Rules[entries[0].Name]))
			}
			return ctx.Err()
		})
	}
	c := census{fields: map[Field]fieldCounts{}}
	if err := eachLedger(c.add); err != nil {
		return nil, err
	}
	m, values := c.model()
	if values == 0 {
		return m, nil
	}
	r := replay{model: m, settings: s, share: replayedValues / float64(values)}
	if err := eachLedger(r.add); err != nil {
		return nil, err
	}
	examples, heldOut := r.split()
	options := logitboost.Options{MaxTrees: 200, Rate: 0.08, Sample: 0.3, Seed: 1}
	var err error
	if m.Learner, err = logitboost.Fit(ctx, examples, heldOut, options); err != nil {
		return nil, err
	}
	return m, nil
}

// A census counts how each field is used.
type census struct {
	entries int
	fields  map[Field]fieldCounts
}

type fieldCounts struct {
	users, values, repeats int
	verdicts, remarks      int // of learnRoles
}

func (c *census) add(entries []site.Event, l ledger) {
	c.entries += len(entries)
	verdicts := l.learnRoles()
	for _, col := range l.columns {
		key := Field{Form: entries[0].Name, Name: col.field}
		counts := c.fields[key]
		counts.users++
		if isRemark, judged := verdicts[col.field]; judged {
			counts.verdicts, counts.remarks = counts.verdicts+1, counts.remarks+int(one(isRemark))
		}
		for row := 1; row < len(col.cells); row++ {
			if col.cells[row] != empty {
				counts.values++
				counts.repeats += int(one(col.cells[row] == col.cells[row-1]))
			}
		}
		c.fields[key] = counts
	}
}

// model returns a model that has yet to learn, and the number of values in its fields.
func (c *census) model() (m *Model, values int) {
	m = &Model{Entries: c.entries}
	for field, counts := range c.fields {
		if counts.users >= minFieldUsers && counts.values >= minFieldEntries {
			field.Repeats = float32(counts.repeats) / float32(counts.values)
			field.Remark = counts.remarks >= minFieldUsers && 2*counts.remarks > counts.verdicts
			m.Fields, values = append(m.Fields, field), values+counts.values
		}
	}
	slices.SortFunc(m.Fields, byName)
	return m, values
}

// A replay gathers the learner's examples.
type replay struct {
	model    *Model
	settings site.FormSettings
	share    float64 // of the submissions to replay
	episodes []episode
}

// An episode holds the examples from one submission.
type episode struct {
	time     site.Time
	order    uint64 // settles ties in time
	examples []logitboost.Example
}

func (r *replay) add(entries []site.Event, l ledger) {
	form, user := entries[0].Name, entries[0].User
	l.assignRoles(r.model, form)
	random := rand.New(rand.NewPCG(xxhash.Sum64String(form), xxhash.Sum64String(user)))
	for row := 1; row < len(l.times); row++ {
		if random.Float64() >= r.share {
			continue
		}
		e := episode{time: l.times[row], order: random.Uint64()}
		past := l.rows(max(row-remembered(r.settings, form), 0), row)
		for _, typed := range typings(l, past, row, random) {
			at := newSituation(past, typed, e.time)
			if len(typed) > 0 && len(at.typed) == 0 {
				continue // it would repeat the blank form
			}
			for i := range past.columns {
				c := &past.columns[i]
				if profile, known := r.model.profile(form, c, at.typed); known && !at.isShown(c) {
					for _, g := range at.guesses(c, profile) {
						e.examples = append(e.examples, logitboost.Example{Features: g.signals, Prior: g.prior, Outcome: g.id == l.columns[i].cells[row]})
					}
				}
			}
		}
		r.episodes = append(r.episodes, e)
	}
}

// typings returns the states in which a row is replayed: blank, and with some of its
// values typed. Entries don't tell the order of typing, so that is drawn at random.
func typings(l, past ledger, row int, random *rand.Rand) [][]typedValue {
	var values []typedValue
	for _, i := range random.Perm(len(l.columns)) {
		if id := l.columns[i].cells[row]; id != empty {
			values = append(values, typedValue{column: &past.columns[i], id: id, text: l.columns[i].texts[id]})
		}
	}
	if len(values) < 2 {
		return [][]typedValue{nil}
	}
	typed := 1
	if random.IntN(4) == 0 {
		typed += random.IntN(len(values) - 1)
	}
	return [][]typedValue{nil, values[:typed]}
}

// split parts the examples by time.
func (r *replay) split() (earlier, latest []logitboost.Example) {
	slices.SortFunc(r.episodes, func(a, b episode) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.order, b.order)) })
	for i, e := range r.episodes {
		if float64(i) < (1-heldOutShare)*float64(len(r.episodes)) {
			earlier = append(earlier, e.examples...)
		} else {
			latest = append(latest, e.examples...)
		}
	}
	return earlier, latest
}
