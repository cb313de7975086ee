package navigation

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A moment is one step of a history.
type moment struct {
	time   site.Time
	person int32 // an index of People, or nobody
	step   int32 // an index of their trail, or of Loose
}

const nobody = -1

// timeline lists all steps, oldest first.
func timeline(h *session.History) []moment {
	_, steps := h.Size()
	moments := make([]moment, 0, steps+len(h.Loose))
	for i, step := range h.Loose {
		moments = append(moments, moment{step.Time, nobody, int32(i)})
	}
	for p := range h.People {
		for i, step := range h.People[p].Trail {
			moments = append(moments, moment{step.Time, int32(p), int32(i)})
		}
	}
	slices.SortFunc(moments, func(a, b moment) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return cmp.Or(cmp.Compare(a.person, b.person), cmp.Compare(a.step, b.step))
	})
	return moments
}

// A query is a moment at which the ranker is asked, as it would have been when serving.
type query struct {
	at     int     // an index of the timeline
	weight float32 // how many like it were passed over, itself included
}

// A plan says where in the timeline the ranker learns, and where it is then tested.
type plan struct {
	early, late []query // the lessons, in two parts that can be taken at once
	tests       []query
}

const (
	maxQueries = 50_000
	maxTests   = 3_000
	// One query in testEvery is a test, and the first step in warmUpEvery only feeds the counts.
	testEvery   = 6
	warmUpEvery = 12
)

// newPlan spreads the queries over the latest steps: at least a quarter of
// them, so that a busy site is not judged by its last minutes. Steps with no
// sequel teach only when people leave, so they get the lesser share.
func newPlan(h *session.History, moments []moment) plan {
	hasSequel := func(m moment) bool {
		if m.person == nobody {
			return h.Loose[m.step].From != site.NoPage
		}
		return int(m.step)+1 < len(h.People[m.person].Trail)
	}
	first, sequels, ends := len(moments), 0, 0
	for first > len(moments)/warmUpEvery && (sequels < maxQueries || first > len(moments)*3/4) {
		first--
		if hasSequel(moments[first]) {
			sequels++
		} else if moments[first].person != nobody {
			ends++
		}
	}
	sequelWeight := max(1, float32(sequels)/maxQueries)
	endWeight := max(sequelWeight, float32(ends)/(maxQueries/4))

	random := rand.New(rand.NewPCG(seed, 0))
	var queries []query
	var asked []int // where in queries those with a sequel are
	for at := first; at < len(moments); at++ {
		if hasSequel(moments[at]) {
			if random.Float32()*sequelWeight < 1 {
				asked, queries = append(asked, len(queries)), append(queries, query{at, 1})
			}
		} else if moments[at].person != nobody && random.Float32()*endWeight < 1 {
			queries = append(queries, query{at, endWeight / sequelWeight})
		}
	}
	split := len(queries)
	if tests := min(len(asked)/testEvery, maxTests); tests > 0 {
		split = asked[len(asked)-tests]
	}
	half := min(len(queries)*3/5, split) // a test costs more than a lesson
	return plan{queries[:half], queries[half:split], queries[split:]}
}

// An outcome is what a person did after a query.
type outcome struct {
	next  site.PageID   // NoPage if the session ended
	later []site.PageID // the next pages that were new to them, up to horizon
	named bool          // false for a step by nobody, which is seen only because they went on
}

// outcomeOf looks ahead from a trail's step.
func outcomeOf(trail site.Trail, step int, seen func(site.PageID) bool) outcome {
	const lookAhead = 200
	o := outcome{next: site.NoPage, named: true}
	coming := trail[step+1 : min(len(trail), step+1+lookAhead)]
	if len(coming) > 0 && coming[0].From != site.NoPage {
		o.next = coming[0].Page
	}
	for _, s := range coming {
		if !seen(s.Page) && !slices.Contains(o.later, s.Page) {
			if o.later = append(o.later, s.Page); len(o.later) == horizon {
				break
			}
		}
	}
	return o
}
