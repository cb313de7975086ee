// Package segments sorts a site's people into classes, which start from
// registration data or from what people read, whichever better predicts what
// they read next. docs/methods/segments.md describes the method.
package segments

import (
	"slices"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is what training reads. The settings must have passed their check.
type Input struct {
	Users    []site.User
	History  *session.History
	Topics   Topics
	Wording  func(site.PageID) content.Wording // empty for a page that may be someone's private one
	Lineage  []byte                            // the last model's, or nil
	Settings site.SegmentSettings
	Targeted []string // the ids that the owner's audiences refer to
	RoundNow bool     // close the running period too, and hold its round
	// Each, unless it is nil, is shown everyone, which spares the caller a pass over the history.
	Each func(*session.Person)
	// Counted, unless it is nil, is given the population that the model reports on.
	Counted func(*Population)
}

// Topics say what pages and queries are about, by index into Names.
type Topics struct {
	Names   []string
	Origins []string // as in package content; nil if the pages declare them all
	OfPage  func(site.PageID) []int
	Kind    func(site.PageID) site.PageKind
	OfQuery func(string) []int
}

// A Segment is a class of people.
type Segment struct {
	ID         string
	Name       string // generated, for the owner
	PublicName string // the same, unless that holds an address
	Group
	Gain       Gain
	Traits     []string      // what sets it apart, in words
	Categories []int         // its own, best first
	Pages      []site.PageID // typical, best first; several members viewed each
	Moves      []Move        // of a sample of its members
}

// A Move is from one page to the next. One from NoPage starts a session.
type Move struct {
	From, To site.PageID
	Count    float32
}

// A Group is some people, with what they did for the site.
type Group struct {
	Size    int     `json:"size"`
	Share   float64 `json:"share"` // of everyone
	Goals   []Goal  `json:"goals,omitempty"`
	Buyers  int     `json:"buyers,omitzero"`
	Revenue float64 `json:"revenue,omitzero"` // of purchases, less returns
}

// A Goal is one that some of a group reached.
type Goal struct {
	Name   string  `json:"name"`
	People int     `json:"people"`
	Value  float64 `json:"value,omitzero"`
}

// None stands for no segment, or no class.
const None = -1

// A Model is a site's segments. It is immutable, and the zero Model has none.
type Model struct {
	Segments []Segment // largest first
	Report   Report

	Classifier Classifier
	Initial    []InitialClass
	Tastes     Tastes

	// Users, in order, are those whom training placed; never visitors.
	Users       []site.PersonKey
	Assignments []Assignment

	// Lineage lets the next training keep the segments' ids. It is JSON that describes the classes, and names none of their members.
	Lineage []byte
}

// An InitialClass is a class of registrations.
type InitialClass struct {
	ID      string // its segment's, where the segments started from these classes, and otherwise r1, r2 and so on
	Segment int    // of a member who has read nothing, or None
}

// An Assignment is a user's initial class and segment. Either may be None.
type Assignment struct{ Initial, Segment int8 }

// InitialOf returns the class of a registration, as an index into Initial, or None.
func (m *Model) InitialOf(a site.Attributes) int {
	if p, ok := m.Classifier.Schema.Encode(a); ok {
		return m.Classifier.ofPoint(p)
	}
	return None
}

// OfUser is Of for a user whose trail is not at hand.
func (m *Model) OfUser(u site.User) int { return m.Of(u, nil, Topics{}) }

// Of returns anyone's segment, as an index into Segments, or None. A visitor has the zero User.
// A user stays where training placed them, and everyone else goes by the trail's latest pages.
// Where the segments started from registrations, a new or an edited one is classified at once.
func (m *Model) Of(u site.User, trail site.Trail, topics Topics) int {
	if u.ID == "" {
		return m.OfUnplaced(None, trail, topics)
	}
	initial := m.InitialOf(u.Attributes)
	registered := initial != None && m.Report.Basis == OnRegistration
	if i, placed := slices.BinarySearch(m.Users, site.Person{User: u.ID}.Key()); placed && (!registered || initial == int(m.Assignments[i].Initial)) {
		return int(m.Assignments[i].Segment)
	}
	return m.OfUnplaced(initial, trail, topics)
}

// OfUnplaced is the segment of someone whom training has not placed, by their initial class, if any, and their trail.
func (m *Model) OfUnplaced(initial int, trail site.Trail, topics Topics) int {
	if initial != None && m.Report.Basis == OnRegistration && m.Initial[initial].Segment != None {
		return m.Initial[initial].Segment
	}
	segment, pages := m.Tastes.ofTrail(initial, trail, topics)
	if pages < leastPages && initial != None {
		return m.Initial[initial].Segment
	}
	return segment
}
