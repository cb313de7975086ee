package follow

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"math"
	"os"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/accesslog"
)

const (
	headBytes = 4 << 10
	// Servers log a request when it ends, under the time when it began, so lines are a little out of order.
	disorder = 2 * site.Minute
)

// A position says which file was read, and how far.
type position struct {
	Head   uint64    `json:"head,string"` // hash of the first headBytes, or as far as Offset
	Offset int64     `json:"offset"`      // after the last line taken
	Time   site.Time `json:"time"`        // of the last view
}

// describes reports whether head, the start of a file, is that of p's.
func (p position) describes(head []byte) bool {
	n := min(p.Offset, headBytes)
	return n > 0 && int64(len(head)) >= n && xxhash.Sum64(head[:n]) == p.Head
}

// A file is the log, or what a rotation made of it.
type file struct {
	position
	handle *os.File
	packed bool
	reader *accesslog.Reader
	seen   fs.FileInfo // as of the last read
	grew   time.Time
	begun  bool
	warned bool
}

func openFile(path string, o accesslog.Options) (*file, error) {
	// Opening a pipe would wait for its writer.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, site.Errorf(site.ErrInvalid, "%s is not a regular file, so it cannot be followed", path)
	}
	reader, err := accesslog.NewReader(path, o)
	if err != nil {
		return nil, err
	}
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := handle.Stat()
	if err != nil {
		handle.Close()
		return nil, err
	}
	return &file{handle: handle, packed: packedName.MatchString(path), reader: reader, seen: info}, nil
}

// contentFrom reads the file's text from an offset in it.
func (f *file) contentFrom(offset int64) (io.ReadCloser, error) {
	if !f.packed {
		return io.NopCloser(io.NewSectionReader(f.handle, offset, math.MaxInt64-offset)), nil
	}
	unpacked, err := source.Decompress(io.NewSectionReader(f.handle, 0, math.MaxInt64))
	if err != nil {
		return nil, err
	}
	_, _ = io.CopyN(io.Discard, unpacked, offset) // the next read meets the same error
	return unpacked, nil
}

// head is as much of the file's start as can be read.
func (f *file) head() []byte {
	content, err := f.contentFrom(0)
	if err != nil {
		return nil
	}
	defer content.Close()
	head := make([]byte, headBytes)
	n, _ := io.ReadFull(content, head)
	return head[:n]
}

// truncated reports whether the file no longer holds what was read from it. It may have grown again since.
func (f *file) truncated() bool {
	if f.packed || f.Offset == 0 {
		return false
	}
	info, err := f.handle.Stat()
	return err == nil && (info.Size() < f.Offset || !f.describes(f.head()))
}

// read commits the events of the whole lines that the file has gained.
func (f *file) read(ctx context.Context, now time.Time, newFile func(), commit func([]site.Event) error) error {
	info, err := f.handle.Stat()
	if err != nil {
		return err
	}
	unchanged := f.begun && info.Size() == f.seen.Size()
	if f.seen = info; unchanged || info.Size() == 0 {
		return nil
	}
	f.grew = now
	if !f.begun {
		newFile()
		if err := f.replay(ctx, commit); err != nil {
			return err
		}
		f.begun = true
	}
	start := f.Offset
	var head []byte
	err = f.readLines(ctx, start, math.MaxInt64, func(events []site.Event, end int64) error {
		if f.Offset = start + end; start < headBytes {
			if head == nil {
				head = f.head()
			}
			f.Head = xxhash.Sum64(head[:min(f.Offset, int64(len(head)))])
		}
		for _, e := range events {
			if e.Type != site.Mark {
				f.Time = e.Time
			}
		}
		return commitAny(events, commit)
	})
	f.warn(ctx)
	return err
}

// replay reads again what an earlier run took. That teaches the reader the log's
// header and hosts, and lets the sink count the last moments' events from the
// start of their seconds, so that an equal one still to come is not taken for a duplicate.
func (f *file) replay(ctx context.Context, commit func([]site.Event) error) error {
	from := f.Time - f.Time%site.Second - disorder
	var reached int64
	err := f.readLines(ctx, 0, f.Offset, func(events []site.Event, end int64) error {
		reached = end
		return commitAny(slices.DeleteFunc(events, func(e site.Event) bool { return e.Time < from }), commit)
	})
	if err == nil {
		f.Offset = reached // less, in a copy made before the last lines were written
	}
	return err
}

func (f *file) readLines(ctx context.Context, offset, limit int64, emit accesslog.Emit) error {
	content, err := f.contentFrom(offset)
	if err == nil {
		defer content.Close()
		err = f.reader.ReadLines(ctx, io.LimitReader(content, limit), emit)
	}
	if f.packed && (content == nil || errors.Is(err, io.ErrUnexpectedEOF)) {
		return nil // it is still being compressed
	}
	return err
}

func commitAny(events []site.Event, commit func([]site.Event) error) error {
	if len(events) == 0 {
		return nil
	}
	return commit(events)
}

// warn logs, once for each file, what an import would have said. It shows no line, since lines hold addresses.
func (f *file) warn(ctx context.Context) {
	const enoughLines = 100
	if f.warned {
		return
	}
	report := f.reader.Report()
	if report.Lines < enoughLines {
		return
	}
	if report.Events == 0 && f.reader.Check() != nil {
		report.Notices = append(report.Notices, "Nothing in "+f.handle.Name()+" counts for this site. Run usher import on it to see why.")
	}
	for _, notice := range report.Notices {
		f.warned = true
		slog.WarnContext(ctx, notice)
	}
}
