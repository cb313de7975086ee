package mailing

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	// resumeWithin is long enough to rerun a night's mailing in the morning,
	// and short enough for a daily one to count as new.
	resumeWithin = 12 * site.Hour

	namingWait = 5 * time.Second
)

// A lastRun is the latest run of a list that was named after its own day.
type lastRun struct {
	Mailing string
	Began   site.Time
}

// publicName stands for a list in a mailing's name, which its links may carry. Readers must not learn an audience's.
func (m *Mailer) publicName(list List) string {
	if list.Kind != AudienceList {
		return list.ID
	}
	mac := hmac.New(sha256.New, m.store.Secret())
	mac.Write([]byte(list.ID))
	return fmt.Sprintf("list-%x", mac.Sum(nil)[:4])
}

func dailyName(list string, now site.Time) string {
	return list + "/" + now.UTC().Format(time.DateOnly)
}

// nameMailing gives a run the list's name and the date, or yesterday's name if
// a run under that began lately: the date's change must not make a rerun a new mailing.
// The lock keeps two nodes that start on either side of midnight from choosing two names.
func (m *Mailer) nameMailing(ctx context.Context, list string, now site.Time) (name string, err error) {
	err = m.store.Locks.InTurn(ctx, "name-mailing", namingWait, func(ctx context.Context) error {
		key := "mailing:" + list
		last, err := store.ReadNote[lastRun](ctx, m.store.Notes, key)
		if name = dailyName(list, now); err != nil || last.Mailing != name && now-last.Began < resumeWithin {
			name = last.Mailing
			return err
		}
		return store.WriteNote(ctx, m.store.Notes, key, lastRun{name, now})
	})
	return name, err
}
