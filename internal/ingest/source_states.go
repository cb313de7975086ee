package ingest

import (
	"context"
	"maps"
	"time"

	"example.com/usher/internal/store"
)

// The kinds of source that a server reads by itself.
const PageSource, FollowedLog = "pages", "log"

// A SourceState says how the reading of such a source goes.
type SourceState struct {
	Kind    string    `json:"kind"`
	Read    time.Time `json:"read,omitzero"`    // when it last gave anything; for a log, to within a minute
	Trouble string    `json:"trouble,omitzero"` // at the latest try
}

const sourceStatesNote = "states of sources"

// SourceStates has, by name, each page source and each log that has been followed.
func (d *Door) SourceStates(ctx context.Context) (map[string]SourceState, error) {
	sources, err := d.PageSources(ctx)
	if err != nil {
		return nil, err
	}
	noted, err := store.ReadNote[map[string]SourceState](ctx, d.store.Notes, sourceStatesNote)
	maps.DeleteFunc(noted, func(name string, s SourceState) bool { return s.Kind == PageSource && sources[name].IsZero() })
	states := map[string]SourceState{}
	for name, tried := range sources {
		states[name] = SourceState{Kind: PageSource, Read: tried}
	}
	maps.Copy(states, noted)
	return states, err
}

func (d *Door) noteState(ctx context.Context, name, kind string, read bool, trouble string) error {
	const patience = 10 * time.Second
	return d.store.Locks.InTurn(ctx, sourceStatesNote, patience, func(ctx context.Context) error {
		states, err := d.SourceStates(ctx)
		if err != nil {
			return err
		}
		state := SourceState{kind, states[name].Read, trouble}
		if read {
			state.Read = time.Now().UTC()
		}
		states[name] = state
		return store.WriteNote(ctx, d.store.Notes, sourceStatesNote, states)
	})
}
