package reclassify

import (
	"context"
	"slices"

	"example.com/usher/internal/mining/softmax"
)

// A Round is one re-classification, at the end of a period.
type Round struct {
	Period int
	Moves  [][]int // members, by the class that they had and the one that they got
	Moved  float64 // the share of all members who changed class
}

// A Result is what a rule made of a log.
type Result struct {
	Rounds  []Round
	Classes []int   // of each member, after the last round
	Counts  *Counts // as of the last round
	Outcome Outcome
}

// Outcome says where the rounds led. A collapse and a freeze both end with
// nobody moving, and must not be taken for convergence.
type Outcome string

const (
	NotRun    Outcome = "not run"
	Converged Outcome = "converged" // the last round moved at most 2% of those who ask for anything
	Moving    Outcome = "still moving"
	Collapsed Outcome = "collapsed" // one class took nearly all of them, or most classes emptied
	Frozen    Outcome = "frozen"    // under 0.5% of them ever moved
)

// Run holds a round for each of the log's first closed periods that has
// requests. Counts run from the start, and a tie keeps the member's class.
func Run(ctx context.Context, l *Log, closed int, initial []int, classes int, rule Rule) (Result, error) {
	r := Result{Classes: slices.Clone(initial), Counts: l.noCounts()}
	scores := matrix[float64](len(initial), classes)
	for period, entries := range l.periods {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if len(entries) == 0 {
			continue
		}
		if period < closed {
			r.Counts.add(entries)
			rule.Score(r.Counts, initial, r.Classes, scores)
			r.Rounds = append(r.Rounds, r.move(period, scores))
		}
	}
	r.Outcome = r.judge(initial, classes)
	return r, nil
}

func (r *Result) move(period int, scores [][]float64) Round {
	const rounding = 1e-12
	classes, moved := len(scores[0]), 0
	moves := matrix[int](classes, classes)
	for member, from := range r.Classes {
		row := scores[member]
		if best := softmax.Best(row); row[best] > row[from]+rounding {
			r.Classes[member] = best
			moved++
		}
		moves[from][r.Classes[member]]++
	}
	return Round{period, moves, float64(moved) / float64(len(r.Classes))}
}

func (r *Result) judge(initial []int, classes int) Outcome {
	if len(r.Rounds) == 0 {
		return NotRun
	}
	before, after, active := make([]int, classes), make([]int, classes), 0.0
	for member, class := range r.Classes {
		if r.Counts.active(member) {
			before[initial[member]]++
			after[class]++
			active++
		}
	}
	emptied := 0
	for class := range classes {
		if after[class]*10 < before[class] {
			emptied++
		}
	}
	var ever, last float64
	for _, round := range r.Rounds {
		last = round.Moved * float64(len(initial)) / active
		ever += last
	}
	largest := softmax.Best(after)
	switch {
	case 2*emptied > classes, float64(after[largest]) >= 0.9*active && float64(before[largest]) < 0.75*active:
		return Collapsed
	case ever < 0.005 && classes > 1:
		return Frozen
	case last <= 0.02:
		return Converged
	}
	return Moving
}

func matrix[T int | float64](rows, columns int) [][]T {
	return slices.Collect(slices.Chunk(make([]T, rows*columns), columns))
}
