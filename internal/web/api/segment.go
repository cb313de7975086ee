package api

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"example.com/usher/internal/site"
)

// segmentRoutes speak Segment's HTTP tracking API, so that a back end that uses
// its libraries, or RudderStack's, only changes the host.
func segmentRoutes() []route {
	segment := func(name string) route {
		return route{method: http.MethodPost, path: "/v1/" + name, id: "segment-" + name, writeKey: true, summary: "Segment's " + name + " call."}
	}
	list := []route{handle(func(c *call, b *SegmentBatch) (*SegmentReply, error) { return trackAll(c, b.Batch, b.Context) }, segment("batch"))}
	for _, kind := range []string{"page", "track", "identify", "alias"} {
		list = append(list, handle(func(c *call, m *SegmentMessage) (*SegmentReply, error) {
			m.Type = kind
			reply, err := trackAll(c, []SegmentMessage{*m}, SegmentContext{})
			if err == nil && len(reply.Skipped) > 0 {
				err = site.Errorf(site.ErrInvalid, "%s", reply.Skipped[0])
			}
			return reply, err
		}, segment(kind)))
	}
	return list
}

// A SegmentBatch holds messages of any type.
type SegmentBatch struct {
	Batch   []SegmentMessage `json:"batch"`
	Context SegmentContext   `json:"context,omitzero"`
}

// A SegmentMessage lists the fields that Usher reads. The client's address is not among them.
type SegmentMessage struct {
	Type        string           `json:"type,omitzero"`
	MessageID   Scalar           `json:"messageId,omitzero"`
	AnonymousID Scalar           `json:"anonymousId,omitzero"`
	UserID      Scalar           `json:"userId,omitzero"`
	PreviousID  Scalar           `json:"previousId,omitzero"`
	Timestamp   Trait            `json:"timestamp,omitzero"`
	Original    Trait            `json:"originalTimestamp,omitzero"`
	Event       string           `json:"event,omitzero"`
	Properties  SegmentPage      `json:"properties,omitzero"`
	Traits      map[string]Trait `json:"traits,omitzero"`
	Context     SegmentContext   `json:"context,omitzero"`
}

// SegmentContext is what a library adds to a message.
type SegmentContext struct {
	Page   SegmentPage      `json:"page,omitzero"`
	Traits map[string]Trait `json:"traits,omitzero"`
}

// SegmentPage says where a message comes from.
type SegmentPage struct {
	URL      Trait `json:"url,omitzero"`
	Path     Trait `json:"path,omitzero"`
	Search   Trait `json:"search,omitzero"`
	Referrer Trait `json:"referrer,omitzero"`
	Query    Trait `json:"query,omitzero"`
}

// A Trait is a Scalar that reads an object or an array, such as a postal address, as empty.
type Trait string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Trait) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		return d.SkipValue()
	}
	return json.UnmarshalDecode(d, (*Scalar)(t))
}

// A SegmentReply names the messages that were of no use. The others are stored.
type SegmentReply struct {
	Success bool     `json:"success"`
	Skipped []string `json:"skipped,omitzero"`
}

// trackAll skips a bad message rather than refuse its batch, which those libraries would then drop whole.
func trackAll(c *call, messages []SegmentMessage, shared SegmentContext) (*SegmentReply, error) {
	if len(messages) > site.MaxBatchEvents {
		return nil, site.Errorf(site.ErrInvalid, "the batch has %d messages; the limit is %d", len(messages), site.MaxBatchEvents)
	}
	reply := &SegmentReply{Success: true}
	var events []site.Event
	for i, m := range messages {
		m.Context.Page = cmp.Or(m.Context.Page, shared.Page)
		event, err := m.event()
		if err == nil {
			err = c.Refuses(event)
		}
		if err == nil && m.Type == "identify" && event.User != "" {
			err = c.UpdateUser(c.ctx, event.User, m.addTraits)
		}
		switch {
		case errors.Is(err, site.ErrInvalid):
			reply.Skipped = append(reply.Skipped, fmt.Sprintf("message %d: %v", i+1, err))
		case err != nil:
			return nil, err
		default:
			events = append(events, event)
		}
	}
	if len(reply.Skipped) > 0 {
		// The libraries show nobody a successful reply.
		c.api.skipLog.Do(func() {
			c.api.service.Log().Warn("skipping Segment messages; the reply's \"skipped\" says why", "site", c.Site.Name(), "messages", len(reply.Skipped))
		})
	}
	_, err := c.Record(c.ctx, events)
	return reply, err
}

func (m *SegmentMessage) event() (site.Event, error) {
	e := site.Event{ID: string(m.MessageID), Person: site.Person{Visitor: string(m.AnonymousID), User: string(m.UserID)}}
	if stamp := string(cmp.Or(m.Timestamp, m.Original)); stamp != "" {
		at, err := time.Parse(time.RFC3339, stamp)
		if err != nil {
			return e, site.Errorf(site.ErrInvalid, "the timestamp is not an RFC 3339 time")
		}
		e.Time = timeOf(&at)
	}
	switch m.Type {
	case "page":
		e.Page = cmp.Or(m.Properties.address(), m.Context.Page.address())
		e.Referrer = string(cmp.Or(m.Properties.Referrer, m.Context.Page.Referrer))
	case "track":
		e.Type, e.Name, e.Page = site.Goal, m.Event, m.Context.Page.address()
		if query := string(m.Properties.Query); query != "" && strings.Contains(strings.ToLower(m.Event), "search") {
			e.Type, e.Name = site.Query, query
		}
	case "identify":
		e.Type = site.Identify
	case "alias":
		e.Type, e.Visitor = site.Identify, string(m.PreviousID)
	default:
		return e, site.Errorf(site.ErrInvalid, "the type %q is none of page, track, identify and alias", m.Type)
	}
	return e, nil
}

func (p SegmentPage) address() string {
	if p.URL != "" || p.Path == "" {
		return string(p.URL)
	}
	return string(p.Path + p.Search)
}

func (m *SegmentMessage) addTraits(u *site.User) {
	traits := map[string]Trait{}
	maps.Copy(traits, m.Context.Traits)
	maps.Copy(traits, m.Traits)
	for name, value := range traits {
		switch {
		case value == "" || name == "ip" || name == "address":
		case name == "email":
			u.Email = string(value)
		case u.Attributes == nil:
			u.Attributes = site.Attributes{name: string(value)}
		default:
			u.Attributes[name] = string(value)
		}
	}
}
