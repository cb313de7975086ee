package sparse

import (
	"iter"
	"slices"
)

// An Index is an inverted index over unit vectors, the documents. But for
// Replace, it is safe for concurrent use with one Workspace a goroutine.
type Index struct {
	documents []Vector  // by ID; nil where there is none
	postings  [][]Entry // by term
}

// A Workspace is the reusable memory of a search.
type Workspace struct {
	scores, query Sum
	shortlist     []Vector
}

// NewIndex indexes documents by their positions, and keeps the slice.
func NewIndex(documents []Vector) *Index {
	var terms int32
	for _, e := range entries(documents) {
		terms = max(terms, e.ID+1)
	}
	counts, total := make([]int32, terms), 0
	for _, e := range entries(documents) {
		counts[e.ID]++
		total++
	}
	x, memory := &Index{documents, make([][]Entry, terms)}, make([]Entry, total)
	for term, n := range counts {
		x.postings[term], memory = memory[:0:n], memory[n:]
	}
	for document, e := range entries(documents) {
		x.postings[e.ID] = append(x.postings[e.ID], Entry{document, e.Weight})
	}
	return x
}

// Replace adds, changes or, given nil, removes one document.
func (x *Index) Replace(id int32, document Vector) {
	isLast := int(id) >= len(x.documents) // as a new page is, which then needs no search of long lists
	find := func(term int32) int {
		if isLast {
			return len(x.postings[term])
		}
		i, _ := slices.BinarySearchFunc(x.postings[term], id, func(e Entry, id int32) int { return int(e.ID - id) })
		return i
	}
	x.documents = append(x.documents, make([]Vector, max(0, int(id)+1-len(x.documents)))...)
	for _, e := range x.documents[id] {
		i := find(e.ID)
		x.postings[e.ID] = slices.Delete(x.postings[e.ID], i, i+1)
	}
	for _, e := range document {
		x.postings = append(x.postings, make([][]Entry, max(0, int(e.ID)+1-len(x.postings)))...)
		x.postings[e.ID] = slices.Insert(x.postings[e.ID], find(e.ID), Entry{id, e.Weight})
	}
	x.documents[id] = document
}

func entries(documents []Vector) iter.Seq2[int32, Entry] {
	return func(yield func(int32, Entry) bool) {
		for id, document := range documents {
			for _, e := range document {
				if !yield(int32(id), e) {
					return
				}
			}
		}
	}
}

// Postings lists the documents that have a term, by ID, with its weight in each.
func (x *Index) Postings(term int32) []Entry {
	if int(term) >= len(x.postings) {
		return nil
	}
	return x.postings[term]
}

const (
	postingBudget = 50_000 // the postings that one search reads
	shortlist     = 4      // times k documents are scored again, where that was not all
)

// Nearest returns the k documents that have the largest dot product with the
// query, among those that allow accepts (nil accepts all).
//
// It works a term at a time, heaviest first, and steps over any term whose
// postings would exceed a fixed budget, so its cost hardly grows with the index.
// Those are common terms, which weigh little. If it stepped over any, a
// shortlist is scored again in full (the "quit" strategy of Moffat and Zobel,
// 1996, with rescoring): scores are always exact, and the choice nearly so.
func (x *Index) Nearest(query Vector, k int, allow func(id int32) bool, w *Workspace) Vector {
	w.scores.Reset(len(x.documents))
	read, complete := 0, true
	for _, term := range query {
		postings := x.Postings(term.ID)
		if read > 0 && read+len(postings) > postingBudget {
			complete = false
			continue
		}
		read += len(postings)
		w.scores.Add(postings, term.Weight)
	}
	if complete {
		return w.scores.Top(k, allow, make([]Entry, k))
	}
	w.query.Reset(len(x.postings))
	for _, term := range query {
		if int(term.ID) < len(x.postings) {
			w.query.AddAt(term.ID, term.Weight)
		}
	}
	best := w.scores.Top(shortlist*k, allow, make([]Entry, shortlist*k))
	w.shortlist = w.shortlist[:0]
	for _, e := range best {
		w.shortlist = append(w.shortlist, x.documents[e.ID])
	}
	for i, dot := range w.query.Dots(w.shortlist) {
		best[i].Weight = dot
	}
	slices.SortFunc(best, heavier)
	return slices.Clone(best.Head(k))
}
