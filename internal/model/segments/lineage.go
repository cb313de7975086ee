package segments

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// mostDormant bounds the segments that are gone but remembered, in case they return. One that is in use is never forgotten.
const mostDormant = 16

// A lineage is what one training tells the next.
type lineage struct {
	Issued     int         `json:"issued"` // the number of the last id that was given out
	Calendar   calendar    `json:"calendar"`
	Classifier *Classifier `json:"classifier,omitzero"` // of the initial classes, which may be kept
	Rule       ruleChoice  `json:"rule,omitzero"`       // of the rounds, which may be kept too
	generation

	// Start is what the last training started from, and Data a fingerprint of what it read.
	// On the same data the next one starts from the same, and so ends the same.
	Start generation `json:"start,omitzero"`
	Data  string     `json:"data,omitzero"`
}

type ruleChoice struct {
	Name     string  `json:"name"`
	Evidence float64 `json:"evidence,omitzero"`
}

func (c ruleChoice) is(t Trial) bool { return c == ruleChoice{t.Rule, t.Evidence} }

// A generation is the classes of one training.
type generation struct {
	Basis    Basis      `json:"basis,omitzero"`
	Evidence float64    `json:"evidence,omitzero"`
	Classes  []ancestor `json:"classes"`
}

// An ancestor is a class that some earlier training had.
type ancestor struct {
	ID      string `json:"id"` // empty for a class that was no segment
	Dormant bool   `json:"dormant,omitzero"`
	Into    string `json:"into,omitzero"` // the segment that took most of a dormant one's people
	signature
}

func (a ancestor) isSegment() bool { return a.ID != "" && !a.Dormant }

func readLineage(data []byte) (l lineage, err error) {
	if len(data) == 0 {
		return l, nil
	}
	if err := json.Unmarshal(data, &l); err != nil {
		return lineage{}, err
	}
	if c := l.Classifier; c != nil && c.AutoClass == nil && c.RPCL == nil {
		l.Classifier = nil
	}
	if l.Basis == "" { // the first release always started from registrations if it could
		if l.Basis = OnReading; l.Classifier != nil {
			l.Basis = OnRegistration
		}
	}
	return l, nil
}

func (l *lineage) write() []byte {
	data, _ := json.Marshal(l) // all its numbers are finite
	return data
}

// begin settles what a training on data with this fingerprint starts from.
func (l *lineage) begin(data string) {
	if data != l.Data {
		if l.Start, l.Data = (generation{}), data; l.Basis == OnReading {
			l.Start = l.generation
		}
	}
}

// issue returns an id that was never used.
func (l *lineage) issue() string {
	l.Issued++
	return "s" + strconv.Itoa(l.Issued)
}

// compareIDs puts segments before other classes, and s2 before s10.
func compareIDs(a, b string) int {
	return cmp.Or(cmp.Compare(b[0], a[0]), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// inUse finds the ids that the owner named, that an audience refers to, or whose mailing list somebody is on.
func (l *lineage) inUse(in *Input) map[string]bool {
	lists, used := map[string]bool{}, map[string]bool{}
	for _, u := range in.Users {
		for _, list := range u.Lists {
			lists[strings.ToLower(list)] = true
		}
	}
	for _, a := range l.Classes {
		if a.ID != "" && (in.Settings.Names[a.ID] != "" || slices.Contains(in.Targeted, a.ID) || lists[a.ID]) {
			used[a.ID] = true
		}
	}
	return used
}

// livingIn lists those of the last training's segments that are in a set, for a sentence.
func (l *lineage) livingIn(set map[string]bool) string {
	var ids []string
	for _, a := range l.Classes {
		if a.isSegment() && set[a.ID] {
			ids = append(ids, a.ID)
		}
	}
	slices.SortFunc(ids, compareIDs)
	return strings.Join(ids, ", ")
}
