// Package follow reads an access log as it grows, through rotations and restarts.
//
// A file is known by its first bytes, which stay the same when it is renamed,
// copied or compressed. Whenever it is unsure, the follower reads again: the
// store counts an event once, by its content and its occurrence in the file.
package follow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/source/events"
)

// A Sink stores what a log gives.
type Sink interface {
	// NewFile starts a new count of equal events.
	NewFile()
	// Commit stores events, of which there may be none, and then the cursor.
	Commit(ctx context.Context, events []site.Event, cursor []byte) error
}

const (
	pollEvery = 200 * time.Millisecond
	// A server's old workers write on to a rotated file until their requests end.
	quietBeforeClosing = 5 * time.Minute
)

// Log follows the log at path, which need not exist yet, from the cursor last
// committed, or from its start if there is none. It returns nil when ctx ends.
// After an error, calling it again with the stored cursor loses nothing.
func Log(ctx context.Context, path string, cursor []byte, o events.Options, sink Sink) error {
	f, err := newFollower(path, cursor, o.Log(), sink)
	if err != nil {
		return err
	}
	defer f.close()
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		if err := f.poll(ctx, time.Now()); err != nil && ctx.Err() == nil {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// A cursor is what a follower needs to go on after a restart.
type cursor struct {
	Files []position `json:"files"`
	Since time.Time  `json:"since"` // a rotated file that is not in Files is new if it changed since
}

type follower struct {
	path    string
	options accesslog.Options
	sink    Sink

	files   []*file       // open, oldest first
	unfound []position    // of files to look for among the rotated ones
	since   time.Time     // zero before the first poll ever
	beside  []rotatedFile // as of the last search
	started bool
}

func newFollower(path string, saved []byte, o accesslog.Options, sink Sink) (*follower, error) {
	var c cursor
	if len(saved) > 0 {
		if err := json.Unmarshal(saved, &c); err != nil {
			return nil, site.Errorf(site.ErrInvalid, "the saved place in %s is damaged: %v", path, err)
		}
	}
	o.Now = 0 // the clock goes on
	if _, err := accesslog.NewReader(path, o); err != nil {
		return nil, err
	}
	return &follower{path: path, options: o, sink: sink, unfound: c.Files, since: c.Since}, nil
}

// poll reads what is new in the open files, and then in any that a rotation has brought.
func (f *follower) poll(ctx context.Context, now time.Time) error {
	current, err := os.Stat(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	rotated := f.noticeRotation(current)
	if err := f.readAll(ctx, now); err != nil {
		return err
	}
	if rotated {
		if err := f.openNew(now); err != nil {
			return err
		}
		if err := f.readAll(ctx, now); err != nil {
			return err
		}
	}
	for _, open := range f.files {
		if changed := open.seen.ModTime(); changed.After(f.since) {
			f.since = changed
		}
	}
	f.closeWhere(func(open *file) bool {
		return current != nil && !rotated && !os.SameFile(open.seen, current) && now.Sub(open.grew) > quietBeforeClosing
	})
	if rotated {
		return f.commit(ctx, nil)
	}
	return nil
}

// noticeRotation reports whether there are files to look for, given the log's
// state, which is nil if it is missing. It closes a log that was truncated.
func (f *follower) noticeRotation(current fs.FileInfo) bool {
	f.closeWhere(func(open *file) bool {
		truncated := open.truncated()
		if truncated {
			f.unfound = append(f.unfound, open.position)
		}
		return truncated
	})
	log := f.find(current)
	// With no first bytes to go by, only the files beside it can show that the log was filled and emptied.
	if (log == nil || log.Offset == 0) && !slices.Equal(f.beside, rotatedFiles(f.path)) {
		f.closeWhere(func(open *file) bool { return open == log })
		return true
	}
	return !f.started || len(f.unfound) > 0 || current != nil && log == nil
}

// openNew opens the log, and before it the rotated files that may hold lines not yet read.
func (f *follower) openNew(now time.Time) error {
	f.beside = rotatedFiles(f.path)
	known := f.positions()
	if f.since.IsZero() {
		f.since = now.Add(-time.Second) // a file system's clock may lag
	} else {
		for _, rotated := range f.beside {
			// An old file may well be closed to us.
			if err := f.consider(rotated.path, known, now); err != nil && !rotated.changed.Before(f.since) {
				return err
			}
		}
	}
	err := f.consider(f.path, known, now)
	f.unfound, f.started = nil, true
	return err
}

func (f *follower) consider(path string, known []position, now time.Time) error {
	candidate, err := openFile(path, f.options)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !f.adopts(candidate, path == f.path, known):
		return candidate.handle.Close()
	}
	candidate.grew = now
	f.files = append(f.files, candidate)
	return nil
}

// adopts reports whether a file may hold unread lines, and moves it to its known position.
func (f *follower) adopts(candidate *file, isLog bool, known []position) bool {
	head := candidate.head()
	isCopy := slices.ContainsFunc(f.files, func(open *file) bool { return open.describes(head) })
	if f.find(candidate.seen) != nil || isCopy && !isLog {
		return false
	}
	for _, p := range known {
		if p.Offset > candidate.Offset && p.describes(head) {
			candidate.position = p
		}
	}
	return isLog || candidate.Offset > 0 || !candidate.seen.ModTime().Before(f.since)
}

func (f *follower) readAll(ctx context.Context, now time.Time) error {
	for _, open := range f.files {
		if err := open.read(ctx, now, f.sink.NewFile, func(events []site.Event) error { return f.commit(ctx, events) }); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) commit(ctx context.Context, events []site.Event) error {
	saved, err := json.Marshal(cursor{f.positions(), f.since})
	if err != nil {
		return err
	}
	return f.sink.Commit(ctx, events, saved)
}

func (f *follower) positions() []position {
	positions := slices.Clone(f.unfound)
	for _, open := range f.files {
		positions = append(positions, open.position)
	}
	return positions
}

// find returns the open file that info is of, or nil.
func (f *follower) find(info fs.FileInfo) *file {
	for _, open := range f.files {
		if os.SameFile(open.seen, info) {
			return open
		}
	}
	return nil
}

func (f *follower) closeWhere(done func(*file) bool) {
	f.files = slices.DeleteFunc(f.files, func(open *file) bool {
		if !done(open) {
			return false
		}
		open.handle.Close()
		return true
	})
}

func (f *follower) close() { f.closeWhere(func(*file) bool { return true }) }
