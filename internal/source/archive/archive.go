// Package archive opens what cannot be read from start to end: ZIP archives and Parquet files.
package archive

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/jsontree"
)

const (
	zipMark     = "PK\x03\x04"
	parquetMark = "PAR1"
	headBytes   = 64 << 10
)

// A File is something that the readers of logs and tables can read.
type File struct {
	io.Reader
	Name string
	// Parquet is the file as it came, if it was one. The Reader then gives JSON Lines.
	Parquet io.Reader
}

// A Selector says what to read of a Parquet file that has these columns, or returns nil for all of it.
type Selector func(columns []string) *jsontree.Selection

// Each visits each file of a ZIP archive, and any other file itself. An archive's files
// that fail with source.ErrOtherKind are passed over and named, unless all of them do.
// The selector may be nil. Where r is no io.ReaderAt with a Size, an archive is first copied to a temporary file.
func Each(name string, r io.Reader, selector Selector, visit func(File) error) (passedOver []string, err error) {
	w := walk{selector: selector, visit: visit}
	err = w.file(name, r, true)
	return w.passedOver, err
}

type walk struct {
	selector   Selector
	visit      func(File) error
	passedOver []string
}

func (w *walk) file(name string, r io.Reader, outermost bool) error {
	in := bufio.NewReaderSize(source.Sticky(r), headBytes)
	head, _ := in.Peek(headBytes) // the next read meets the same error
	mark := markOf(head)
	if mark != parquetMark && (mark != zipMark || !outermost) {
		return w.visit(File{Reader: in, Name: name})
	}
	whole, ok := r.(sizedFile)
	if !ok || !bytes.HasPrefix(head, []byte(mark)) {
		copied, size, err := spool(in)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		defer discard(copied)
		whole = io.NewSectionReader(copied, 0, size)
	}
	if mark == parquetMark {
		return w.parquet(name, whole)
	}
	return w.zip(name, whole)
}

type sizedFile interface {
	io.ReaderAt
	Size() int64
}

// markOf returns a file's first four bytes, after any compression.
func markOf(head []byte) string {
	unpacked, err := source.Decompress(bytes.NewReader(head))
	if err != nil {
		return ""
	}
	defer unpacked.Close()
	mark, _ := io.ReadAll(io.LimitReader(unpacked, 4))
	return string(mark)
}

func spool(r io.Reader) (file *os.File, size int64, err error) {
	unpacked, err := source.Decompress(r)
	if err != nil {
		return nil, 0, err
	}
	defer unpacked.Close()
	if file, err = os.CreateTemp("", "usher-"); err != nil {
		return nil, 0, err
	}
	os.Remove(file.Name()) // where the system allows, so that a crash leaves nobody's data behind
	if size, err = io.Copy(file, &budget{Reader: unpacked, left: maxSpooledBytes, exceeded: errTooLargeToSpool}); err != nil {
		discard(file)
	}
	return file, size, err
}

const maxSpooledBytes = 8 << 30

var errTooLargeToSpool = site.Errorf(site.ErrInvalid, "the limit for a ZIP or Parquet file that is piped or compressed is 8 GiB; name the plain file")

func discard(file *os.File) {
	file.Close()
	os.Remove(file.Name())
}

func (w *walk) zip(name string, whole sizedFile) error {
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // nothing is written to those paths
		return site.Errorf(site.ErrInvalid, "%s: the archive or workbook is damaged or cut short: %v", name, err)
	}
	var entries []*zip.File
	var size float64 // which cannot overflow
	for _, entry := range archive.File {
		switch base := path.Base(entry.Name); {
		case entry.Name == "[Content_Types].xml" || entry.Name == "mimetype": // a workbook
			return w.visit(File{Reader: io.NewSectionReader(whole, 0, whole.Size()), Name: name})
		case entry.UncompressedSize64 > 0 && !strings.HasPrefix(base, "."): // macOS adds a "._" for each file
			entries, size = append(entries, entry), size+float64(entry.UncompressedSize64)
		}
	}
	limit, exceeded := source.UnpackedLimit(whole.Size())
	switch {
	case len(entries) == 0:
		return site.Errorf(site.ErrInvalid, "%s: the archive has no files", name)
	case size > float64(limit):
		return fmt.Errorf("%s: %w", name, exceeded)
	}
	shared := &budget{left: limit, exceeded: exceeded}
	var otherKind error
	for _, entry := range entries {
		if err := w.entry(name+"/"+entry.Name, entry, shared); errors.Is(err, source.ErrOtherKind) {
			if w.passedOver = append(w.passedOver, entry.Name); otherKind == nil {
				otherKind = err
			}
		} else if err != nil {
			return err
		}
	}
	if len(w.passedOver) == len(entries) {
		return otherKind
	}
	return nil
}

// entry counts against the budget what a compressed file in the archive unpacks to.
func (w *walk) entry(name string, entry *zip.File, shared *budget) error {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return site.Errorf(site.ErrInvalid, "%s has a password; unpack the archive first", name)
	}
	packed, err := entry.Open()
	if err != nil {
		return site.Errorf(site.ErrInvalid, "%s: %v; unpack the archive first", name, err)
	}
	defer packed.Close()
	unpacked, err := source.Decompress(packed)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	defer unpacked.Close()
	shared.Reader = unpacked
	return w.file(name, shared, false)
}

// A budget fails once more than so many bytes were read.
type budget struct {
	io.Reader
	left     int64
	exceeded error
}

func (b *budget) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, b.exceeded
	}
	return n, err
}
