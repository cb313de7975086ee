package source

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/site"
)

// Decompress unpacks gzip, bzip2 or zstd, told by their first bytes, and passes anything else through.
// Closing the result frees the decoder and leaves r open.
func Decompress(r io.Reader) (io.ReadCloser, error) {
	in := bufio.NewReaderSize(r, 64<<10)
	head, err := in.Peek(10)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch {
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(in)
		if err != nil {
			return nil, site.Errorf(site.ErrInvalid, "the gzip header is damaged: %v", err)
		}
		return unpacked, nil
	case len(head) == 10 && string(head[:3]) == "BZh" && isBzip2Block(string(head[4:])):
		return io.NopCloser(bzip2.NewReader(in)), nil
	case bytes.HasPrefix(head, []byte("\x28\xb5\x2f\xfd")):
		unpacked, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return unpacked.IOReadCloser(), nil
	}
	return io.NopCloser(in), nil
}

// isBzip2Block knows the marks of a first block and of an empty stream; "BZh" alone could begin a text.
func isBzip2Block(mark string) bool {
	return mark == "\x31\x41\x59\x26\x53\x59" || mark == "\x17\x72\x45\x38\x50\x90"
}

// Sticky makes r repeat its first error, which bufio.Reader.Peek would use up.
func Sticky(r io.Reader) io.Reader { return &stickyReader{in: r} }

type stickyReader struct {
	in  io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.in.Read(p)
	}
	return n, s.err
}
