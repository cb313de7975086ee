package config

import (
	"context"

	"example.com/usher/internal/site"
)

// An expiry is the hour and the revision of the settings for which retention was applied.
type expiry struct {
	hour     site.Time
	settings int64
}

// Expire deletes what the owner does not want kept: hourly, and when the settings
// change. All nodes cut at the same hour, so only the first causes a training.
func (ed *Editor) Expire(ctx context.Context) error {
	due := expiry{site.Now() / site.Hour * site.Hour, ed.replica.Current().State.Settings}
	if due == ed.expired {
		return nil
	}
	return ed.store.Locks.IfFree(ctx, "expire", func(ctx context.Context) error {
		settings, err := ed.Read(ctx) // the replica's may be behind, and deleting is for good
		if err != nil {
			return err
		}
		if days := site.Time(settings.Site.RetentionDays); days > 0 {
			if err := ed.store.Experiments.Expire(ctx, due.hour-days*site.Day); err != nil {
				return err
			}
			if err := ed.store.Events.Expire(ctx, due.hour-days*site.Day); err != nil {
				return err
			}
		}
		if err := ed.store.Forms.Trim(ctx, settings.Forms.HistoryOf); err != nil {
			return err
		}
		ed.expired = due
		return nil
	})
}
