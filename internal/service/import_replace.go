package service

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/store"
)

const (
	importedFilesNote = "imported files"
	rememberedFiles   = 1000
)

// An importedFile lets a replacement find a file's events even where their times were wrong.
type importedFile struct {
	Hash   uint64          `json:"hash"` // of its bytes, and the sheet that was read
	Stored store.Footprint `json:"stored"`
}

// An eventFile is a file of events or form entries on its way into the store.
type eventFile struct {
	*store.Import
	io.Reader
	hash        *xxhash.Digest
	start       site.Position
	replacement *store.Replacement // or nil
}

func (im *Import) openEventFile(ctx context.Context, r io.Reader) (*eventFile, error) {
	state, err := im.site.store.State(ctx)
	hash := xxhash.New()
	hash.WriteString(im.options.Table.Sheet)
	return &eventFile{im.site.store.Import(store.ImportOptions{}), io.TeeReader(r, hash), hash, state.Position, im.replacement}, err
}

func (f *eventFile) add(ctx context.Context, events []site.Event) error {
	if f.replacement != nil {
		return f.replacement.Add(ctx, f.Import, events)
	}
	return f.Add(ctx, events)
}

// remember notes where a file's events went, and has a replacement take those of its earlier imports.
func (im *Import) remember(ctx context.Context, f *eventFile) error {
	files, err := note[[]importedFile](ctx, im.site, importedFilesNote)
	if err != nil {
		return err
	}
	this := importedFile{f.hash.Sum64(), f.Footprint(f.start)}
	for _, earlier := range files {
		if f.replacement != nil && earlier.Hash == this.Hash {
			f.replacement.Include(earlier.Stored)
		}
	}
	if len(this.Stored) == 0 {
		return nil
	}
	files = append(files, this)
	return putNote(ctx, im.site, importedFilesNote, files[max(len(files)-rememberedFiles, 0):])
}

// checkFitToReplace refuses a file that would put little in the place of much.
func (im *Import) checkFitToReplace(r FileReport) error {
	if unreadable := r.Skipped[source.Unreadable]; im.replacement != nil && !im.options.Insist && 2*unreadable > r.Lines {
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
		return site.Errorf(site.ErrInvalid, "the files have %d events, but their period takes in %d earlier ones on days for which they have none. "+
			"Look for a misdated line, or name those days' files too. To remove those events, add --insist", read, unmatched)
	}
	return err
}

// Replace calls read, and puts the files of events and form entries that it gives
// to im in the place of what earlier imports stored of the same kinds and periods.
// It counts what it removed. If read fails, what those files stored is taken back.
func (im *Import) Replace(ctx context.Context, read func() error) (removed int, err error) {
	if im.replacement, err = im.site.store.Replace(ctx); err != nil {
		return 0, err
	}
	replacement, before := im.replacement, len(im.Reports)
	if err = read(); err == nil {
		err = im.checkGaps(ctx, im.Reports[before:])
	}
	if im.replacement = nil; err == nil {
		return replacement.Finish(ctx)
	}
	im.Reports = im.Reports[:before]
	if undoErr := replacement.Undo(ctx); undoErr != nil {
		return 0, errors.Join(err, undoErr)
	}
	return 0, fmt.Errorf("%w\nnothing was replaced", err)
}
