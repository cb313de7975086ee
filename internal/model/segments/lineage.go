package segments

import (
	"cmp"
	"slices"
	"strconv"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/mining/reclassify"
)

const (
	sameClass   = 0.4 // the least overlap at which a class takes an earlier one's id
	mostDormant = 16  // classes that are gone but remembered, in case they return
)

// A lineage is what one training tells the next.
type lineage struct {
	Issued     int         `json:"issued"` // the number of the last id that was given out
	Calendar   calendar    `json:"calendar"`
	Classes    []ancestor  `json:"classes"`
	Classifier *Classifier `json:"classifier,omitzero"` // of the initial classes, which may be kept
}

// An ancestor is a class that some earlier training had.
type ancestor struct {
	ID      string `json:"id"`
	Dormant bool   `json:"dormant,omitzero"`
	signature
}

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
	return l, nil
}

func (l *lineage) write() []byte {
	data, _ := json.Marshal(l) // all its numbers are finite
	return data
}

// identify gives an id to each class that ever had a member, and reports the
// classes and their changes. It leaves the lineage ready for the next training.
func (t *training) identify(portraits []*portrait, living []int) []string {
	r, l := t.report, &t.lineage
	// Classes that have ended come last. They need ids too, for the rounds' tables.
	order := slices.Clone(living)
	for class, p := range portraits {
		if p.size == 0 && t.everUsed(class) {
			order = append(order, class)
		}
	}
	signatures := t.signatures(portraits)
	ids := l.match(signatures, order)

	var next []ancestor
	for _, class := range order {
		alive := portraits[class].size > 0
		if ids[class] == "" {
			l.Issued++
			ids[class] = "s" + strconv.Itoa(l.Issued)
			if len(l.Classes) > 0 && alive && !t.splitOff(class) {
				r.Changes = append(r.Changes, Change{Kind: Appeared, ID: ids[class]})
			}
		}
		next = append(next, ancestor{ids[class], !alive, signatures[class].brief()})
	}
	for _, a := range l.Classes {
		if slices.Contains(ids, a.ID) {
			continue
		}
		if !a.Dormant {
			r.Changes = append(r.Changes, Change{Kind: reclassify.Retired, ID: a.ID})
		}
		if a.Dormant = true; len(next) < len(order)+mostDormant {
			next = append(next, a)
		}
	}
	l.Classes = next

	for _, c := range t.changes {
		if ids[c.Class] != "" {
			r.Changes = append(r.Changes, Change{c.Kind, ids[c.Class], ids[c.Other]})
		}
	}
	return ids
}

func (t *training) everUsed(class int) bool {
	return slices.Contains(t.initial, class) ||
		slices.ContainsFunc(t.rounds, func(r reclassify.Round) bool {
			return slices.ContainsFunc(r.Moves, func(row []int) bool { return row[class] > 0 })
		})
}

func (t *training) splitOff(class int) bool {
	return slices.ContainsFunc(t.changes, func(c reclassify.Change) bool { return c.Kind == reclassify.Split && c.Other == class })
}

// match pairs classes with ancestors, the closest pair first, and returns the
// id that each class inherits, or "". order settles ties.
func (l *lineage) match(signatures []signature, order []int) []string {
	type pair struct {
		class   int
		id      string
		overlap float64
	}
	var pairs []pair
	for _, class := range order {
		for _, a := range l.Classes {
			if overlap := a.overlap(signatures[class]); overlap >= sameClass {
				// Of classes that are much alike, those of a like size pair up, and
				// an id in use goes before one that is not.
				now := signatures[class].Share
				overlap *= 3 + share(min(a.Share, now), max(a.Share, now))
				if a.Dormant {
					overlap *= 0.9
				}
				pairs = append(pairs, pair{class, a.ID, overlap})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.overlap, a.overlap) })
	ids := make([]string, len(signatures))
	for _, p := range pairs {
		if ids[p.class] == "" && !slices.Contains(ids, p.id) {
			ids[p.class] = p.id
		}
	}
	return ids
}
