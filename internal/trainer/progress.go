package trainer

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io"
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
const progressID = 0

// keeper stores the progress, and then removes the checkpoints that only the last one needed.
func (t *Trainer) keeper(fit origin) model.Keeper {
	return func(ctx context.Context, manifest *session.Manifest, totals *model.Totals) error {
		var data parts
		encoder := gob.NewEncoder(&data)
		if err := errors.Join(encoder.Encode(fit), encoder.Encode(totals), manifest.Encode(encoder)); err != nil {
			return err
		}
		if err := t.store.Checkpoints.Put(ctx, progressID, data); err != nil {
			return err
		}
		return t.store.Checkpoints.KeepOnly(ctx, append(manifest.Checkpoints(), progressID))
	}
}

// parts take what is written without ever copying it again, as a growing buffer would.
type parts [][]byte

func (p *parts) Write(data []byte) (int, error) {
	const partBytes = 1 << 20
	*p = slices.AppendSeq(*p, slices.Chunk(slices.Clone(data), partBytes))
	return len(data), nil
}

// lastProgress returns session.ErrOutdated if there is none.
func (t *Trainer) lastProgress(ctx context.Context) (p progress, err error) {
	var data []io.Reader
	for part := 0; ; part++ {
		stored, err := t.store.Checkpoints.Get(ctx, part, []int64{progressID})
		if err != nil {
			return p, err
		} else if stored[0] == nil {
			break
		}
		data = append(data, bytes.NewReader(stored[0]))
	}
	if len(data) == 0 {
		return p, session.ErrOutdated
	}
	decoder := gob.NewDecoder(io.MultiReader(data...))
	if err := errors.Join(decoder.Decode(&p.Fit), decoder.Decode(&p.Totals)); err != nil {
		return p, err
	}
	p.Manifest, err = session.DecodeManifest(decoder)
	return p, err
}
