package navigation

import (
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// leastClicks is the fewest held-out clicks by which methods are told apart.
const leastClicks = 50

// seed starts every random choice of a training.
const seed = 1

// Train learns a model, and returns it with the counts after the whole history.
func Train(ctx context.Context, h *session.History, content features.Content, s site.NavigationSettings) (*Model, *features.Counts, error) {
	t, err := train(ctx, h, content, s)
	if err != nil {
		return nil, nil, err
	}
	return t.model, t.counts, nil
}

type training struct {
	model   *Model
	counts  *features.Counts
	lessons []listnet.Example
	tests   []test
}

func train(ctx context.Context, h *session.History, content features.Content, s site.NavigationSettings) (*training, error) {
	r := &replay{history: h, content: content, moments: timeline(h), counts: features.NewCounts(h.Pages, content)}
	p := newPlan(h, r.moments)
	if !learns(s) {
		p.early, p.late = nil, nil
	}
	t := &training{model: &Model{}, counts: r.counts}
	// The mixtures are fitted beside the replay, which waits for each as it needs it.
	mixtures := make(chan *markov.Mixture, 3)
	group, groupCtx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() error {
		defer close(mixtures)
		return t.fitMixtures(groupCtx, r, p, s, mixtures)
	})
	group.Go(func() error { return t.replay(groupCtx, r, p, mixtures) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return t, t.chooseMethod(ctx, s)
}

// fitMixtures sends a mixture of what came before each part of the plan. The model's own has seen everything.
func (t *training) fitMixtures(ctx context.Context, r *replay, p plan, s site.NavigationSettings, mixtures chan<- *markov.Mixture) error {
	h := r.history
	shape, err := markov.Choose(ctx, movesBefore(h, r.startOf(p.tests), choiceMoves), min(s.Clusters, maxClusters), seed)
	if err != nil {
		return err
	}
	for _, part := range [][]query{p.early, p.late, p.tests} {
		mixture := new(markov.Mixture)
		if len(part) > 0 && shape.Clusters > 1 {
			if mixture, err = markov.Fit(ctx, movesBefore(h, r.startOf(part), fitMoves), shape, seed); err != nil {
				return err
			}
		}
		mixtures <- mixture
	}
	mixture, err := markov.Fit(ctx, movesBefore(h, never, fitMoves), shape, seed)
	if err != nil {
		return err
	}
	t.model.Clusters = describeClusters(mixture, h)
	t.model.Mixture = *mixture
	return nil
}

// replay takes the early and the late lessons at once, then the tests, and runs to the
// history's end. It gives up quietly if a mixture fails to come, since that error is reported.
func (t *training) replay(ctx context.Context, r *replay, p plan, mixtures <-chan *markov.Mixture) error {
	var early, late []listnet.Example
	group, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() (err error) {
		if err := r.approach(ctx, p.early); err != nil {
			return err
		}
		if mixture := <-mixtures; mixture != nil && len(p.early) > 0 {
			fork := r.fork()
			group.Go(func() (err error) {
				early, err = fork.lessons(ctx, p.early, mixture)
				return err
			})
		}
		if err := r.approach(ctx, p.late); err != nil {
			return err
		}
		if mixture := <-mixtures; mixture != nil {
			if late, err = r.lessons(ctx, p.late, mixture); err != nil {
				return err
			}
		}
		if mixture := <-mixtures; mixture != nil {
			if t.tests, err = r.tests(ctx, p.tests, mixture); err != nil {
				return err
			}
		}
		return r.advance(ctx, len(r.moments))
	})
	err := group.Wait()
	t.lessons = slices.Concat(early, late)
	return err
}

func learns(s site.NavigationSettings) bool {
	return s.Method != site.Mixture && s.Method != site.Likeliest
}

// chooseMethod settles what answers, and says why.
func (t *training) chooseMethod(ctx context.Context, s site.NavigationSettings) error {
	m, clicks := t.model, countClicks(t.tests)
	var why string
	switch {
	case s.Method == site.Mixture:
		m.Method, why = Mixture, "the settings ask for it"
	case s.Method == site.Likeliest:
		m.Method, why = Likeliest, "the settings ask for it"
	case clicks < leastClicks:
		m.Method = Blend
		why = fmt.Sprintf("there are too few clicks from one page to another to learn a ranker and test it; that takes about %d", (leastClicks+10)*testEvery)
	default:
		var err error
		if m.Net, err = learn(ctx, t.lessons, t.tests); err != nil {
			return err
		}
		m.Method, why = Ranker, "no simple method did clearly better on the latest clicks"
		if simple := bestSimple(t.tests); clearlyBetter(t.tests, simple, Ranker) {
			m.Method, m.Net, why = simple, nil, "it did better than the learned ranker on the latest clicks"
		} else if clearlyBetter(t.tests, Ranker, simple) {
			why = "it did better than every simple method on the latest clicks"
		}
	}
	m.Accuracy = newAccuracy(t.tests, m.Method, why)
	return nil
}

// learn trains a network on the lessons and tests it. It then goes on to learn
// from the tests too, since the latest clicks are the most like those to come.
func learn(ctx context.Context, lessons []listnet.Example, tests []test) (*listnet.Net, error) {
	const (
		firstRate = 0.006
		lastRate  = firstRate / 10
		// The epochs are as many as it takes to go through about this many lists, within bounds.
		lists     = 200_000
		maxEpochs = 5
	)
	epochs := min(max(lists/len(lessons), 3), maxEpochs)
	trainer := listnet.NewTrainer(lessons, seed)
	if err := trainer.Train(ctx, lessons, epochs, firstRate, lastRate); err != nil {
		return nil, err
	}
	testRanker(trainer.Net(), tests)
	latest := lessons[max(0, len(lessons)-3*len(tests)):]
	for i := range tests {
		latest = append(latest, tests[i].example)
	}
	if err := trainer.Train(ctx, latest, 1, 2*lastRate, 0); err != nil {
		return nil, err
	}
	return trainer.Net(), nil
}
