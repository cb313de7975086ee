package markov

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"
)

const (
	maxRounds     = 40
	seedingRounds = 12
	// tolerance is the gain in the objective, for each person, at which EM stops.
	tolerance = 1e-3
)

// Fit finds a mixture of the given number of chains by MAP EM. All of a
// person's moves, over all their sessions, belong to one cluster.
//
// The objective is the log likelihood, plus a Dirichlet prior on the shares, less
// clusterPrior times the divergence of each cluster's row from the pooled one. It
// stops when a round gains less than tolerance, or after maxRounds. A round
// costs O(moves × clusters).
func Fit(ctx context.Context, people [][]Move, clusters int, seed uint64) (*Mixture, error) {
	return newProblem(people).fit(ctx, clusters, seed)
}

// A problem holds the two views of the data that a fit goes through.
type problem struct{ visits, moves *corpus }

func newProblem(people [][]Move) problem {
	return problem{newCorpus(people, true), newCorpus(people, false)}
}

// fit first clusters people by the states they visit. Most moves are rare, so
// chains started at random would only learn their first members by heart.
func (p problem) fit(ctx context.Context, clusters int, seed uint64) (*Mixture, error) {
	people := len(p.moves.people)
	if people == 0 {
		return &Mixture{}, ctx.Err()
	}
	clusters = max(1, min(clusters, people))
	random := rand.New(rand.NewPCG(seed, uint64(clusters)))
	members := make([]float32, people*clusters)
	stir(members, clusters, 1, random)
	if err := newEM(p.visits, members, clusters).run(ctx, seedingRounds); err != nil {
		return nil, err
	}
	stir(members, clusters, 0.2, random)
	e := newEM(p.moves, members, clusters)
	if err := e.run(ctx, maxRounds); err != nil {
		return nil, err
	}
	return e.mixture(), nil
}

// stir gives a part of each person's membership to a cluster drawn at random.
func stir(members []float32, clusters int, part float32, random *rand.Rand) {
	f32.Scale(members, members, 1-part)
	for person := range slices.Chunk(members, clusters) {
		person[random.IntN(clusters)] += part
	}
}

// em is the state of one run. Its tables are laid out as a Mixture's are.
type em struct {
	*corpus
	k       int
	members []float32 // by person and then cluster
	shares  []float64
	counts  []float32
	totals  []float32
	lifts   []float32 // the log of a cluster's chance of an edge over the pooled chance
}

func newEM(c *corpus, members []float32, k int) *em {
	edges := len(c.chain.To) * k
	return &em{c, k, members, make([]float64, k), make([]float32, edges), make([]float32, len(c.chain.From)*k), make([]float32, edges)}
}

func (e *em) run(ctx context.Context, rounds int) error {
	last := math.Inf(-1)
	for range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		objective := e.round()
		if objective-last < tolerance*float64(len(e.people)) {
			break
		}
		last = objective
	}
	return nil
}

// round returns the objective, less the pooled chain's log likelihood, which is constant.
func (e *em) round() float64 {
	e.maximize()
	return e.logPrior() + e.expect()
}

func (e *em) maximize() {
	k := e.k
	clear(e.counts)
	clear(e.totals)
	clear(e.shares)
	for i, edges := range e.people {
		for c, member := range e.members[i*k:][:k] {
			e.shares[c] += float64(member)
			if member == 0 {
				continue
			}
			for _, edge := range edges {
				e.counts[int(edge)*k+c] += member
			}
		}
	}
	for c := range k {
		e.shares[c] = (e.shares[c] + 1) / float64(len(e.people)+k)
	}
	for row := range e.chain.From {
		totals := e.totals[row*k:][:k]
		first, end := e.chain.edges(row)
		for edge := first; edge < end; edge++ {
			for c := range totals {
				totals[c] += e.counts[edge*k+c]
			}
		}
		for edge := first; edge < end; edge++ {
			for c, total := range totals {
				e.lifts[edge*k+c] = (e.counts[edge*k+c]/e.chain.Chances[edge] + clusterPrior) / (total + clusterPrior)
			}
		}
	}
	f32.LogInPlace(e.lifts)
}

func (e *em) logPrior() (sum float64) {
	for _, share := range e.shares {
		sum += math.Log(share)
	}
	for row := range e.chain.From {
		unseen := 1.0
		first, end := e.chain.edges(row)
		for edge := first; edge < end; edge++ {
			chance := float64(e.chain.Chances[edge])
			unseen -= chance
			sum += clusterPrior * chance * float64(f32.Sum(e.lifts[edge*e.k:][:e.k]))
		}
		for _, total := range e.totals[row*e.k:][:e.k] {
			sum -= clusterPrior * unseen * math.Log(1+float64(total)/clusterPrior)
		}
	}
	return sum
}

func (e *em) expect() (logLikelihood float64) {
	// A membership this far below the largest is dropped, which spares maximize most of its work.
	const negligible = -14
	k := e.k
	logShares := make([]float32, k)
	for c, share := range e.shares {
		logShares[c] = float32(math.Log(share))
	}
	for i, edges := range e.people {
		member := e.members[i*k:][:k]
		copy(member, logShares)
		for _, edge := range edges {
			for c, lift := range e.lifts[int(edge)*k:][:k] {
				member[c] += lift
			}
		}
		top, sum := slices.Max(member), 0.0
		for c, score := range member {
			member[c] = 0
			if score-top > negligible {
				odds := math.Exp(float64(score - top))
				member[c], sum = float32(odds), sum+odds
			}
		}
		f32.Scale(member, member, float32(1/sum))
		logLikelihood += float64(top) + math.Log(sum)
	}
	return logLikelihood
}

// mixture returns the parameters, with the largest cluster first.
func (e *em) mixture() *Mixture {
	order := make([]int, e.k)
	for c := range order {
		order[c] = c
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(e.shares[b], e.shares[a]) })
	return &Mixture{reorder(e.shares, order), e.chain, reorder(e.counts, order), reorder(e.totals, order)}
}

func reorder[T any](table []T, columns []int) []T {
	sorted := make([]T, 0, len(table))
	for row := range slices.Chunk(table, len(columns)) {
		for _, c := range columns {
			sorted = append(sorted, row[c])
		}
	}
	return sorted
}
