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

// appendPieces merges one part of each period into an empty list.
func appendPieces(pieces []piece, data [][]byte, periods []*period) []piece {
	const pieceBytes = 64 // roughly
	size := 0
	for _, part := range data {
		size += len(part)
	}
	each := func(visit func(site.PersonKey, piece)) {
		for i, part := range data {
			for r := (cursor{data: part}); r.more(); {
				key, events := r.piece()
				visit(key, piece{key, events, periods[i]})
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
