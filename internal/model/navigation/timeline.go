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

// replayedSince is where a replay begins: where the history begins to hold everyone's steps. If those are
// too few for the ranker to learn from, it takes the earlier steps that the history has too.
func replayedSince(h *session.History) site.Time {
	if stepsSince(h, h.Since) < maxQueries {
		return 0
	}
	return h.Since
}

func stepsSince(h *session.History, since site.Time) int {
	steps := len(h.Loose)
	for i := range h.People {
		steps += len(h.People[i].Trail) - stepsBefore(h.People[i].Trail, since)
	}
	return steps
}

// timeline lists a history's steps from a time on, oldest first.
func timeline(h *session.History, since site.Time) []moment {
	moments := make([]moment, 0, stepsSince(h, since))
	for i, step := range h.Loose {
		moments = append(moments, moment{step.Time, nobody, int32(i)})
	}
	for p := range h.People {
		for i, step := range h.People[p].Trail {
			if step.Time >= since {
				moments = append(moments, moment{step.Time, int32(p), int32(i)})
			}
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
	before bool    // it is asked before the step, which starts a session, and so about no page
}

// A plan says where in the timeline the ranker learns, and where it is then tested.
type plan struct {
	early, late []query // the training examples, in two parts that can be taken at once
	tests       []query
	sequels     int // the tests after which the person viewed anything
}

const (
	maxQueries = 50_000
	startShare = 0.25 // of the sessions' starts are asked about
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
		if m := moments[at]; m.person != nobody && h.People[m.person].Trail[m.step].From == site.NoPage && random.Float32()*endWeight < startShare {
			queries = append(queries, query{at: at, before: true})
		}
		if hasSequel(moments[at]) {
			if random.Float32()*sequelWeight < 1 {
				asked, queries = append(asked, len(queries)), append(queries, query{at: at, weight: 1})
			}
		} else if moments[at].person != nobody && random.Float32()*endWeight < 1 {
			queries = append(queries, query{at: at, weight: endWeight / sequelWeight})
		}
	}
	split := len(queries)
	if tests := min(len(asked)/testEvery, maxTests); tests > 0 {
		split = asked[len(asked)-tests]
	}
	half := min(len(queries)/2, split)
	return plan{queries[:half], queries[half:split], queries[split:], min(len(asked)/testEvery, maxTests)}
}
