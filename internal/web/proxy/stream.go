package proxy

import (
	"bufio"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/gzip"
)

// chunkSize is how much is read at a time.
const chunkSize = 64 << 10

// A workspace is the memory that one page in flight needs.
type workspace struct {
	in, out []byte
	unzip   gzip.Reader
	zip     *flushingGzip
}

// stream rewrites a body as it is read. An error of the origin's is passed on,
// so that a page cut short never looks whole.
func (p *proxy) stream(body io.ReadCloser, gzipped bool, r *rewriter) io.ReadCloser {
	rewritten, w := io.Pipe()
	go func() {
		defer body.Close()
		s := p.workspaces.Get().(*workspace)
		defer p.workspaces.Put(s)
		if gzipped {
			w.CloseWithError(s.copyGzipped(w, body, r))
		} else {
			w.CloseWithError(s.copy(w, body, r))
		}
	}()
	return rewritten
}

// copy writes what is ready before it waits for more.
func (s *workspace) copy(w io.Writer, page io.Reader, r *rewriter) error {
	s.in = s.in[:0]
	for {
		s.in = slices.Grow(s.in, chunkSize)
		n, readErr := page.Read(s.in[len(s.in):cap(s.in)])
		var rest []byte
		s.out, rest = r.rewrite(s.out[:0], s.in[:len(s.in)+n])
		if readErr != nil {
			s.out = append(s.out, rest...)
		}
		s.in = append(s.in[:0], rest...)
		if _, err := w.Write(s.out); err != nil || readErr == io.EOF {
			return err
		}
		if readErr != nil {
			return readErr
		}
	}
}

func (s *workspace) copyGzipped(w io.Writer, page io.Reader, r *rewriter) error {
	if err := s.unzip.Reset(page); err != nil {
		return err
	}
	if s.zip == nil {
		zip, err := gzip.NewWriterLevel(nil, gzip.BestSpeed)
		if err != nil {
			return err
		}
		s.zip = &flushingGzip{zip, bufio.NewWriterSize(nil, chunkSize)}
	}
	s.zip.reset(w)
	if err := s.copy(s.zip, &s.unzip, r); err != nil {
		return err
	}
	return s.zip.Close()
}

// A flushingGzip sends each write on at once, and in one piece.
type flushingGzip struct {
	zip *gzip.Writer
	out *bufio.Writer
}

func (g *flushingGzip) reset(w io.Writer) {
	g.out.Reset(w)
	g.zip.Reset(g.out)
}

func (g *flushingGzip) Write(p []byte) (int, error) {
	n, err := g.zip.Write(p)
	if err == nil {
		err = g.zip.Flush()
	}
	if err == nil {
		err = g.out.Flush()
	}
	return n, err
}

func (g *flushingGzip) Close() error {
	if err := g.zip.Close(); err != nil {
		return err
	}
	return g.out.Flush()
}

// copyBuffers spares ReverseProxy a new buffer for each response.
type copyBuffers struct{ pool sync.Pool }

func (c *copyBuffers) Get() []byte {
	if buffer, ok := c.pool.Get().(*[chunkSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, chunkSize)
}

func (c *copyBuffers) Put(buffer []byte) { c.pool.Put((*[chunkSize]byte)(buffer)) }
