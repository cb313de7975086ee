package ingest

import (
	"context"
	"errors"
	"fmt"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

// checkReadable refuses a file that would put little in the place of much.
func checkReadable(r FileReport) error {
	if unreadable := r.Skipped[source.Unreadable]; 2*unreadable > r.Lines {
		return site.Errorf(site.ErrInvalid, "%s: %d of %d lines are unreadable. To replace with the rest, add --insist", r.Name, unreadable, r.Lines)
	}
	return nil
}

// checkGaps refuses files whose period a stray line has stretched over days that hold more than they do.
func (im *Import) checkGaps(ctx context.Context, files []FileReport) error {
	if im.options.Insist {
		return nil
	}
	read := 0
	for _, file := range files {
		read += file.Events + file.Duplicates
	}
	unmatched, err := im.replacement.Unmatched(ctx)
	if err == nil && unmatched > read {
		return site.Errorf(site.ErrInvalid, "the files have %d events, but replacing their period would also remove %d earlier events from days on which they have none. "+
			"Look for a misdated line, or name those days' files too. To remove those events, add --insist", read, unmatched)
	}
	return err
}

// Replace calls read, and puts the files of events and form entries that it gives
// to im in the place of what earlier imports stored of the same kinds and periods.
// It counts what it removed. If read fails, what those files stored is taken back.
func (im *Import) Replace(ctx context.Context, read func() error) (removed int, err error) {
	if im.replacement, err = im.door.store.Imports.Replace(ctx); err != nil {
		return 0, err
	}
	replacement, before := im.replacement, len(im.Reports)
	if err = read(); err == nil {
		err = im.checkGaps(ctx, im.Reports[before:])
	}
	if im.replacement = nil; err == nil {
		return replacement.Finish()
	}
	im.Reports = im.Reports[:before]
	if undoErr := replacement.Undo(); undoErr != nil {
		return 0, errors.Join(err, undoErr)
	}
	return 0, fmt.Errorf("%w\nnothing was replaced", err)
}
