package table

import (
	"iter"
	"sync"
)

// A batch is some rows whose cells lie in one slice, and the error that followed them.
type batch struct {
	rows  []Row
	cells []string
	err   error
	last  bool
}

// Rows yields what Next would, and an error last if there is one. Splitting
// rows is half the work of an import, so another goroutine does it meanwhile.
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
				t.fill(b)
				last := b.last
				if full <- b; last {
					return
				}
			}
		})
		defer reading.Wait()
		defer close(empty)
		for b := range full {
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
	const batchBytes, cellBytes = 1 << 20, 16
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
