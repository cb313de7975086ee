package config

import (
	"context"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// ErrStale refuses a change that was decided on before the latest one was known.
var ErrStale = site.Errorf(site.ErrInvalid, "nothing was changed, because the settings or keys had changed since the page was loaded; this is how they stand now")

// Revision grows with every change of a site's settings or keys.
func Revision(s store.State) int64 { return s.Settings + s.Keys }

// IfUnchanged runs change only if the site is still at the revision that its
// owner saw. Callers on all nodes take turns, so a form that is sent twice counts once.
func (ed *Editor) IfUnchanged(ctx context.Context, seen int64, change func() error) error {
	const patience = 10 * time.Second
	return ed.store.Locks.InTurn(ctx, "owner's change", patience, func(ctx context.Context) error {
		state, err := ed.store.State(ctx)
		if err != nil {
			return err
		}
		if Revision(state) != seen {
			return ErrStale
		}
		return change()
	})
}
