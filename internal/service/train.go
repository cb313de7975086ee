package service

import (
	"context"

	"example.com/usher/internal/eval"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	trainJob    = "train"
	lineageNote = "lineage"
)

// TrainOptions are the choices of one training.
type TrainOptions struct {
	RoundNow bool // re-classify users without waiting for the period's end
	IfErased bool // only load the stored model, unless it predates an erasure
}

// Train trains and publishes a model, and loads it. If another process is
// training the site, it waits for that one first.
func (s *Site) Train(ctx context.Context, o TrainOptions) error {
	return s.inTurn(ctx, trainJob, func(ctx context.Context) error {
		if predates, _, err := s.ModelPredatesErasure(ctx); err == nil && o.IfErased && !predates {
			return s.Load(ctx)
		}
		return s.train(ctx, o)
	})
}

func (s *Site) train(ctx context.Context, o TrainOptions) error {
	finish := s.training.begin()
	err := parallel.Safely(func() error { return s.publishModel(ctx, o) })
	finish(err)
	s.service.metrics.trained(err)
	return err
}

func (s *Site) publishModel(ctx context.Context, o TrainOptions) error {
	began := site.Now()
	in, state, err := s.trainingInput(ctx)
	if err != nil {
		return err
	}
	in.RoundNow = o.RoundNow
	s.service.log.Info("training", "site", s.Name(), "people", len(in.History.People))
	m, _, err := eval.Train(ctx, in)
	if err != nil {
		return err
	}
	m.Trained, m.Took = began, site.Now()-began
	m.Basis = model.Basis{
		Position: state.Position, Pages: state.Pages, Users: state.Users,
		Forms: state.Forms, Imports: state.Imports, Erasures: state.Erasures,
	}
	data, err := m.Encode()
	if err != nil {
		return err
	}
	if m.Version, err = s.store.PutModel(ctx, data, state); err != nil {
		return err
	}
	if err := putNote(ctx, s, lineageNote, m.Lineage()); err != nil {
		return err
	}
	s.service.log.Info("trained", "site", s.Name(), "model", m.Version, "sessions", m.Sessions, "seconds", float64(m.Took)/1000)
	return s.Load(ctx)
}

// trainingInput reads all of the site's data, and says what state of the store
// it covers. Where the store changed meanwhile the state errs on the old side,
// so that the change is taken in again rather than missed.
func (s *Site) trainingInput(ctx context.Context) (in model.Input, state store.State, err error) {
	if state, err = s.store.State(ctx); err != nil {
		return in, state, err
	}
	if in.Settings, err = s.store.Settings(ctx); err != nil {
		return in, state, err
	}
	if in.Pages, _, err = s.pagesSince(ctx, 0); err != nil {
		return in, state, err
	}
	if in.Users, err = s.users(ctx); err != nil {
		return in, state, err
	}
	if in.Lineage, err = note[model.Lineage](ctx, s, lineageNote); err != nil {
		return in, state, err
	}
	links, err := s.store.Links(ctx)
	if err != nil {
		return in, state, err
	}
	sessions := session.NewBuilder(in.Pages, links)
	scanned, err := s.store.Scan(ctx, func(events []site.Event) error {
		for i := range events {
			sessions.Add(&events[i])
		}
		return ctx.Err()
	})
	if err != nil {
		return in, state, err
	}
	state.Position = scanned.Position // exactly, or events would be counted twice
	in.History = sessions.Finish()
	in.ScanForms = func(each func([]site.Event) error) error { return s.store.ScanForms(ctx, each) }
	return in, state, nil
}

// Evaluate replays the site's latest traffic, and scores Usher beside simpler
// methods. It also gives the hold-out's result as of now.
func (s *Site) Evaluate(ctx context.Context) (eval.Evaluation, traffic.Effect, error) {
	in, _, err := s.trainingInput(ctx)
	if err != nil {
		return eval.Evaluation{}, traffic.Effect{}, err
	}
	m, evaluation, err := eval.Train(ctx, in)
	if err != nil {
		return eval.Evaluation{}, traffic.Effect{}, err
	}
	return evaluation, m.Traffic.Effect, nil
}
