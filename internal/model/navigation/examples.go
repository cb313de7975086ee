package navigation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/site"
)

// A replay feeds a history to the counts in the order of time, and stops to make
// queries with the code that serves. No feature can thus know what came after.
type replay struct {
	Input
	since   site.Time
	moments []moment
	done    int // moments that the counts have observed
	// The moments before recallAt are only some people's. There the counts are given everyone's earlier moves.
	recallAt int
}

func newReplay(in Input) *replay {
	since := replayedSince(in.History)
	moments := timeline(in.History, since)
	return &replay{Input: in, since: since, moments: moments, recallAt: len(moments) - stepsSince(in.History, in.History.Since)}
}

// begin counts who viewed what before the first moment.
func (r *replay) begin(keepHistories bool) {
	if keepHistories {
		r.Data.Counts.KeepHistories()
	}
	for i := range r.History.People {
		p := &r.History.People[i]
		for _, step := range p.Trail[:stepsBefore(p.Trail, r.since)] {
			r.Data.Counts.ObserveTaste(p.Key, step)
		}
	}
}

// fork returns a replay that goes on from here by itself.
func (r replay) fork() *replay {
	r.Data.Counts = r.Data.Counts.Clone()
	return &r
}

const never = site.Time(math.MaxInt64)

// startOf is the time of the first query, if there is one.
func (r *replay) startOf(queries []query) site.Time {
	if len(queries) == 0 {
		return never
	}
	return r.moments[queries[0].at].time
}

// advance observes the moments before end.
func (r *replay) advance(ctx context.Context, end int) error {
	for ; ; r.done++ {
		if r.done == r.recallAt {
			r.Data.Counts.Recall(r.History.Earlier)
			r.recallAt = -1
		}
		if r.done >= end {
			return nil
		}
		if r.done%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if m := r.moments[r.done]; m.person == nobody {
			r.Data.Counts.ObserveStep(0, r.History.Loose[m.step])
		} else {
			person := &r.History.People[m.person]
			r.Data.Counts.ObserveStep(person.Key, person.Trail[m.step])
		}
	}
}

// approach observes the moments before the first of some queries.
func (r *replay) approach(ctx context.Context, queries []query) error {
	if len(queries) == 0 {
		return nil
	}
	return r.advance(ctx, queries[0].at)
}

// reach brings the counts up to a query. A step by nobody is asked about from its referrer.
func (r *replay) reach(ctx context.Context, q query) (features.Query, error) {
	m := r.moments[q.at]
	if m.person == nobody {
		step := r.History.Loose[m.step]
		return features.Query{Trail: site.Trail{{Time: step.Time, Page: step.From, From: site.NoPage}}}, r.advance(ctx, q.at)
	}
	person := &r.History.People[m.person]
	asked := features.Query{Trail: person.Trail[:m.step+1]}
	asked.Feedback = person.Feedback[:sort.Search(len(person.Feedback), func(i int) bool { return person.Feedback[i].Time >= m.time })]
	if q.before {
		asked.Trail = slices.Concat(person.Trail[max(0, m.step-site.MaxTrailSteps):m.step], site.Trail{{Time: m.time, Page: site.NoPage, From: site.NoPage}})
		asked.Person = r.PersonAt.Of(person.Key, asked.Trail)
		return asked, r.advance(ctx, q.at)
	}
	asked.Person = r.PersonAt.Of(person.Key, asked.Trail)
	return asked, r.advance(ctx, q.at+1)
}

// An Outcome is what a person did after a query.
type Outcome struct {
	Next   site.PageID   // NoPage if the session ended
	Later  []site.PageID // the next pages that were new to them, up to Horizon
	Person int32         // -1 for a step by nobody, which is known only because they went on
	Weight float32       // how many queries like it were passed over, itself included
}

func (r *replay) outcome(q query, seen func(site.PageID) bool) Outcome {
	const lookAhead = 200
	m := r.moments[q.at]
	o := Outcome{Next: site.NoPage, Person: m.person, Weight: q.weight}
	if m.person == nobody {
		o.Next = r.History.Loose[m.step].Page
		return o
	}
	coming := r.History.People[m.person].Trail[m.step+1:]
	if q.before {
		coming = r.History.People[m.person].Trail[m.step:]
	} else if len(coming) > 0 && coming[0].From != site.NoPage {
		o.Next = coming[0].Page
	}
	for _, s := range coming[:min(len(coming), lookAhead)] {
		if !seen(s.Page) && !slices.Contains(o.Later, s.Page) {
			if o.Later = append(o.Later, s.Page); len(o.Later) == Horizon {
				break
			}
		}
	}
	return o
}

