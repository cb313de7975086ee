package navigation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A replay feeds a history to the counts in the order of time, and stops to ask
// queries with the code that serves. No signal can thus know what came after.
type replay struct {
	history *session.History
	content features.Content
	moments []moment
	counts  *features.Counts
	done    int // moments that the counts have observed

	ranking Ranking
}

// fork returns a replay that goes on from here by itself.
func (r *replay) fork() *replay {
	return &replay{history: r.history, content: r.content, moments: r.moments, counts: r.counts.Clone(), done: r.done}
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
	for ; r.done < end; r.done++ {
		if r.done%1024 == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if m := r.moments[r.done]; m.person == nobody {
			r.counts.ObserveStep(0, r.history.Loose[m.step])
		} else {
			person := &r.history.People[m.person]
			r.counts.ObserveStep(person.Key, person.Trail[m.step])
		}
	}
	return nil
}

// approach observes the moments before the first of some queries.
func (r *replay) approach(ctx context.Context, queries []query) error {
	if len(queries) == 0 {
		return nil
	}
	return r.advance(ctx, queries[0].at)
}

// ask gathers the evidence for a query. A step by nobody is asked about from its referrer.
func (r *replay) ask(ctx context.Context, q query, mixture *markov.Mixture) (Request, outcome, error) {
	m := r.moments[q.at]
	if m.person == nobody {
		step := r.history.Loose[m.step]
		request := Request{Trail: site.Trail{{Time: step.Time, Page: step.From, From: site.NoPage}}}
		err := r.advance(ctx, q.at)
		r.ranking.gather(mixture, r.counts, r.content, request)
		return request, outcome{next: step.Page}, err
	}
	trail := r.history.People[m.person].Trail
	request := Request{Trail: trail[:m.step+1]}
	err := r.advance(ctx, q.at+1)
	r.ranking.gather(mixture, r.counts, r.content, request)
	return request, outcomeOf(trail, int(m.step), r.ranking.set.Seen), err
}

// The chance that a row is drawn starts at leastSampled, and rises with its estimates.
const (
	leastSampled     = 0.12
	sampledPerChance = 8
)

// lessons turns queries into examples. Of the rows that nothing became of it
// keeps a sample, in which the likelier ones are the likelier to be. Raising each
// row's odds by its chance of being drawn leaves the fit unbiased (McFadden, 1978).
func (r *replay) lessons(ctx context.Context, queries []query, mixture *markov.Mixture) ([]listnet.Example, error) {
	examples := make([]listnet.Example, 0, len(queries))
	random := rand.New(rand.NewPCG(seed, uint64(len(queries))))
	chance := func(row features.Row) float32 { return min(1, leastSampled+sampledPerChance*(row.Next+row.Soon)) }
	var drawn []bool // by row: it would be there even if nothing had become of it
	for _, q := range queries {
		request, o, err := r.ask(ctx, q, mixture)
		if err != nil {
			return nil, err
		}
		r.ranking.choose(mixture, Ranker, request)
		drawn = append(drawn[:0], true)
		r.ranking.set.Keep(func(row features.Row) bool {
			if o.next == site.NoPage && (len(o.later) == 0 || row.Seen) {
				return false // neither head could learn from it
			}
			lucky := random.Float32() < chance(row) || row.Page == o.next
			if !lucky && !slices.Contains(o.later, row.Page) {
				return false
			}
			drawn = append(drawn, lucky)
			return true
		})
		e := r.example(q, request, o)
		for i := 1; i < len(drawn); i++ {
			t, raise := &e.Targets[i], -log(chance(r.ranking.set.Rows[i]))
			t.NextBase, t.InterestBase = t.NextBase+raise, t.InterestBase+raise
			if !drawn[i] {
				t.NextBase = listnet.Never
			}
		}
		examples = append(examples, e)
	}
	return examples, nil
}

// example describes the set's rows, and marks what became of them.
func (r *replay) example(q query, request Request, o outcome) listnet.Example {
	set := &r.ranking.set
	set.Describe()
	e := listnet.Example{
		Context: listnet.Pack(set.Context[:]), Rows: listnet.Pack(set.Inputs), Targets: make([]listnet.Target, len(set.Rows)),
		Chosen: -1, ContinueBase: logit(r.counts.Continues(currentPage(request.Trail))),
	}
	if o.next != site.NoPage {
		e.Chosen = max(0, slices.IndexFunc(set.Rows, func(row features.Row) bool { return row.Page == o.next }))
	}
	// Each person counts as they do in NDCG, however many pages they go on to.
	if len(o.later) > 0 {
		e.InterestWeight = idealGain(3) / idealGain(len(o.later))
	}
	// A session near the history's end may yet go on.
	if o.named && r.moments[q.at].time+site.SessionGap <= r.history.End {
		e.ContinueWeight = q.weight
	}
	for i, row := range set.Rows {
		t := listnet.Target{NextBase: log(row.Next)}
		if i > 0 && !row.Seen && len(o.later) > 0 {
			t.InterestBase, t.Labelled, t.Relevant = log(interestOdds(row)), true, slices.Contains(o.later, row.Page)
		}
		e.Targets[i] = t
	}
	return e
}

// A test is a held-out query, with each method's result.
type test struct {
	outcome
	person  int32
	weight  float32
	results [methods]result

	// What the ranker needs to answer, once it has been trained.
	example    listnet.Example
	candidates []Candidate
	elsewhere  float32
	continues  float32
}

// tests puts the queries to the simple methods.
func (r *replay) tests(ctx context.Context, queries []query, mixture *markov.Mixture) ([]test, error) {
	tests := make([]test, len(queries))
	for i, q := range queries {
		request, o, err := r.ask(ctx, q, mixture)
		if err != nil {
			return nil, err
		}
		t := &tests[i]
		t.outcome, t.person, t.weight = o, r.moments[q.at].person, q.weight
		t.continues = r.counts.Continues(currentPage(request.Trail))
		for _, method := range []Method{Blend, Popularity, Chain, Mixture, Likeliest} {
			r.ranking.choose(mixture, method, request)
			r.ranking.estimate(t.continues)
			t.results[method] = judge(&r.ranking, o)
			if method == Blend {
				t.example, t.candidates, t.elsewhere = r.example(q, request, o), slices.Clone(r.ranking.Candidates), r.ranking.set.Rows[0].Next
			}
		}
	}
	return tests, nil
}

// testRanker puts the queries to a network.
func testRanker(net *listnet.Net, tests []test) {
	var ranking Ranking
	var context, inputs []float32
	for i := range tests {
		t := &tests[i]
		context, inputs = t.example.Context.Unpack(context), t.example.Rows.Unpack(inputs)
		ranking.Candidates, ranking.Continues = t.candidates, t.continues
		ranking.correct(net, context, inputs, t.elsewhere, len(t.example.Targets))
		t.results[Ranker] = judge(&ranking, t.outcome)
	}
}
