package session

import (
	"cmp"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"

	"example.com/usher/internal/site"
)

// A Move counts how often people went from one page to another, in a period that a history does not hold.
type Move struct {
	From, To site.PageID
	Next     uint32 // straight
	Near     uint32 // within a few steps and for the first time, the nearer the heavier; NearUnit for one step
}

const (
	// NearUnit keeps the weights whole, so that their sums do not depend on their order.
	NearUnit = 60
	reach    = 6
	// Of the latest movePeriods before a history's own, the heaviest maxMoves are kept.
	movePeriods, maxMoves = 16, 1_400_000
)

// moves fills an empty list with those of a period whose parts are in memory.
func (p *period) moves(moves []Move) []Move {
	own := &renumbering{Numbers: make([]site.PageID, len(p.Pages))}
	for i := range own.Numbers {
		own.Numbers[i] = site.PageID(i)
	}
	var events []event
	var person Person
	for _, part := range p.parts[loosePart:] {
		for r := (cursor{data: part}); r.more(); {
			key, data := r.piece()
			events, person = decodeEvents(events[:0], data), Person{Trail: person.Trail[:0]}
			person.add(key, events, own)
			start := 0
			for i, step := range person.Trail {
				switch {
				case step.From == site.NoPage:
					start = i
				case step.Muted:
				case person.Nobody:
					moves = append(moves, Move{step.From, step.Page, 1, NearUnit})
				default:
					moves = appendStep(moves, person.Trail[max(start, i-reach):i], step)
				}
			}
		}
	}
	return sumMoves(moves, len(p.Pages))
}

// appendStep weighs a step as the live counts do, given those before it in its session.
func appendStep(moves []Move, before site.Trail, step site.Step) []Move {
	if slices.ContainsFunc(before, func(s site.Step) bool { return s.Page == step.Page }) {
		return append(moves, Move{step.From, step.Page, 1, 0})
	}
	for i, earlier := range before {
		moves = append(moves, Move{earlier.Page, step.Page, 0, uint32(2 * NearUnit / (len(before) - i + 1))})
	}
	if last := &moves[len(moves)-1]; last.From == step.From {
		last.Next = 1
		return moves
	}
	return append(moves, Move{step.From, step.Page, 1, 0})
}

// sumMoves adds up equal moves in place, groups them by From, and drops the lightest of too many.
func sumMoves(moves []Move, pages int) []Move {
	ends := make([]int32, pages+1)
	for _, m := range moves {
		ends[m.From+1]++
	}
	for page := range pages {
		ends[page+1] += ends[page]
	}
	grouped := make([]Move, len(moves))
	for _, m := range moves {
		grouped[ends[m.From]] = m
		ends[m.From]++
	}
	sums, places := moves[:0], make([]int32, pages)
	for _, m := range grouped {
		if at := int(places[m.To]); at < len(sums) && sums[at].From == m.From && sums[at].To == m.To {
			sums[at].Next, sums[at].Near = sums[at].Next+m.Next, sums[at].Near+m.Near
		} else {
			places[m.To], sums = int32(len(sums)), append(sums, m)
		}
	}
	// All moves of about one weight stay or go together, so that their order plays no part.
	class := func(m Move) int {
		weight := 2*NearUnit*uint64(m.Next) + uint64(m.Near)
		shift := max(0, bits.Len64(weight)-4)
		return 8*shift + int(weight>>shift)
	}
	var classes [8 * 64]int
	for _, m := range sums {
		classes[class(m)]++
	}
	least := 0
	for left := len(sums); left > maxMoves; least++ {
		left -= classes[least]
	}
	return slices.DeleteFunc(sums, func(m Move) bool { return class(m) < least })
}

func encodeMoves(moves []Move) []byte {
	const moveBytes = 7 // roughly
	data := make([]byte, 0, moveBytes*len(moves))
	var last site.PageID
	for _, m := range moves {
		for _, n := range [...]uint32{uint32(m.From - last), uint32(m.To), m.Next, m.Near} {
			data = binary.AppendUvarint(data, uint64(n))
		}
		last = m.From
	}
	return data
}

// moves sums up those of the latest of some periods, by the census's numbers.
func (a *archive) moves(ctx context.Context, periods []*period) (moves []Move, err error) {
	for _, p := range periods[max(0, len(periods)-movePeriods):] {
		chunks, err := a.read(ctx, movesPart, []*period{p})
		if err != nil {
			return nil, err
		}
		var from site.PageID
		for r := (cursor{data: chunks[0].data}); r.more(); {
			from += site.PageID(r.number())
			moves = append(moves, Move{p.numbers[from], p.numbers[r.number()], uint32(r.number()), uint32(r.number())})
		}
		moves = sumMoves(moves, len(a.census.Pages))
	}
	return moves, nil
}

// moves renumbers and sorts the moves of some periods. A page that was not yet shared when they began is unlisted.
func (r *renumbering) moves(moves []Move, periods []*period, pages int) []Move {
	began := periods[max(0, len(periods)-movePeriods)].from
	for i := range moves {
		moves[i].From, moves[i].To = r.of(moves[i].From, began), r.of(moves[i].To, began)
	}
	moves = sumMoves(slices.DeleteFunc(moves, func(m Move) bool { return m.From == m.To || min(m.From, m.To) == site.NoPage }), pages)
	for row := range runs(moves, func(a, b *Move) bool { return a.From == b.From }) {
		slices.SortFunc(row, func(a, b Move) int { return cmp.Compare(a.To, b.To) })
	}
	return slices.Clone(moves)
}
