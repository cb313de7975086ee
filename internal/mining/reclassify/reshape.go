package reclassify

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/softmax"
)

// Limits bound what Reshape may do.
type Limits struct {
	LeastSize   int // a class with fewer members has emptied
	MostClasses int
}

// A Change is the end or the beginning of a class.
type Change struct {
	Kind  ChangeKind
	Class int // the class that split or ended
	Other int // the new class, or the one that takes the place of the old
}

// ChangeKind says what happened to a class.
type ChangeKind string

const (
	Split   ChangeKind = "split"
	Merged  ChangeKind = "merged"  // most of its members went to one class
	Retired ChangeKind = "retired" // they scattered
)

// Reshape ends the classes that have emptied and splits those that are large
// and mixed, which the paper leaves as future work. It changes r.Classes. No
// class changes its number, and new ones count on from classes.
func (r *Result) Reshape(initial []int, classes int, limits Limits, rng *rand.Rand) []Change {
	changes := r.endEmptied(initial, classes, limits.LeastSize)
	living := classes - len(changes)
	// Large is half as large again as the mean, or a majority.
	large := min(3*len(initial)/(2*living), len(initial)/2)
	for class, size := range Sizes(r.Classes, classes) {
		if size > large && living < limits.MostClasses && r.split(class, classes, limits.LeastSize, rng) {
			changes = append(changes, Change{Split, class, classes})
			classes, living = classes+1, living+1
		}
	}
	return changes
}

// endEmptied hands the last members of each emptied class to the classes whose
// tastes fit them, or else to the one where most of its first members are.
func (r *Result) endEmptied(initial []int, classes, leastSize int) (changes []Change) {
	sizes, tastes := Sizes(r.Classes, classes), r.Counts.Demand(r.Classes, classes).Tastes()
	largest := softmax.Best(sizes)
	priors := make([]float64, classes)
	for class, size := range sizes {
		priors[class] = math.Log(float64(size))
		if size < leastSize && class != largest {
			priors[class] = math.Inf(-1)
		}
	}
	ended := func(class int) bool { return math.IsInf(priors[class], -1) }
	went := matrix[int](classes, classes)
	for member, class := range r.Classes {
		if ended(class) && r.Counts.active(member) {
			posterior := slices.Clone(priors)
			r.Counts.weigh(member, tastes, posterior)
			r.Classes[member] = softmax.Best(posterior)
		}
		if now := r.Classes[member]; !ended(now) {
			went[initial[member]][now]++
		}
	}
	for class, to := range went {
		if !ended(class) {
			continue
		}
		change, total := Change{Retired, class, largest}, 0
		for _, n := range to {
			total += n
		}
		if total > 0 {
			change.Other = softmax.Best(to)
		}
		if 2*to[change.Other] > total {
			change.Kind = Merged
		}
		changes = append(changes, change)
		relabel(r.Classes, class, change.Other)
	}
	return changes
}

func relabel(classOf []int, from, to int) {
	for member, class := range classOf {
		if class == from {
			classOf[member] = to
		}
	}
}

const (
	splitMembers = 2000 // the most that a split is fitted on
	leastGain    = 0.1  // nats a request; two tastes with nothing in common gain 0.69
)

// split gives the smaller part of a class a new number, if the class is mixed:
// if two tastes, fitted by EM on half of its members, predict the other half's
// requests clearly better than one.
func (r *Result) split(class, next, leastSize int, rng *rand.Rand) bool {
	c := r.Counts
	var members []int
	for member, of := range r.Classes {
		if of == class && c.active(member) {
			members = append(members, member)
		}
	}
	if len(members) < 2*leastSize {
		return false
	}
	rng.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	half := min(len(members)/2, splitMembers)
	fit, held := members[:half], members[half:2*half]
	two := c.fitTwo(fit, rng)
	if two.logLikelihood(c, held)-c.fitMixture(fit).logLikelihood(c, held) < leastGain*c.requests(held) {
		return false
	}
	smaller := smallest(two.divide(c, members))
	if len(smaller) < leastSize {
		return false
	}
	for _, member := range smaller {
		r.Classes[member] = next
	}
	return true
}
