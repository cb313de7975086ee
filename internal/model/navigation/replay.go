package navigation

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/session"
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// A replay feeds a history to the counts in the order of time, and stops to ask
// questions with the code that serves. No signal can thus know what came after.
type replay struct {
	history *session.History
	content signals.Content
	moments []moment
	counts  *signals.Counts
	done    int // moments that the counts have observed

	ranking Ranking
}

// fork returns a replay that goes on from here by itself.
func (r *replay) fork() *replay {
	return &replay{history: r.history, content: r.content, moments: r.moments, counts: r.counts.Clone(), done: r.done}
}

const never = site.Time(math.MaxInt64)

// startOf is the time of the first question, if there is one.
func (r *replay) startOf(questions []question) site.Time {
	if len(questions) == 0 {
		return never
	}
	return r.moments[questions[0].at].time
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

// approach observes the moments before the first of some questions.
func (r *replay) approach(ctx context.Context, questions []question) error {
	if len(questions) == 0 {
		return nil
	}
	return r.advance(ctx, questions[0].at)
}

// ask gathers the evidence for a question. A step by nobody is asked about from its referrer.
func (r *replay) ask(ctx context.Context, q question, mixture *markov.Mixture) (Request, outcome, error) {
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
	return request, outcomeOf(trail, int(m.step), r.ranking.sheet.Seen), err
}

// The chance that a row is drawn starts at leastSampled, and rises with its estimates.
const (
	leastSampled     = 0.12
	sampledPerChance = 8
)

// lessons turns questions into examples. Of the rows that nothing became of it
// keeps a sample, in which the likelier ones are the likelier to be. Raising each
// row's odds by its chance of being drawn leaves the fit unbiased (McFadden, 1978).
func (r *replay) lessons(ctx context.Context, questions []question, mixture *markov.Mixture) ([]listnet.Example, error) {
	examples := make([]listnet.Example, 0, len(questions))
	random := rand.New(rand.NewPCG(seed, uint64(len(questions))))
	chance := func(row signals.Row) float32 { return min(1, leastSampled+sampledPerChance*(row.Next+row.Soon)) }
	var drawn []bool // by row: it would be there even if nothing had become of it
	for _, q := range questions {
		request, o, err := r.ask(ctx, q, mixture)
		if err != nil {
			return nil, err
		}
		r.ranking.choose(mixture, Ranker, request)
		drawn = append(drawn[:0], true)
		r.ranking.sheet.Keep(func(row signals.Row) bool {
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
			t, raise := &e.Targets[i], -log(chance(r.ranking.sheet.Rows[i]))
			t.ChoiceBase, t.MarkBase = t.ChoiceBase+raise, t.MarkBase+raise
			if !drawn[i] {
				t.ChoiceBase = listnet.Never
			}
		}
		examples = append(examples, e)
	}
	return examples, nil
}

// example describes the sheet's rows, and marks what became of them.
func (r *replay) example(q question, request Request, o outcome) listnet.Example {
	sheet := &r.ranking.sheet
	sheet.Describe()
	e := listnet.Example{
		Context: listnet.Pack(sheet.Context[:]), Rows: listnet.Pack(sheet.Inputs), Targets: make([]listnet.Target, len(sheet.Rows)),
		Chosen: -1, GateBase: logit(r.counts.Continues(currentPage(request.Trail))),
	}
	if o.next != site.NoPage {
		e.Chosen = max(0, slices.IndexFunc(sheet.Rows, func(row signals.Row) bool { return row.Page == o.next }))
	}
	// Each person counts as they do in NDCG, however many pages they go on to.
	if len(o.later) > 0 {
		e.MarkWeight = idealGain(3) / idealGain(len(o.later))
	}
	// A session near the history's end may yet go on.
	if o.named && r.moments[q.at].time+site.SessionGap <= r.history.End {
		e.GateWeight = q.weight
	}
	for i, row := range sheet.Rows {
		t := listnet.Target{ChoiceBase: log(row.Next)}
		if i > 0 && !row.Seen && len(o.later) > 0 {
			t.MarkBase, t.Markable, t.Marked = log(interestOdds(row)), true, slices.Contains(o.later, row.Page)
		}
		e.Targets[i] = t
	}
	return e
}

// A test is a held-out question, with each method's result.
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

// tests puts the questions to the simple methods.
func (r *replay) tests(ctx context.Context, questions []question, mixture *markov.Mixture) ([]test, error) {
	tests := make([]test, len(questions))
	for i, q := range questions {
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
				t.example, t.candidates, t.elsewhere = r.example(q, request, o), slices.Clone(r.ranking.Candidates), r.ranking.sheet.Rows[0].Next
			}
		}
	}
	return tests, nil
}

// testRanker puts the questions to a network.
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
