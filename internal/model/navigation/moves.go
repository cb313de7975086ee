package navigation

import (
	"cmp"
	"slices"

	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const (
	// People are sampled to keep within these numbers of moves, for a fit and for choosing its shape.
	fitMoves    = 300_000
	choiceMoves = 120_000
	// personMoves keeps one tireless person from getting a cluster of their own.
	personMoves = 300
)

// moveOf relies on NoPage being markov.Start.
func moveOf(step site.Step) markov.Move {
	return markov.Move{From: int32(step.From), To: int32(step.Page)}
}

func stepsBefore(trail site.Trail, end site.Time) int {
	n, _ := slices.BinarySearchFunc(trail, end, func(s site.Step, t site.Time) int { return cmp.Compare(s.Time, t) })
	return n
}

func latestBefore(trail site.Trail, end site.Time) site.Trail {
	n := stepsBefore(trail, end)
	return trail[max(0, n-personMoves):n]
}

// movesBefore lists, by person, about limit of the moves made before a time.
// People are in the order of a hash, so the first of them are a fair sample.
func movesBefore(h *session.History, end site.Time, limit int) [][]markov.Move {
	var people [][]markov.Move
	for i := 0; i < len(h.People) && limit > 0; i++ {
		if trail := latestBefore(h.People[i].Trail, end); len(trail) > 0 {
			moves := make([]markov.Move, len(trail))
			for j, step := range trail {
				moves[j] = moveOf(step)
			}
			people, limit = append(people, moves), limit-len(moves)
		}
	}
	return people
}
