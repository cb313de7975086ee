package segments

import (
	"fmt"
	"math"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// A Basis is what segments start from.
type Basis string

const (
	OnRegistration Basis = "registration"
	OnReading      Basis = "reading"
)

// A Report says how the segments came about. It holds the paper's tables.
type Report struct {
	Basis      Basis      `json:"basis"`
	Verdict    string     `json:"verdict"` // what the segments are worth, or why there are none
	Gain       Gain       `json:"gain"`
	ReturnGain Gain       `json:"return_gain"` // on later visits alone
	Unplaced   []Unplaced `json:"unplaced"`
	Alerts     []string   `json:"alerts,omitempty"` // about segments that are in use

	Users      int                 `json:"users"` // who took part in the rounds
	Attributes []attribute.Finding `json:"attributes"`

	Method     string       `json:"method"` // site.AutoClass or site.RPCL; empty if there are no initial classes
	MethodWhy  string       `json:"method_why"`
	Formless   bool         `json:"formless,omitzero"` // the registrations show no real groups, so few classes were taken
	Candidates []Candidate  `json:"candidates"`        // by method, then class count
	Tastes     []TasteCount `json:"tastes,omitempty"`  // by class count, where tastes were tried

	// Classes are the initial classes. Their order is
	// that of the rows and columns of each round's Transitions.
	Classes     []Class `json:"classes"`
	InitialGain Gain    `json:"initial_gain"`

	Rule    string             `json:"rule"` // site.Published or site.Bayesian
	RuleWhy string             `json:"rule_why"`
	Trials  []Trial            `json:"trials"` // the rules, as compared
	Rounds  []Round            `json:"rounds"`
	Outcome reclassify.Outcome `json:"outcome"`
	Sweep   []Trial            `json:"sweep"` // the published rule, with initial weights from 0 to 3

	Changes []Change `json:"changes"`
	Notices []string `json:"notices"` // whole sentences, for the owner
}

// A Gain says how much better people's classes predict their held-out requests than treating everyone alike does.
type Gain struct {
	Nats   float64 `json:"nats"`  // a request
	Error  float64 `json:"error"` // the standard error of Nats
	People int     `json:"people"`
}

func gainOf(m tastes.Mean) Gain { return Gain{m.Value(), m.Error(), int(m.Count)} }

// Tested reports whether enough people were tested for the figure to mean anything.
func (g Gain) Tested() bool { return g.People >= leastTested }

// String gives the gain as a likelihood ratio, with two standard errors either side.
func (g Gain) String() string {
	return fmt.Sprintf("%.2f times as well (%.2f to %.2f)", math.Exp(g.Nats), math.Exp(g.Nats-2*g.Error), math.Exp(g.Nats+2*g.Error))
}

// Unplaced are the people who are in no segment for one reason.
type Unplaced struct {
	Why string `json:"why"`
	Group
}

// A Candidate is one clustering of the registrations.
type Candidate struct {
	Method  string  `json:"method"`
	Classes int     `json:"classes"` // asked for
	Found   int     `json:"found"`   // that have members
	CIndex  float64 `json:"c_index"`
	Score   float64 `json:"score,omitzero"`   // AutoClass's log marginal likelihood, if newly fitted
	Refused string  `json:"refused,omitzero"` // why it can't be chosen
	Best    bool    `json:"best,omitzero"`    // of its method
	Chosen  bool    `json:"chosen,omitzero"`
}

// A TasteCount is one number of tastes, as tried on held-out people.
type TasteCount struct {
	Classes  int     `json:"classes"`
	Evidence float64 `json:"evidence"` // the weight of one request
	Gain     float64 `json:"gain"`     // over one taste, in the log likelihood of a request
	Chosen   bool    `json:"chosen,omitzero"`
}

// A Class is an initial class, with its size before and after the rounds.
type Class struct {
	ID     string `json:"id"`
	Before int    `json:"before"`
	After  int    `json:"after"`
}

// A Round is one re-classification.
type Round struct {
	End         site.Time   `json:"end"`         // of its period
	Moves       [][]int     `json:"moves"`       // users, by the class they had and the one they got
	Transitions [][]float64 `json:"transitions"` // Moves as shares of each row
	Moved       float64     `json:"moved"`       // the share of users who changed class
}

// A Trial is a rule's run through the rounds, on a sample where there are many users.
type Trial struct {
	Rule          string             `json:"rule"`
	InitialWeight float64            `json:"initial_weight"`    // of the published rule
	Evidence      float64            `json:"evidence,omitzero"` // the Bayesian rule's weight of one request
	Moved         []float64          `json:"moved"`             // by round
	Gain          Gain               `json:"gain,omitzero"`     // of its final classes
	Chosen        bool               `json:"chosen,omitzero"`
	Outcome       reclassify.Outcome `json:"outcome"`
}

// A Change is the beginning or the end of a segment.
type Change struct {
	Kind  ChangeKind `json:"kind"`
	ID    string     `json:"id"`
	Other string     `json:"other,omitzero"` // what split off it, or took its place
}

// ChangeKind says what happened to a segment.
type ChangeKind string

const (
	Appeared ChangeKind = "appeared"
	Split    ChangeKind = "split"
	Merged   ChangeKind = "merged"  // most of its people went to one segment
	Retired  ChangeKind = "retired" // they scattered, or left
)

func (c Change) String() string {
	switch c.Kind {
	case Split:
		return fmt.Sprintf("%s split off from %s", c.Other, c.ID)
	case Merged:
		return fmt.Sprintf("%s ended, and most of its people went to %s", c.ID, c.Other)
	case Retired:
		return c.ID + " ended, since its people no longer stand apart"
	}
	return c.ID + " is new"
}

func (r *Report) notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}
