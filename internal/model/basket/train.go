package basket

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const (
	seed = 1
	// Of the latest maxBaskets, one in testEvery is held out, up to maxTests.
	maxBaskets, maxTests, testEvery = 10_000, 1000, 6
	leastTests                      = 30
	maxCart                         = 5
)

// Input is what a model is trained from.
type Input struct {
	History  *session.History
	Data     features.Data // with empty Baskets, which training fills
	PersonAt features.PersonAt
	// Validate is called once, unless there is no feedback.
	Validate func(context.Context, *Validation) error
}

// A Validation is a model and its data as they were before the latest baskets.
type Validation struct {
	Model *Model // has no Net where there are too few baskets

	replay replay
}

// An Outcome is the rest of the basket that a query was made from.
type Outcome struct {
	Wanted []site.PageID
	Person int32
}

// Baskets are those that Queries keeps current.
func (v *Validation) Baskets() *features.Baskets { return v.replay.Data.Baskets }

// Queries yields the held-out queries in the order of time. It can be used once.
func (v *Validation) Queries(ctx context.Context) iter.Seq2[features.BasketQuery, Outcome] {
	return v.replay.queries(ctx, len(v.replay.baskets))
}

// A basket is a run of one person's feedback.
type basket struct {
	time             site.Time
	person, from, to int32
}

// A replay feeds a history's baskets to the counts in the order of time, so that no feature can know what came after.
type replay struct {
	Input
	baskets []basket
	done    int
}

func basketsOf(h *session.History) (baskets []basket) {
	for p := range h.People {
		lines := h.People[p].Feedback
		for i, line := range lines {
			if i == 0 || !features.SameBasket(lines[i-1], line) {
				baskets = append(baskets, basket{time: line.Time, person: int32(p), from: int32(i)})
			}
			baskets[len(baskets)-1].to = int32(i + 1)
		}
	}
	slices.SortStableFunc(baskets, func(a, b basket) int { return cmp.Compare(a.time, b.time) })
	return baskets
}

// observe counts the next basket.
func (r *replay) observe() {
	b, counts := r.baskets[r.done], r.Data.Baskets
	person := &r.History.People[b.person]
	past := person.Feedback[max(0, int(b.from)-site.MaxTrailSteps):b.from]
	for _, line := range person.Feedback[b.from:b.to] {
		if counts.Observe(person.Key, r.Data.Counts.People[person.Key].Traits, line); counts.Weight(line) > 0 && line.Type != site.Cart && line.Page != site.NoPage {
			counts.Track(line.Page, slices.ContainsFunc(past, func(earlier site.Interaction) bool { return earlier.Page == line.Page && earlier.Type == line.Type }))
		}
	}
	r.done++
}

// queries goes on up to a basket. It asks about each twice: with nothing in the cart, and with a random part of the basket.
func (r *replay) queries(ctx context.Context, end int) iter.Seq2[features.BasketQuery, Outcome] {
	// What they viewed or put in the cart just before would give the basket away.
	const lead = 10 * site.Minute
	return func(yield func(features.BasketQuery, Outcome) bool) {
		random := rand.New(rand.NewPCG(seed, uint64(r.done)))
		for ; r.done < end && ctx.Err() == nil; r.observe() {
			b := r.baskets[r.done]
			person := &r.History.People[b.person]
			var pages []site.PageID
			for _, line := range person.Feedback[b.from:min(b.to, b.from+site.MaxTrailSteps)] {
				if r.Data.Baskets.Weight(line) > 0 && !line.Muted && !slices.Contains(pages, line.Page) {
					pages = append(pages, line.Page)
				}
			}
			if len(pages) == 0 {
				continue
			}
			random.Shuffle(len(pages), func(i, j int) { pages[i], pages[j] = pages[j], pages[i] })
			q := features.BasketQuery{Feedback: person.Feedback[:b.from], Time: b.time}
			for n := len(q.Feedback); n > 0 && q.Feedback[n-1].Type == site.Cart && q.Feedback[n-1].Time > b.time-site.SessionGap; n-- {
				q.Feedback = q.Feedback[:n-1]
			}
			q.Trail = person.Trail[:sort.Search(len(person.Trail), func(i int) bool { return person.Trail[i].Time > b.time-lead })]
			q.Person = r.PersonAt.Of(person.Key, q.Trail)
			if !yield(q, Outcome{pages, b.person}) {
				return
			}
			if len(pages) > 1 {
				n := 1 + random.IntN(min(maxCart, len(pages)/2))
				if q.Cart = pages[:n]; !yield(q, Outcome{pages[n:], b.person}) {
					return
				}
			}
		}
	}
}

// examples labels the candidates of each query. Of those that were not wanted it
// keeps a sample, and raises each one's odds by its chance of being drawn.
func (r *replay) examples(ctx context.Context, end int) (examples []listnet.Example) {
	var set features.BasketSet
	random := rand.New(rand.NewPCG(seed, uint64(end)))
	for q, o := range r.queries(ctx, end) {
		set.Gather(r.Data, q, 0)
		inputs := set.Describe()
		e := listnet.Example{Context: listnet.Pack(set.Context), Chosen: -1, InterestWeight: float32(1 / math.Sqrt(float64(len(o.Wanted))))}
		kept := 0
		for i, p := range set.Products[1:] {
			wanted, drawn := slices.Contains(o.Wanted, p.Page), min(1, 0.2+2*p.Odds)
			if wanted || random.Float32() < drawn {
				e.Targets = append(e.Targets, listnet.Target{InterestBase: logOdds(p) - float32(math.Log(float64(drawn))), Labelled: true, Relevant: wanted})
				kept += copy(inputs[kept:], inputs[(i+1)*features.BasketInputWidth:][:features.BasketInputWidth])
			}
		}
		if e.Rows = listnet.Pack(inputs[:kept]); kept > 0 {
			examples = append(examples, e)
		}
	}
	return examples
}

// Count leaves empty baskets as Train would, and learns nothing.
func Count(h *session.History, data features.Data) {
	r := &replay{Input: Input{History: h, Data: data}, baskets: basketsOf(h)}
	for r.done < len(r.baskets) {
		r.observe()
	}
	data.Baskets.Settle()
}

// Train learns a model, and leaves the baskets as they are after the whole history.
func Train(ctx context.Context, in Input) (_ *Model, err error) {
	const lists, maxEpochs = 60_000, 8
	r, m := &replay{Input: in, baskets: basketsOf(in.History)}, &Model{}
	total := len(r.baskets)
	if total == 0 {
		return m, nil
	}
	first := max(total/12, total-maxBaskets)
	split := total - min((total-first)/testEvery, maxTests)
	for r.done < first && ctx.Err() == nil {
		r.observe()
	}
	examples := r.examples(ctx, split)
	v := &Validation{Model: &Model{}, replay: *r}
	v.replay.Data.Baskets = r.Data.Baskets.Clone()
	latest := r.examples(ctx, total)
	r.Data.Baskets.Settle()
	if total-split < leastTests || len(examples) == 0 {
		return m, in.Validate(ctx, v)
	}
	options := listnet.Options{Nets: 1, Epochs: min(max(lists/len(examples), 3), maxEpochs), Seed: seed}
	m.Net, err = listnet.Fit(ctx, examples, latest, options, func(ctx context.Context, net listnet.Ensemble) error {
		v.Model.Net = net
		return in.Validate(ctx, v)
	})
	return m, err
}
