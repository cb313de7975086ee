package engine

import (
	"cmp"

	"example.com/usher/internal/site"
)

// A Request asks what to offer someone on a page.
type Request struct {
	Access Access
	Person site.Person
	Page   string   // a path or a URL
	Links  []string // to rate
	// History lists earlier pages of this session, oldest first, for a caller with no id.
	History []string
	Time    site.Time
	Limit   int // of each list; 0 means 10

	Category, Prefix, Filter string // narrow the recommendations
	Shortcuts                bool
	Explain                  bool
	// Segment, an id, answers as for a newcomer of that segment.
	Segment string
	// Audience answers as if the person were in it.
	Audience string

	List       string   // the name of the one that Recommend makes
	Pages      []string // that it is about
	Candidates []string // if not nil, the only pages that it orders
	Exclude    []string
	Offset     int

	// Lists are more lists for the same person on the same page.
	Lists []Request
	// Slots are for campaigns to fill, whose audiences may go by the visit's Language.
	Slots    []string
	Language string
	// Charge, if set, is told of the steps that a filter takes when it is first run over the catalogue.
	Charge func(steps int)
}

// A Profile is what the store holds on the person who is asked about.
type Profile struct {
	Views     []View     // oldest first
	Feedback  []Feedback // oldest first
	Actions   []Action   // oldest first
	Shown     []Action   // the impressions of campaigns, oldest first
	User      site.User
	Audiences []string // of those with pins or boosts of their own, the ones that the person is in
}

// An Action is a search, a goal, an arrival with campaign parameters, or a variant's impression.
type Action struct {
	Time site.Time
	Type site.EventType
	Name string // the event's, or its Variant
}

// Feedback is a person's purchase, cart, like, dislike or rating. Its Interaction has no page number yet.
type Feedback struct {
	Page string
	site.Interaction
}

// Wanted reports whether the person bought the page, liked it or put it in their cart.
func (f *Feedback) Wanted() bool {
	return f.Quantity > 0 && f.Type != site.Dislike && f.Type != site.Rating
}

// A View is one page that a person viewed.
type View struct {
	Time           site.Time
	Page, Referrer string
}

func (r *Request) length() int { return cmp.Or(r.Limit, 10) }

// Check refuses a request that is past a limit.
func (r *Request) Check() error {
	if len(r.Links) > site.MaxRequestLinks {
		return site.Errorf(site.ErrInvalid, "the request has %d links; the limit is %d", len(r.Links), site.MaxRequestLinks)
	}
	if len(r.History) > site.MaxTrailSteps {
		return site.Errorf(site.ErrInvalid, "the history has %d pages; the limit is %d", len(r.History), site.MaxTrailSteps)
	}
	if n := max(len(r.Pages), len(r.Candidates), len(r.Exclude)); n > site.MaxRequestLinks {
		return site.Errorf(site.ErrInvalid, "the request has %d pages, candidates or exclusions; the limit is %d", n, site.MaxRequestLinks)
	}
	if n := max(len(r.Lists), len(r.Slots)); n > site.MaxRequestLists {
		return site.Errorf(site.ErrInvalid, "the request has %d lists or slots; the limit is %d", n, site.MaxRequestLists)
	}
	for i := range r.Lists {
		if err := r.Lists[i].Check(); err != nil {
			return err
		}
	}
	if r.Offset < 0 || r.Offset > site.MaxListOffset {
		return site.Errorf(site.ErrInvalid, "offset is %d; it must be from 0 to %d", r.Offset, site.MaxListOffset)
	}
	if r.Limit < 0 || r.Limit > site.MaxListLength {
		return site.Errorf(site.ErrInvalid, "limit is %d; it must be from 1 to %d", r.Limit, site.MaxListLength)
	}
	return cmp.Or(site.CheckText("the prefix", r.Prefix, site.MaxAddressBytes), r.Person.Check())
}
