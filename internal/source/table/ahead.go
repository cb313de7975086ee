package table

import (
	"iter"
	"sync"
)

const batchBytes, cellBytes = 1 << 20, 16

// A batch is some rows whose cells lie in one slice, and the error that followed them.
type batch struct {
	rows  []Row
	cells []string
	err   error
	last  bool

	splitter  jsonSplitter
	splitting sync.WaitGroup
}

// Rows yields what Next would, and an error last if there is one. Splitting
// rows is half the work of an import, so other goroutines do it meanwhile.
func (t *Reader) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		const batches = 4
		empty, full := make(chan *batch, batches), make(chan *batch, batches)
		for range batches {
			empty <- new(batch)
		}
		var reading sync.WaitGroup
		reading.Go(func() {
			defer close(full)
			for b := range empty {
				if rows, ok := t.rows.(*jsonRows); ok {
					b.fillJSON(rows)
				} else {
					t.fill(b)
				}
				last := b.last
				if full <- b; last {
					return
				}
			}
		})
		defer reading.Wait()
		defer close(empty)
		for b := range full {
			b.splitting.Wait()
			for i := range b.rows {
				if !yield(&b.rows[i], nil) {
					return
				}
			}
			if b.err != nil {
				yield(nil, b.err)
				return
			}
			empty <- b
		}
	}
}

func (t *Reader) fill(b *batch) {
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	for size := 0; size < batchBytes; {
		row, err := t.Next()
		if b.err, b.last = err, row == nil; b.last {
			return
		}
		start := len(b.cells)
		b.cells = append(b.cells, row.cells...)
		b.rows = append(b.rows, *row)
		b.rows[len(b.rows)-1].cells = b.cells[start:len(b.cells):len(b.cells)]
		size += len(row.Text()) + cellBytes*(1+len(row.cells))
	}
}

// fillJSON only finds where rows end. Parsing them takes longer, and batches do that side by side.
func (b *batch) fillJSON(from *jsonRows) {
	const rowBytes = 16 * cellBytes
	b.rows = b.rows[:0]
	for size := 0; size < batchBytes; {
		var row Row
		more, err := from.cut(&row)
		if b.err, b.last = err, !more || err != nil; b.last {
			break
		}
		b.rows, size = append(b.rows, row), size+len(row.text)+rowBytes
	}
	b.splitter.schema, b.splitter.selection = from.schema, from.splitter.selection
	b.splitting.Go(func() {
		b.splitter.reset()
		for i := range b.rows {
			b.splitter.split(&b.rows[i])
		}
	})
}