// The chance that a candidate is drawn starts at leastSampled, and rises with its estimates.
const (
	leastSampled     = 0.12
	sampledPerChance = 8
)

// examples turns queries into training examples. Of the candidates that nothing became of it
// keeps a sample, in which the likelier ones are the likelier to be. Raising each
// one's odds by its chance of being drawn leaves the fit unbiased (McFadden, 1978).
func (r *replay) examples(ctx context.Context, queries []query, model *Model) ([]listnet.Example, error) {
	examples := make([]listnet.Example, 0, len(queries))
	random := rand.New(rand.NewPCG(seed, uint64(len(queries))))
	chance := func(c *features.Candidate) float32 { return min(1, leastSampled+sampledPerChance*(c.Next+c.Soon)) }
	// Taste is a person's own, so where it matters each person should teach about as much.
	usualSteps := 200.0
	if model.Vectors != nil {
		usualSteps = 20
	}
	var ranking Ranking
	var drawn []bool // by candidate: it would be there even if nothing had become of it
	for _, q := range queries {
		asked, err := r.reach(ctx, q)
		if err != nil {
			return nil, err
		}
		ranking.Start(model, r.Data, asked, 0)
		ranking.Use(Ranker, 0)
		o := r.outcome(q, ranking.Seen)
		drawn = append(drawn[:0], true)
		ranking.Keep(func(c *features.Candidate) bool {
			if o.Next == site.NoPage && (len(o.Later) == 0 || c.Seen) {
				return false // neither head could learn from it
			}
			lucky := random.Float32() < chance(c) || c.Page == o.Next
			if !lucky && !slices.Contains(o.Later, c.Page) {
				return false
			}
			drawn = append(drawn, lucky)
			return true
		})
		e := example(&ranking, o)
		if o.Person != nobody {
			// Whoever has viewed most would otherwise teach most.
			e.Discount = 1 - min(1, float32(math.Pow(usualSteps/float64(len(r.History.People[o.Person].Trail)), 0.8)))
		}
		// A session near the history's end may yet go on.
		if o.Person != nobody && !q.before && r.moments[q.at].time+site.SessionGap <= r.History.End {
			e.ContinueWeight = q.weight
		}
		for i := 1; i < len(drawn); i++ {
			t, raise := &e.Targets[i], -log(chance(&ranking.Candidates[i]))
			t.NextBase, t.InterestBase = t.NextBase+raise, t.InterestBase+raise
			if !drawn[i] {
				t.NextBase = listnet.Never
			}
		}
		examples = append(examples, e)
	}
	return examples, nil
}

// example describes the candidates, and labels them with what became of them.
func example(r *Ranking, o Outcome) listnet.Example {
	e := listnet.Example{Rows: listnet.Pack(r.Describe()), Targets: make([]listnet.Target, len(r.Candidates)), Chosen: -1, ContinueBase: logit(r.Continues)}
	if e.Context = listnet.Pack(r.Context); o.Next != site.NoPage {
		e.Chosen = r.Index(o.Next)
	}
	// Each person counts as they do in NDCG, however many pages they go on to.
	if len(o.Later) > 0 {
		e.InterestWeight = IdealGain(3) / IdealGain(len(o.Later))
	}
	for i := range r.Candidates {
		c := &r.Candidates[i]
		t := listnet.Target{NextBase: log(c.Next)}
		if i > 0 && !c.Seen && len(o.Later) > 0 {
			t.InterestBase, t.Labelled, t.Relevant = log(interestOdds(c)), true, slices.Contains(o.Later, c.Page)
		}
		e.Targets[i] = t
	}
	return e
}

// Gain is what a wanted page is worth to NDCG at a place in a list, counted from 0.
func Gain(place int) float32 { return float32(1 / math.Log2(float64(place+2))) }

// IdealGain is the gain of a list that starts with so many wanted pages.
func IdealGain(wanted int) (sum float32) {
	for place := range wanted {
		sum += Gain(place)
	}
	return sum
}
