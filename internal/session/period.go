package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// A period is a span of time whose events are matched, and sorted by person.
type period struct {
	summary
	span
	id      int64         // of its checkpoint
	parts   [][]byte      // nil while they are in the checkpoint
	numbers []site.PageID // the census's, for each of Pages
}

func byTime(p, q *period) int { return cmp.Compare(p.from, q.from) }

// The parts of a period. The last ones are the buckets, each a list of pieces in order of key.
const (
	summaryPart = iota
	movesPart
	feedbackPart // has an empty piece for each person who gave any
	loosePart
	firstBucket
	parts = firstBucket + buckets
)

func partOf(key site.PersonKey) int { return firstBucket + bucketOf(key) }

// A summary is what is known of a period without reading its events.
type summary struct {
	TooLarge            bool // it has been halved, and has nothing else
	Events, Feedback    int
	Loose               int // events that named nobody
	First, Last         site.Time
	FirstView, LastView site.Time
	Robots, RobotViews  int
	Sources             Sources
	Clocks              Clocks
	Pages               []tabledPage
	Has                 [parts]bool
}

func (s *summary) count(key site.PersonKey, events []event) {
	if s.Events += len(events); key == 0 {
		s.Loose += len(events)
	}
	s.First, s.Last = earliest(s.First, events[0].time), max(s.Last, events[len(events)-1].time)
	for i := range events {
		if e := &events[i]; e.kind.IsFeedback() {
			s.Feedback++
		} else if e.kind == site.View && !e.onlyVouches {
			s.FirstView, s.LastView = earliest(s.FirstView, e.time), max(s.LastView, e.time)
		}
	}
}

// earliest takes 0 for no time.
func earliest(a, b site.Time) site.Time { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// looseEvents make one piece of those that named nobody.
const looseEvents = 4096

// seal makes the period. The builder can't be used afterwards.
func (b *Builder) seal() *period {
	p := &period{summary: summary{Sources: b.reported, Pages: b.pages.pages}, span: b.own, parts: make([][]byte, parts)}
	b.sort()
	b.flagRobots()
	if b.overlaps() {
		p.Clocks = b.matchSources()
		b.sort() // a prefetched page has moved to the time of its view
	}
	var events []event
	var encoded []byte
	add := func(part int, records []record) {
		events = b.appendOwn(events[:0], records)
		latest := events[max(0, len(events)-site.MaxPersonEvents):]
		if len(latest) == 0 {
			return
		}
		key, feedback := records[0].key, p.Feedback
		if p.count(key, latest); key != 0 && p.Feedback > feedback {
			p.parts[feedbackPart] = appendPiece(p.parts[feedbackPart], key, nil)
		}
		encoded = appendEvents(encoded[:0], latest)
		p.parts[part] = appendPiece(p.parts[part], key, encoded)
	}
	for i, bucket := range b.buckets {
		for records := range byPerson(bucket) {
			if b.isRobot(records) {
				p.countRobot(records)
			} else {
				add(firstBucket+i, records)
			}
		}
	}
	for records := range slices.Chunk(b.loose, looseEvents) {
		add(loosePart, records)
	}
	return p
}

// appendOwn appends those of the records that count in this period.
func (b *Builder) appendOwn(events []event, records []record) []event {
	for _, r := range records {
		if r.is(margin) || r.is(discarded) && !r.is(vouches) {
			continue
		}
		e := event{time: r.time, page: r.page, referrer: r.referrer, kind: r.kind, source: r.source, frequency: r.frequency, onlyVouches: r.is(discarded)}
		if r.kind != site.View {
			a := amount{name: r.referrer}
			if hasAmount(r.kind) {
				a = b.amounts[r.referrer]
			}
			if e.order, e.value, e.quantity = a.order, a.value, a.quantity; a.name != site.NoPage {
				e.name = b.names.Address(a.name)
			}
			e.onlyVouches = e.onlyVouches || a.order != 0 && b.orders[a.part(r.kind)] != r.source
		}
		events = append(events, e)
	}
	return events
}
