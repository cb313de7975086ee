package ingest

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/follow"
	"example.com/usher/internal/store"
)

// followRest is the pause before a log is opened again after an error.
const followRest = time.Second

// Follow learns from a growing access log until ctx ends. It fails if the log is
// refused from the start. Later trouble, with the log or the database, is logged
// and outwaited: a slip in log rotation must not stop the server.
func (d *Door) Follow(ctx context.Context, path string, o ReadOptions) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	sink := &logSink{door: d, path: path, note: "cursor of " + path}
	for {
		err := parallel.Safely(func() error { return sink.follow(ctx, path, o) })
		switch {
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, errNewSettings):
			continue
		case !sink.begun && !errors.Is(err, site.ErrBusy):
			return err
		case err.Error() != sink.failure:
			sink.failure = err.Error()
			d.log.Error("a log cannot be followed for now", "site", d.store.Name(), "log", path, "error", err)
			// Not the error's own words, which may quote a line with its client's address.
			sink.noted = time.Time{}
			_ = d.noteState(ctx, path, FollowedLog, false, "it cannot be followed for now; the server's log says why") // the database may be the trouble
		}
		select {
		case <-time.After(followRest):
		case <-ctx.Done():
		}
	}
}

// errNewSettings ends one spell of following, so that the next reads by the new address rules.
var errNewSettings = errors.New("the settings changed")

// A logSink stores a followed log's events, and only then its cursor.
type logSink struct {
	door       *Door
	path, note string
	settings   *site.Settings // that the log is read by
	revision   int64          // theirs
	file       *store.Import

	begun   bool      // something has been committed
	failure string    // the last that was logged since then
	noted   time.Time // when its state was last stored
}

// follow reads from the stored cursor, by the present settings.
func (l *logSink) follow(ctx context.Context, path string, o ReadOptions) error {
	current := l.door.replica.Current()
	l.settings, l.revision = current.Engine.Settings, current.State.Settings
	l.NewFile()
	cursor, err := l.door.store.Notes.Get(ctx, l.note)
	if err != nil && !errors.Is(err, site.ErrNotFound) {
		return err
	}
	return follow.Log(ctx, path, cursor, l.door.eventOptions(ctx, l.settings, o), l)
}

func (l *logSink) NewFile() { l.file = l.door.store.Imports.Begin(store.ImportOptions{Live: true}) }

func (l *logSink) Commit(ctx context.Context, events []site.Event, cursor []byte) error {
	if l.door.replica.Current().State.Settings != l.revision {
		return errNewSettings
	}
	normalize.Scrub(events, l.settings)
	if err := l.file.Add(ctx, events); err != nil {
		return err
	}
	if err := l.file.Flush(ctx); err != nil {
		return err
	}
	if err := l.door.store.Notes.Put(ctx, l.note, cursor); err != nil {
		return err
	}
	l.begun, l.failure = true, ""
	if time.Since(l.noted) < time.Minute {
		return nil
	}
	l.noted = time.Now()
	return l.door.noteState(ctx, l.path, FollowedLog, true, "")
}
