package config

import (
	"context"
	"errors"
	"time"

	"example.com/usher/internal/site"
)

// Expire deletes what the owner does not want kept, and says when to do so again,
// unless the settings change first. All nodes cut at the same hour, so only the first causes a training.
func (ed *Editor) Expire(ctx context.Context) (again time.Time, err error) {
	hour := site.Now() / site.Hour * site.Hour
	nextHour := time.UnixMilli(int64(hour + site.Hour))
	state, err1 := ed.store.State(ctx)
	settings, err2 := ed.Read(ctx)
	if err := errors.Join(err1, err2); err != nil {
		return again, err
	} else if settings.Site.RetentionDays == 0 && state.Forms == 0 {
		return nextHour, nil
	}
	again = time.Now() // if another node is at it, which may have had older settings
	err = ed.store.Locks.IfFree(ctx, "expire", func(ctx context.Context) error {
		if days := site.Time(settings.Site.RetentionDays); days > 0 {
			if err := ed.store.Experiments.Expire(ctx, hour-days*site.Day); err != nil {
				return err
			}
			if err := ed.store.Events.Expire(ctx, hour-days*site.Day); err != nil {
				return err
			}
		}
		if err := ed.store.Forms.Trim(ctx, settings.Forms.HistoryOf); err != nil {
			return err
		}
		again = nextHour
		return nil
	})
	return again, err
}
