package service

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/follow"
	"example.com/usher/internal/store"
)

// Follow learns from a growing access log until ctx ends, or the log is refused.
// While the database is away it waits, and goes on from where it was.
func (s *Site) Follow(ctx context.Context, path string, o ReadOptions) error {
	path, err := filepath.Abs(path)
	for err == nil && ctx.Err() == nil {
		if err = s.followWhileSettled(ctx, path, o); errors.Is(err, site.ErrBusy) {
			err = nil
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// errNewSettings ends one spell of following, so that the next reads by the new address rules.
var errNewSettings = errors.New("the settings changed")

func (s *Site) followWhileSettled(ctx context.Context, path string, o ReadOptions) error {
	v := s.view.Load()
	sink := &logSink{site: s, note: "cursor of " + path, settings: v.engine.Settings, revision: v.state.Settings}
	sink.NewFile()
	options := s.eventOptions(sink.settings, o)
	cursor, err := s.store.Note(ctx, sink.note)
	if err != nil && !errors.Is(err, site.ErrNotFound) {
		return err
	}
	if err := follow.Log(ctx, path, cursor, options, sink); !errors.Is(err, errNewSettings) {
		return err
	}
	return nil
}

// A logSink stores a followed log's events, and only then its cursor.
type logSink struct {
	site     *Site
	note     string
	settings *site.Settings // that the log is read by
	revision int64          // theirs
	file     *store.Import
}

func (l *logSink) NewFile() { l.file = l.site.store.Import(store.ImportOptions{Live: true}) }

func (l *logSink) Commit(ctx context.Context, events []site.Event, cursor []byte) error {
	if l.site.view.Load().state.Settings != l.revision {
		return errNewSettings
	}
	scrubAll(events, l.settings)
	if err := l.file.Add(ctx, events); err != nil {
		return err
	}
	if err := l.file.Flush(ctx); err != nil {
		return err
	}
	return l.site.store.PutNote(ctx, l.note, cursor)
}
