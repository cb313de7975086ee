package engine

import (
	"iter"

	"example.com/usher/internal/site"
)

// A pick is a page that may go on a list.
type pick struct {
	page      site.PageID
	score     float32
	candidate int32 // in the ranking, or -1
	match     int32 // among the content matches, or -1
}

func (p pick) before(q pick) bool { return p.score > q.score || p.score == q.score && p.page < q.page }

// bestFirst yields picks by falling score, and reorders them as it goes. Lists
// stop after a few, so a heap does less work than a sort.
func bestFirst(picks []pick) iter.Seq[pick] {
	return func(yield func(pick) bool) {
		for i := len(picks)/2 - 1; i >= 0; i-- {
			sink(picks, i)
		}
		for len(picks) > 0 && yield(picks[0]) {
			last := len(picks) - 1
			picks[0] = picks[last]
			picks = picks[:last]
			sink(picks, 0)
		}
	}
}

func sink(heap []pick, i int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].before(heap[child]) {
			child++
		}
		if !heap[child].before(heap[i]) {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}
