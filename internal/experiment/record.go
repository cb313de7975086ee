package experiment

import (
	"slices"

	"example.com/usher/internal/site"
)

// creditFor is how long a mailing is credited with visits, and with what those people go on to do.
const creditFor = 7 * site.Day

// A Record is an experiment with its sums. It names nobody, and is kept for good.
type Record struct {
	ID       int64 `json:"id"`
	Revision int64 `json:"revision"` // grows whenever it is stored
	site.Experiment

	// It takes the events that were committed after From and, once it has ended, up to Until.
	From   site.Position `json:"from"`
	Until  site.Position `json:"until,omitzero"`
	Ended  site.Time     `json:"ended,omitzero"`
	Closed bool          `json:"closed,omitzero"` // it has ended, and all its events are counted
	// Earliest is its start, or the time of an exposure that was dated before that.
	Earliest site.Time `json:"earliest"`

	List      string `json:"list,omitempty"`     // that a mailing went to
	Sent      int    `json:"sent,omitzero"`      // mails
	Anonymous int    `json:"anonymous,omitzero"` // exposures that named nobody
	Tally     Tally  `json:"tally,omitempty"`
}

// NewRecord begins an experiment when the site's events have reached a position.
// A hold-out goes by its time alone, since its groups can be worked out for any past event.
func NewRecord(x site.Experiment, position site.Position) *Record {
	if x.Kind == site.OfHoldout {
		position = 0
	}
	return &Record{Experiment: x, From: position, Earliest: x.Since.Time()}
}

// primaryGoal is "" for a hold-out that was given none, and for a mailing.
func (r *Record) primaryGoal() string {
	if r.Goal == "" && r.Kind == site.OfCampaign {
		return Click
	}
	return r.Goal
}

// covers reports whether an event was committed before the experiment ended.
func (r *Record) covers(position site.Position) bool { return r.Ended == 0 || position <= r.Until }

// Changes compares the open records with the settings. It lists the experiments that
// have no record yet, and the records whose experiments are over.
func Changes(open []*Record, s *site.Settings, now site.Time) (begun []site.Experiment, over []*Record) {
	begun = s.Experiments(now)
	for _, r := range open {
		i := slices.IndexFunc(begun, func(x site.Experiment) bool { return x.Same(&r.Experiment) })
		switch {
		case r.Ended != 0:
		case i >= 0:
			begun = slices.Delete(begun, i, i+1)
		case r.Kind != site.OfMailing || now-r.Since.Time() > creditFor:
			over = append(over, r)
		}
	}
	return begun, over
}

// Progress is what the counting has reached, for each open experiment by its id.
type Progress struct {
	Turn   int64                   `json:"turn"` // grows whenever it is stored
	Read   map[int64]site.Position `json:"read"`
	Splits map[int64]Split         `json:"splits"` // of the adaptive ones
}

// A Ledger is the open experiments as they stood at one moment.
type Ledger struct {
	Open []*Record
	Progress
	Erasures int64 // the site's
}

// Behind lists the experiments that have read the fewest events, with the positions
// between which they must read to be level with the next. upTo is 0 if all are level.
func (l *Ledger) Behind() (behind []*Record, after, upTo site.Position) {
	var positions []site.Position
	for _, r := range l.Open {
		positions = append(positions, max(l.Read[r.ID], r.From))
	}
	after = slices.Min(positions)
	for i, position := range positions {
		if position == after {
			behind = append(behind, l.Open[i])
		} else if upTo == 0 || position < upTo {
			upTo = position
		}
	}
	return behind, after, upTo
}

// Advance notes that some experiments have read up to a position, and that others' sums changed.
// It returns the records that must be stored.
func (l *Ledger) Advance(read []*Record, upTo site.Position, changed []*Record) []*Record {
	if l.Read == nil {
		l.Read, l.Splits = map[int64]site.Position{}, map[int64]Split{}
	}
	for _, r := range changed {
		if r.Adaptive {
			l.Splits[r.ID] = r.Split()
		}
	}
	for _, r := range read {
		if l.Read[r.ID] = upTo; r.Ended == 0 || upTo < r.Until {
			continue
		}
		delete(l.Read, r.ID)
		delete(l.Splits, r.ID)
		if r.Closed = true; !slices.Contains(changed, r) {
			changed = append(changed, r)
		}
	}
	l.Open = slices.DeleteFunc(l.Open, func(r *Record) bool { return r.Closed })
	return changed
}
