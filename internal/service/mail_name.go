package service

import (
	"context"
	"time"

	"example.com/usher/internal/site"
)

const (
	// resumeWithin is long enough to rerun a night's mailing in the morning,
	// and short enough for a daily one to count as new.
	resumeWithin = 12 * site.Hour

	namingTries = 100
	namingPause = 50 * time.Millisecond
)

// A lastRun is the latest run of a list that was named after its own day.
type lastRun struct {
	Mailing string
	Began   site.Time
}

func dailyName(list string, now site.Time) string {
	return list + "/" + now.UTC().Format(time.DateOnly)
}

// nameMailing gives a run the list's name and the date, or yesterday's name if
// a run under that began lately: the date's change must not make a rerun a new mailing.
func (s *Site) nameMailing(ctx context.Context, list string, now site.Time) (string, error) {
	release, err := s.lockNaming(ctx)
	if err != nil {
		return "", err
	}
	defer release()
	key, today := "mailing:"+list, dailyName(list, now)
	last, err := note[lastRun](ctx, s, key)
	if err != nil || last.Mailing != today && now-last.Began < resumeWithin {
		return last.Mailing, err
	}
	return today, putNote(ctx, s, key, lastRun{today, now})
}

// lockNaming keeps two nodes that start on either side of midnight from choosing two names.
func (s *Site) lockNaming(ctx context.Context) (release func(), err error) {
	for range namingTries {
		_, release, ok, err := s.store.Lock(ctx, "name-mailing")
		if ok || err != nil {
			return release, err
		}
		time.Sleep(namingPause)
	}
	return nil, site.Errorf(site.ErrBusy, "another process is starting a mailing; try again")
}
