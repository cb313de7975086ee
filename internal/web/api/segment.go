package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// segmentRoutes speak Segment's HTTP tracking API, so that a back end that uses
// its libraries, or RudderStack's, only changes the address.
func segmentRoutes() (list []route) {
	segment := func(name string) route {
		return route{method: http.MethodPost, path: "/v1/" + name, id: "segment-" + name, writeKey: true, summary: "Segment's " + name + " call."}
	}
	for _, name := range []string{"batch", "import"} {
		list = append(list, handle(func(c *call, b *SegmentBatch) (*SegmentReply, error) { return trackAll(c, b.Batch, b.Context) }, segment(name)))
	}
	for _, kind := range []Trait{"page", "track", "identify", "alias"} {
		list = append(list, handle(func(c *call, m *SegmentMessage) (*SegmentReply, error) {
			m.Type = kind
			reply, err := trackAll(c, []SegmentMessage{*m}, SegmentContext{})
			if err == nil && reply.taken == 0 {
				err = site.Errorf(site.ErrInvalid, "%s", reply.Skipped[0])
			}
			return reply, err
		}, segment(string(kind))))
	}
	return list
}

// A SegmentReply names the messages, products and traits that were of no use. The others are stored.
type SegmentReply struct {
	Success bool     `json:"success"`
	Skipped []string `json:"skipped,omitzero"`

	taken int // events
}

// A tracker turns the messages of one request into events. It skips what is bad
// rather than refuse the batch, which those libraries would then drop whole.
type tracker struct {
	*call
	dates   *table.Dates
	message int // counted from 1
	events  []site.Event
	skipped []string
}

func trackAll(c *call, messages []SegmentMessage, shared SegmentContext) (*SegmentReply, error) {
	if len(messages) > site.MaxBatchEvents {
		return nil, site.Errorf(site.ErrInvalid, "the batch has %d messages; the limit is %d", len(messages), site.MaxBatchEvents)
	}
	dates, err := table.NewDates(table.Options{}, site.Now())
	if err != nil {
		return nil, err
	}
	t := tracker{call: c, dates: dates}
	for i := range messages {
		m := &messages[i]
		t.message, m.Context.Page = i+1, cmp.Or(m.Context.Page, shared.Page)
		if err := t.take(m); errors.Is(err, site.ErrInvalid) {
			t.skip(err)
		} else if err != nil {
			return nil, err
		}
	}
	if len(t.skipped) > 0 {
		// The libraries show nobody a successful reply.
		c.api.skipLog.Do(func() {
			c.api.service.Log().Warn("skipping Segment messages; the reply's \"skipped\" says why", "site", c.Site.Name(), "messages", len(t.skipped))
		})
	}
	for events := range slices.Chunk(t.events, site.MaxBatchEvents) { // an order is several
		if _, err := c.Record(c.ctx, events); err != nil {
			return nil, err
		}
	}
	return &SegmentReply{Success: true, Skipped: t.skipped, taken: len(t.events)}, nil
}

func (t *tracker) skip(why error) {
	if len(t.skipped) < site.MaxBatchEvents {
		t.skipped = append(t.skipped, fmt.Sprintf("message %d: %v", t.message, why))
	}
}

func (t *tracker) add(e site.Event) (taken bool) {
	if err := t.Site.Ingest.Refuses(t.Grant, e); err != nil {
		t.skip(err)
		return false
	}
	t.events = append(t.events, e)
	return true
}

func (t *tracker) take(m *SegmentMessage) error {
	if m.problem != nil {
		return m.problem
	}
	e := site.Event{ID: string(m.MessageID), Person: site.Person{Visitor: string(m.AnonymousID), User: string(m.UserID)}}
	if stamp := string(cmp.Or(m.Timestamp, m.Original)); stamp != "" {
		at, err := t.dates.Time(stamp)
		if err != nil {
			return site.Errorf(site.ErrInvalid, "the timestamp is not an ISO 8601 time")
		}
		e.Time = timeOf(new(at.UTC()))
	}
	switch m.Type {
	case "page":
		e.Page = cmp.Or(m.Properties.address(), m.Context.Page.address())
		e.Referrer = string(cmp.Or(m.Properties.Referrer, m.Context.Page.Referrer))
		t.add(e)
	case "track":
		t.track(m, e)
	case "identify":
		if e.Type = site.Identify; t.add(e) && e.User != "" {
			return t.setTraits(m, e.User)
		}
	case "alias":
		e.Type, e.Visitor = site.Identify, string(m.PreviousID)
		t.add(e)
	default:
		return site.Errorf(site.ErrInvalid, "the type %.40q is none of page, track, identify and alias", m.Type)
	}
	return nil
}

// setTraits adds a message's plain traits to a registration, and clears those that are null.
func (t *tracker) setTraits(m *SegmentMessage, user string) error {
	traits := map[string]*Trait{}
	maps.Copy(traits, m.Context.Traits)
	maps.Copy(traits, m.Traits)
	for _, name := range slices.Sorted(maps.Keys(traits)) {
		alone := site.User{ID: user}
		setTrait(&alone, name, traits[name])
		if err := alone.Check(); err != nil {
			t.skip(err)
			delete(traits, name)
		}
	}
	return t.UpdateUser(t.ctx, user, func(u *site.User) {
		for name, value := range traits {
			setTrait(u, name, value)
		}
	})
}

func setTrait(u *site.User, name string, value *Trait) {
	switch {
	case value == nil && name == "email":
		u.Email = ""
	case value == nil:
		delete(u.Attributes, name)
	case *value == "" || name == "ip" || name == "address":
	case name == "email":
		u.Email = string(*value)
	case u.Attributes == nil:
		u.Attributes = site.Attributes{name: string(*value)}
	default:
		u.Attributes[name] = string(*value)
	}
}
