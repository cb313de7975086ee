package listnet

import (
	"context"
	"slices"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/mining/vec"
)

// An Ensemble is one network, or several that started differently. Where labels are noisy, their mean is steadier than any one.
type Ensemble []*Net

// Score is that of a Net, averaged. Only the pass's Scores are of use afterwards.
func (e Ensemble) Score(context, rows []float32, p *Pass) {
	e[0].Score(context, rows, p)
	for i, net := range e[1:] {
		p.Scores, p.earlier = p.earlier, p.Scores
		net.Score(context, rows, p)
		for head, scores := range p.Scores {
			vec.AddScaled(scores, float32(i+1), p.earlier[head])
			vec.Scale(scores, 1/float32(i+2))
		}
	}
}

// Options steer Fit.
type Options struct {
	Nets, Epochs int
	Seed         uint64
}

// Fit trains an ensemble on examples in the order of time, and passes it to validate. Meanwhile
// it goes on to learn from the latest too, since they are the most like those to come.
func Fit(ctx context.Context, examples, latest []Example, o Options, validate func(context.Context, Ensemble) error) (Ensemble, error) {
	const firstRate, lastRate = 0.006, 0.0006
	trainers, earlier, final := make([]*trainer, o.Nets), make(Ensemble, o.Nets), make(Ensemble, o.Nets)
	for i := range trainers {
		trainers[i] = newTrainer(examples, o.Seed+uint64(i))
		if err := trainers[i].Train(ctx, examples, o.Epochs, firstRate, lastRate); err != nil {
			return nil, err
		}
		earlier[i] = trainers[i].Net()
	}
	latest = slices.Concat(examples[max(0, len(examples)-3*len(latest)):], latest)
	group, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	group.Go(func() error { return validate(ctx, earlier) })
	group.Go(func() error {
		for i, t := range trainers {
			if err := t.Train(ctx, latest, 1, 2*lastRate, 0); err != nil {
				return err
			}
			final[i] = t.Net()
		}
		return nil
	})
	return final, group.Wait()
}
