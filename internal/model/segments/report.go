package segments

import (
	"fmt"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

// The Methods of a site without usable registrations.
const (
	ByNavigation = "navigation" // the initial classes are the navigation clusters
	ByTastes     = "tastes"     // there is one cluster, but people differ in the categories that they read
)

// A Report says how the segments came about. It holds the paper's tables.
type Report struct {
	Users      int                 `json:"users"` // who took part in the rounds
	Attributes []attribute.Finding `json:"attributes"`

	Method     string       `json:"method"` // site.AutoClass, site.RPCL, ByNavigation or ByTastes
	MethodWhy  string       `json:"method_why"`
	Formless   bool         `json:"formless,omitzero"` // the registrations show no real groups, so few classes were taken
	Candidates []Candidate  `json:"candidates"`        // by method, then class count
	Tastes     []TasteCount `json:"tastes,omitempty"`  // by class count, where tastes were tried

	// Classes are the initial classes, then any that split off. Their order is
	// that of the rows and columns of each round's Transitions.
	Classes []Class `json:"classes"`

	Rule    string             `json:"rule"` // site.Published or site.Bayesian
	RuleWhy string             `json:"rule_why"`
	Trials  []Trial            `json:"trials"` // both rules, as compared
	Rounds  []Round            `json:"rounds"`
	Outcome reclassify.Outcome `json:"outcome"`
	Sweep   []Trial            `json:"sweep"` // the published rule, with initial weights from 0 to 3

	Changes []Change `json:"changes"`
	Notices []string `json:"notices"` // whole sentences, for the owner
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
	Classes int     `json:"classes"`
	Gain    float64 `json:"gain"` // over one taste, in the log likelihood of a request
	Chosen  bool    `json:"chosen,omitzero"`
}

// A Class is a segment, or was one, with its size before and after the rounds.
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
	InitialWeight float64            `json:"initial_weight"` // of the published rule
	Moved         []float64          `json:"moved"`          // by round
	LogLikelihood float64            `json:"log_likelihood"` // a request, in each next period; 0 if there was none
	Outcome       reclassify.Outcome `json:"outcome"`
}

// A Change is the beginning or the end of a segment.
type Change struct {
	Kind  reclassify.ChangeKind `json:"kind"`
	ID    string                `json:"id"`
	Other string                `json:"other,omitzero"` // what split off it, or took its place
}

// Appeared is the change of a class that the last training did not have.
const Appeared reclassify.ChangeKind = "appeared"

func (c Change) String() string {
	switch c.Kind {
	case reclassify.Split:
		return fmt.Sprintf("%s was large and mixed, and %s split off", c.ID, c.Other)
	case reclassify.Merged:
		return fmt.Sprintf("%s emptied, and merged into %s", c.ID, c.Other)
	case reclassify.Retired:
		return c.ID + " was retired"
	}
	return c.ID + " is new"
}

func (r *Report) notice(format string, args ...any) {
	r.Notices = append(r.Notices, fmt.Sprintf(format, args...))
}
