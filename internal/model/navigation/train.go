package navigation

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/session"
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// leastClicks is the fewest held-out clicks by which methods are told apart.
const leastClicks = 50

// Train learns a model, and returns it with the counts after the whole history.
func Train(ctx context.Context, h *session.History, content signals.Content, s site.NavigationSettings) (*Model, *signals.Counts, error) {
	t, err := train(ctx, h, content, s)
	if err != nil {
		return nil, nil, err
	}
	return t.model, t.counts, nil
}

type training struct {
	model  *Model
	counts *signals.Counts
	tests  []test
}

func train(ctx context.Context, h *session.History, content signals.Content, s site.NavigationSettings) (*training, error) {
	r := &replay{
		history: h, content: content, moments: timeline(h),
		counts: signals.NewCounts(h.Pages, content), random: rand.New(rand.NewPCG(seed, 1)),
	}
	p := newPlan(h, r.moments)
	m := &Model{}
	lessons, tests, err := r.run(ctx, p, s, m)
	if err != nil {
		return nil, err
	}
	t := &training{m, r.counts, tests}
	if err := t.chooseMethod(ctx, lessons, s); err != nil {
		return nil, err
	}
	return t, nil
}

// run replays the history while the mixtures are fitted beside it: one to what
// came before the lessons, one to what came before the tests, and m's to everything.
func (r *replay) run(ctx context.Context, p plan, s site.NavigationSettings, m *Model) (lessons []listnet.Example, tests []test, err error) {
	const never = site.Time(math.MaxInt64)
	start := func(questions []question) site.Time {
		if len(questions) == 0 {
			return never
		}
		return r.moments[questions[0].at].time
	}
	mixtures := make(chan *markov.Mixture, 3)
	group, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() error {
		defer close(mixtures)
		clusters, err := countClusters(ctx, r.history, start(p.tests), s)
		if err != nil {
			return err
		}
		var mixture *markov.Mixture
		for _, end := range []site.Time{start(p.lessons), start(p.tests), never} {
			if mixture, err = markov.Fit(ctx, movesBefore(r.history, end, fitMoves), clusters, seed); err != nil {
				return err
			}
			mixtures <- mixture
		}
		m.Mixture, m.Clusters = *mixture, describeClusters(mixture, r.history)
		return nil
	})
	group.Go(func() (err error) {
		if len(p.lessons) > 0 {
			if err := r.advance(ctx, p.lessons[0].at); err != nil {
				return err
			}
		}
		if mixture := <-mixtures; mixture != nil && learns(s) {
			if lessons, err = r.lessons(ctx, p.lessons, mixture); err != nil {
				return err
			}
		}
		if mixture := <-mixtures; mixture != nil {
			if tests, err = r.tests(ctx, p.tests, mixture); err != nil {
				return err
			}
		}
		return r.advance(ctx, len(r.moments))
	})
	err = group.Wait()
	return lessons, tests, err
}

func learns(s site.NavigationSettings) bool {
	return s.Method != site.Mixture && s.Method != site.Likeliest
}

// chooseMethod settles what answers, and says why.
func (t *training) chooseMethod(ctx context.Context, lessons []listnet.Example, s site.NavigationSettings) error {
	m, clicks := t.model, countClicks(t.tests)
	var why string
	switch {
	case s.Method == site.Mixture:
		m.Method, why = Mixture, "the settings ask for it"
	case s.Method == site.Likeliest:
		m.Method, why = Likeliest, "the settings ask for it"
	case clicks < leastClicks:
		m.Method = Blend
		why = fmt.Sprintf("there are too few clicks from one page to another to learn a ranker and test it; that takes about %d", 100*(1+leastClicks*testEvery/100))
	default:
		var err error
		if m.Net, err = learn(ctx, lessons, t.tests); err != nil {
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
	const epochs, firstRate, lastRate = 4, 0.006, 0.0006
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
