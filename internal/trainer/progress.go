package trainer

import (
	"bytes"
	"context"
	"encoding/gob"
	"slices"

	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// progress is the checkpoint from which an update goes on.
type progress struct {
	Fit      origin
	Manifest *session.Manifest
	Totals   *model.Totals
}

// An origin is the full training that a chain of updates began with.
type origin struct {
	Began    site.Time
	Position site.Position
	Events   int
}

func eventsOf(h *session.History) (events int) {
	for _, reports := range h.Sources {
		events += reports.Events
	}
	return events
}

// progressID is no period's, since those are hashes.
const progressID, progressPartBytes = 0, 1 << 20

// keeper stores the progress, and then removes the checkpoints that only the last one needed.
func (t *Trainer) keeper(fit origin) model.Keeper {
	return func(ctx context.Context, manifest *session.Manifest, totals *model.Totals) error {
		var data bytes.Buffer
		if err := gob.NewEncoder(&data).Encode(progress{fit, manifest, totals}); err != nil {
			return err
		}
		if err := t.store.Checkpoints.Put(ctx, progressID, slices.Collect(slices.Chunk(data.Bytes(), progressPartBytes))); err != nil {
			return err
		}
		return t.store.Checkpoints.KeepOnly(ctx, append(manifest.Checkpoints, progressID))
	}
}

// lastProgress returns session.ErrOutdated if there is none, or a part of it is damaged.
func (t *Trainer) lastProgress(ctx context.Context) (p progress, err error) {
	var data bytes.Buffer
	for part := 0; ; part++ {
		stored, err := t.store.Checkpoints.Get(ctx, part, []int64{progressID})
		if err != nil {
			return p, err
		} else if stored[0] == nil {
			break
		}
		data.Write(stored[0])
	}
	if gob.NewDecoder(&data).Decode(&p) != nil {
		return p, session.ErrOutdated
	}
	return p, nil
}
