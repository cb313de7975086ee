package navigation

import (
	"context"
	"iter"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const (
	// LeastClicks is the fewest held-out clicks by which methods are told apart.
	LeastClicks = 50
	// ClicksToLearn is about how many clicks in all it takes to have those.
	ClicksToLearn = (LeastClicks + 10) * testEvery
)

// seed starts every random choice of a training.
const seed = 1

// Input is what a model is trained from.
type Input struct {
	History  *session.History
	Data     features.Data              // with empty Counts, which training fills
	TagsOf   func(site.PageID) []uint64 // what a page has in common with others
	PersonAt features.PersonAt
	Settings site.NavigationSettings
	// Validate is called once, beside the end of the training.
	Validate func(context.Context, *Validation) error
}

// A Validation is a model and its data as they were before the latest clicks.
type Validation struct {
	Model *Model // has no Net where there are too few clicks, or the settings ask for none
	// Enough says that there are enough held-out queries to tell methods apart.
	Enough bool

	replay  *replay
	queries []query
}

// Counts are those that Queries keeps current.
func (v *Validation) Counts() *features.Counts { return v.replay.Data.Counts }

// Queries yields the held-out queries in the order of time, each with what the person did next. It can be used once.
func (v *Validation) Queries(ctx context.Context) iter.Seq2[features.Query, Outcome] {
	return func(yield func(features.Query, Outcome) bool) {
		for _, q := range v.queries {
			if q.before {
				continue
			}
			asked, err := v.replay.reach(ctx, q)
			seen := func(page site.PageID) bool {
				return slices.ContainsFunc(asked.Trail[max(0, len(asked.Trail)-site.MaxTrailSteps):], func(s site.Step) bool { return s.Page == page })
			}
			if err != nil || !yield(asked, v.replay.outcome(q, seen)) {
				return
			}
		}
	}
}

type training struct {
	Input
	plan
	model      *Model
	validation Validation
	vectors    *vectors // nil where taste is not learned
	// The examples come from before the held-out clicks, and then from those too.
	examples, latest []listnet.Example
}

// Train learns a model, and leaves the counts as they are after the whole history.
func Train(ctx context.Context, in Input) (*Model, error) {
	t, r := &training{Input: in, model: &Model{}}, newReplay(in)
	t.plan = newPlan(in.History, r.moments)
	t.validation = Validation{Model: &Model{}, Enough: t.sequels >= LeastClicks, queries: t.tests}
	if !t.learns() {
		t.early, t.late = nil, nil
	}
	var shape markov.Shape
	var early *replay
	group, groupCtx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() (err error) {
		shape, err = markov.Choose(groupCtx, movesBefore(in.History, r.startOf(t.tests), choiceMoves), t.Settings.Clusters, seed)
		return err
	})
	group.Go(func() (err error) {
		early, err = t.warmUp(groupCtx, r)
		return err
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	// The mixtures and the vectors are fitted beside the replay, which waits for each as it needs it.
	fitted := make(chan *Model, 3)
	group, groupCtx = parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() error {
		defer close(fitted)
		return t.fit(groupCtx, r, shape, fitted)
	})
	group.Go(func() error { return t.replay(groupCtx, early, r, fitted) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return t.model, t.learn(ctx)
}

// Count leaves empty counts as Train would if it learned this model.
func (m *Model) Count(ctx context.Context, h *session.History, data features.Data) error {
	r := newReplay(Input{History: h, Data: data})
	r.begin(m.Vectors != nil)
	return r.advance(ctx, len(r.moments))
}

// warmUp takes a replay to the late examples, and settles there whether to learn long-term taste. It returns one that stands at the early examples.
func (t *training) warmUp(ctx context.Context, r *replay) (early *replay, err error) {
	mayHelp := len(t.late) > 0 && viewedPages(t.History) >= leastPagesForTaste
	r.begin(mayHelp)
	if err := r.approach(ctx, t.early); err != nil {
		return nil, err
	}
	early = r.fork()
	if err := r.approach(ctx, t.late); err != nil || !mayHelp {
		return early, err
	}
	helps, err := r.fork().tasteHelps(ctx, t.late)
	if helps {
		t.vectors = newVectors(t.Input)
	} else {
		r.Data.Counts.Histories, early.Data.Counts.Histories = nil, nil
	}
	return early, err
}

func (t *training) learns() bool { return t.validation.Enough && t.Settings.Method == site.Auto }

// fit sends a model, without a network, of what came before each part of the plan. The model's own has seen everything.
func (t *training) fit(ctx context.Context, r *replay, shape markov.Shape, fitted chan<- *Model) (err error) {
	h := t.History
	for _, part := range [][]query{t.early, t.late, t.tests} {
		earlier := new(Model)
		if len(part) > 0 && shape.Clusters > 1 {
			mixture, err := markov.Fit(ctx, movesBefore(h, r.startOf(part), fitMoves), shape, seed)
			if err != nil {
				return err
			}
			earlier.Mixture = *mixture
		}
		if t.vectors != nil {
			if earlier.Vectors, err = t.vectors.fit(ctx, r.startOf(part)); err != nil {
				return err
			}
		}
		fitted <- earlier
	}
	if t.vectors != nil {
		if t.model.Vectors, err = t.vectors.fit(ctx, never); err != nil {
			return err
		}
	}
	mixture, err := markov.Fit(ctx, movesBefore(h, never, fitMoves), shape, seed)
	if err != nil {
		return err
	}
	orderClusters(mixture, h)
	t.model.Mixture = *mixture
	return nil
}

// replay takes the early and the late examples at once, then the latest, and runs to the
// history's end. It gives up quietly if a model fails to come, since that error is reported.
func (t *training) replay(ctx context.Context, fork, r *replay, fitted <-chan *Model) error {
	var early, late []listnet.Example
	group, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() (err error) {
		if earlier := <-fitted; earlier != nil {
			group.Go(func() (err error) {
				early, err = fork.examples(ctx, t.early, earlier)
				return err
			})
		}
		if earlier := <-fitted; earlier != nil {
			if late, err = r.examples(ctx, t.late, earlier); err != nil {
				return err
			}
		}
		if err := r.approach(ctx, t.tests); err != nil {
			return err
		}
		if earlier := <-fitted; earlier != nil {
			if t.validation.replay, t.validation.Model = r.fork(), earlier; t.learns() {
				if t.latest, err = r.examples(ctx, t.tests, earlier); err != nil {
					return err
				}
			}
		}
		return r.advance(ctx, len(r.moments))
	})
	err := group.Wait()
	t.examples = slices.Concat(early, late)
	return err
}

// learn trains the ranker, where there is one to train, and has the model validated.
func (t *training) learn(ctx context.Context) (err error) {
	// The epochs are as many as it takes to go through about this many lists, within bounds.
	const lists, maxEpochs = 200_000, 5
	if !t.learns() {
		return t.Validate(ctx, &t.validation)
	}
	options := listnet.Options{Nets: 1, Epochs: min(max(lists/len(t.examples), 3), maxEpochs), Seed: seed}
	if t.vectors != nil {
		options.Nets = 3 // on such a site, what one person views next is mostly chance
	}
	t.model.Net, err = listnet.Fit(ctx, t.examples, t.latest, options, func(ctx context.Context, net listnet.Ensemble) error {
		t.validation.Model.Net = net
		return t.Validate(ctx, &t.validation)
	})
	return err
}
