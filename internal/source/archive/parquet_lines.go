package archive

import (
	"bytes"
	"io"
	"sync"

	"example.com/usher/internal/source/jsontree"
)

// A draft is some lines in which texts that may be JSON objects still stand unquoted.
type draft struct {
	text    []byte
	objects []span
}

type span struct{ start, end int }

// A lineWriter finishes drafts side by side, and writes them in order. Exports keep most of
// a row in one text of JSON, and going through it takes longer than reading the file.
type lineWriter struct {
	out       io.Writer
	selection *jsontree.Selection
	lanes     [4]lane
	turn      int
	previous  chan struct{} // closed once the latest draft is written
}

type lane struct {
	draft
	pruner  jsontree.Pruner
	lines   []byte
	err     error
	working sync.WaitGroup
}

func newLineWriter(out io.Writer, s *jsontree.Selection) *lineWriter {
	w := &lineWriter{out: out, selection: s, previous: make(chan struct{})}
	close(w.previous)
	return w
}

// write takes a draft's contents and leaves it empty. An error is that of an earlier draft.
func (w *lineWriter) write(d *draft) error {
	l := &w.lanes[w.turn]
	if l.working.Wait(); l.err != nil {
		return l.err
	}
	l.draft, *d = *d, draft{l.text[:0], l.objects[:0]}
	previous, written := w.previous, make(chan struct{})
	w.previous, w.turn = written, (w.turn+1)%len(w.lanes)
	l.working.Go(func() {
		defer close(written)
		l.finish(w.selection)
		<-previous
		_, l.err = w.out.Write(l.lines)
	})
	return nil
}

func (w *lineWriter) wait() { <-w.previous }

// finish cuts each object down to what is selected. A mapping looks into an object and its text alike.
func (l *lane) finish(s *jsontree.Selection) {
	l.lines = l.lines[:0]
	done := 0
	for _, object := range l.objects {
		l.lines = append(l.lines, l.text[done:object.start]...)
		text := l.text[object.start:object.end]
		if pruned, ok := l.pruner.Append(l.lines, text, s); ok && bytes.IndexByte(pruned[len(l.lines):], '\n') < 0 {
			l.lines = pruned
		} else {
			l.lines = appendString(l.lines, text)
		}
		done = object.end
	}
	l.lines = append(l.lines, l.text[done:]...)
}
