package segments

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
)

const (
	// sameClass is the least overlap at which a class takes an earlier one's id: the
	// geometric mean of the shares of each one's people whom the other has too.
	sameClass      = 0.5
	successorUsers = 5000 // the most members who are compared
)

// A succession says who went where between two trainings. No member of an earlier
// class is stored, so its people are those of today whom its signature fits best.
type succession struct {
	ancestors []ancestor
	went      [][]int // by ancestor, then class
	had       []int   // by ancestor
	sizes     []int   // by class
}

// succeed compares the ancestors with the plan's classes, given each reader's.
func (t *training) succeed(p *plan, classOf []int) *succession {
	ancestors := t.lineage.Classes
	s := &succession{ancestors: ancestors, had: make([]int, len(ancestors)), sizes: make([]int, p.classes)}
	if len(ancestors) == 0 {
		return s
	}
	for range ancestors {
		s.went = append(s.went, make([]int, p.classes))
	}
	_, all := t.members.censuses(&t.schema, t.initial, t.classes)
	m, everyone := t.sample.mixtureOf(ancestors), registrationSignature(&t.schema, all)
	evidence, scores := make([]float64, len(ancestors)), make([]float64, len(ancestors))
	add := func(class, member int, requests []tastes.Request) {
		clear(evidence)
		for _, r := range requests {
			m.Add(evidence, r, 1)
		}
		for i := range ancestors {
			if member != None {
				evidence[i] += ancestors[i].evidence(&t.schema, t.members[member].point, &everyone)
			}
			if scores[i] = evidence[i] + float64(m.Priors.Row(0)[i]); ancestors[i].Dormant {
				scores[i] -= dormancy
			}
		}
		s.sizes[class]++
		if former := softmax.Best(scores); evidence[former] > 0 { // or else they are like none of them
			s.had[former]++
			s.went[former][class]++
		}
	}
	sampled := map[int]bool{}
	for i, r := range t.sample.readers {
		if sampled[r.member] = true; classOf[i] != None {
			add(classOf[i], r.member, t.sample.all[i].Requests)
		}
	}
	for member := range min(len(t.members), successorUsers) {
		if p.basis == OnRegistration && !sampled[member] {
			add(t.current[member], member, nil)
		}
	}
	return s
}

// dormancy is how much better, in nats, a segment that is gone must fit someone than the living ones do.
const dormancy = 2

// heirs pairs classes with ancestors, the closest pair first, and returns the id that each class inherits, or "".
// An id that is in use follows most of its people, however many others have joined them.
func (s *succession) heirs(inUse map[string]bool) []string {
	type pair struct {
		ancestor, class int
		overlap         float64
	}
	var pairs []pair
	for a, row := range s.went {
		for class, both := range row {
			id, overlap := s.ancestors[a].ID, share(float64(both), math.Sqrt(float64(s.had[a]*s.sizes[class])))
			if inUse[id] && s.ancestors[a].isSegment() && 2*both > s.had[a] {
				overlap++
			}
			if overlap >= sameClass && id != "" {
				pairs = append(pairs, pair{a, class, overlap})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.overlap, a.overlap) })
	ids := make([]string, len(s.sizes))
	for _, p := range pairs {
		if id := s.ancestors[p.ancestor].ID; ids[p.class] == "" && !slices.Contains(ids, id) {
			ids[p.class] = id
		}
	}
	return ids
}

// origin returns the id of the segment that most of a class's people were in, or "".
func (s *succession) origin(class int) string {
	for a, row := range s.went {
		if 2*row[class] > s.sizes[class] && s.ancestors[a].isSegment() {
			return s.ancestors[a].ID
		}
	}
	return ""
}

// ended returns the segments that no class continues, given each class's id.
func (s *succession) ended(ids []string, inUse map[string]bool) (dormant []ancestor, changes []Change) {
	for i, a := range s.ancestors {
		if a.ID == "" || slices.Contains(ids, a.ID) || len(dormant) >= mostDormant && !inUse[a.ID] {
			continue
		}
		if most := softmax.Best(s.went[i]); !a.Dormant && 2*s.went[i][most] > s.had[i] {
			a.Into = ids[most]
		}
		change := Change{Retired, a.ID, a.Into}
		if a.Dormant = true; a.Into != "" {
			change.Kind = Merged
		}
		dormant, changes = append(dormant, a), append(changes, change)
	}
	return dormant, changes
}
