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

	Category, Prefix string // filter the recommendations
	Shortcuts        bool
	Explain          bool
	// Segment, an id, answers as for a newcomer of that segment.
	Segment string
}

// A Profile is what the store holds on the person who is asked about.
type Profile struct {
	Views []View // oldest first
	User  site.User
}

// A View is one page that a person viewed.
type View struct {
	Time           site.Time
	Page, Referrer string
}

// listLength checks a caller's limit.
func listLength(limit int) (int, error) {
	if limit < 0 || limit > site.MaxListLength {
		return 0, site.Errorf(site.ErrInvalid, "limit is %d; it must be from 1 to %d", limit, site.MaxListLength)
	}
	return cmp.Or(limit, 10), nil
}

// Check refuses a request that is past a limit.
func (r *Request) Check() error {
	if len(r.Links) > site.MaxRequestLinks {
		return site.Errorf(site.ErrInvalid, "the request has %d links; the limit is %d", len(r.Links), site.MaxRequestLinks)
	}
	if len(r.History) > site.MaxTrailSteps {
		return site.Errorf(site.ErrInvalid, "the history has %d pages; the limit is %d", len(r.History), site.MaxTrailSteps)
	}
	_, err := listLength(r.Limit)
	return cmp.Or(err, r.Person.Check())
}

// arrive ends the trail at a page, whether or not its view has been recorded yet.
func arrive(trail site.Trail, at site.Time, page site.PageID) site.Trail {
	if len(trail) > 0 {
		last := trail[len(trail)-1]
		if at = max(at, last.End()); last.Page == page && at-last.End() <= site.SessionGap {
			return trail
		}
	}
	return trail.Extend(at, page, site.NoPage)
}
