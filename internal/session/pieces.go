package session

import (
	"cmp"
	"iter"
	"slices"

	"example.com/usher/internal/site"
)

// A piece is what one person did in one period.
type piece struct {
	key    site.PersonKey
	data   []byte
	period *period // nil where the pages have the census's numbers already
}

func byKey(a, b piece) int { return cmp.Compare(a.key, b.key) }

// A chunk is one part of one period.
type chunk struct {
	period *period
	data   []byte
}

// pieces yields the chunk's pieces.
func (c chunk) pieces(yield func(piece) bool) {
	for r := (cursor{data: c.data}); r.more(); {
		if key, events := r.piece(); !yield(piece{key, events, c.period}) {
			return
		}
	}
}

// appendPieces merges some chunks of one bucket into an empty list.
func appendPieces(pieces []piece, chunks []chunk) []piece {
	const pieceBytes = 64 // roughly
	size := 0
	for _, c := range chunks {
		size += len(c.data)
	}
	each := func(visit func(site.PersonKey, piece)) {
		for _, c := range chunks {
			for p := range c.pieces {
				visit(p.key, p)
			}
		}
	}
	return sortByBins(pieces, each, size/pieceBytes, func(bin []piece) { slices.SortStableFunc(bin, byKey) })
}

// A joiner makes whole people of pieces, and reuses its memory.
type joiner struct {
	decoded, events []event
	ends            []int // of each piece in decoded
}

// join yields each person's latest events, oldest first, and each piece of nobody's by itself.
func (j *joiner) join(pieces []piece) iter.Seq2[site.PersonKey, []event] {
	return func(yield func(site.PersonKey, []event) bool) {
		j.events = j.events[:0]
		for len(pieces) > 0 {
			j.decode(pieces)
			start := 0
			for _, end := range j.ends {
				key := pieces[0].key
				j.add(j.decoded[start:end])
				if start, pieces = end, pieces[1:]; key != 0 && len(pieces) > 0 && pieces[0].key == key {
					continue
				}
				if !yield(key, j.events) {
					return
				}
				j.events = j.events[:0]
			}
		}
	}
}

// decode takes the first few pieces. Renumbering a page waits for memory, so all
// of theirs are renumbered in one loop, which lets the processor fetch many at once.
func (j *joiner) decode(pieces []piece) {
	const atOnce = 256
	j.decoded, j.ends = j.decoded[:0], j.ends[:0]
	for len(j.ends) < len(pieces) && len(j.decoded) < atOnce {
		j.decoded = decodeEvents(j.decoded, pieces[len(j.ends)].data)
		j.ends = append(j.ends, len(j.decoded))
	}
	start := 0
	for i, end := range j.ends {
		if p := pieces[i].period; p != nil {
			for k := start; k < end; k++ {
				e := &j.decoded[k]
				e.page, e.referrer = p.number(e.page), p.number(e.referrer)
			}
		}
		start = end
	}
}

func (j *joiner) add(later []event) {
	n := len(j.events)
	if j.events = append(j.events, later...); n > 0 && j.events[n].time < j.events[n-1].time { // they used two devices
		slices.SortStableFunc(j.events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
	}
	if over := len(j.events) - site.MaxPersonEvents; over > 0 {
		j.events = slices.Delete(j.events, 0, over)
	}
}

func (p *period) number(page site.PageID) site.PageID {
	if page == site.NoPage {
		return site.NoPage
	}
	return p.numbers[page]
}
