package markov

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/vec"
)

const (
	maxRounds     = 40
	seedingRounds = 15
	// tolerance is the gain in the objective, for each person, at which EM stops.
	tolerance = 1e-3
	// With up to fewMoves, one start or one split of the people decides by luck.
	fewMoves    = 3000
	smallStarts = 6
)

// Fit finds a mixture of the given shape by MAP EM. All of a
// person's moves, over all their sessions, belong to one cluster.
//
// The objective is the log likelihood, plus a Dirichlet prior on the shares, less
// the prior times the divergence of each cluster's row from the pooled one. It
// stops when a round gains less than tolerance, or after maxRounds. A round
// costs O(moves × clusters).
func Fit(ctx context.Context, people [][]Move, shape Shape, seed uint64) (*Mixture, error) {
	return newProblem(people).fit(ctx, shape, seed)
}

// A problem holds the two views of the data that a fit goes through.
type problem struct{ visits, moves *corpus }

func newProblem(people [][]Move) problem {
	return problem{newCorpus(people, true), newCorpus(people, false)}
}

// fit keeps the best of several starts where that costs little.
func (p problem) fit(ctx context.Context, shape Shape, seed uint64) (*Mixture, error) {
	people := len(p.moves.people)
	if people == 0 {
		return &Mixture{}, ctx.Err()
	}
	clusters := max(1, min(shape.Clusters, people))
	random := rand.New(rand.NewPCG(seed, uint64(clusters)))
	starts := 1
	if countMoves(p.moves.people) <= fewMoves {
		starts = smallStarts
	}
	var best *em
	for range starts {
		e, err := p.start(ctx, Shape{clusters, shape.Prior}, random)
		if err != nil {
			return nil, err
		}
		if best == nil || e.objective > best.objective {
			best = e
		}
	}
	return best.mixture(), nil
}

func countMoves[M any](people [][]M) (total int) {
	for _, moves := range people {
		total += len(moves)
	}
	return total
}

// start first clusters people by the states they visit. Most moves are rare, so
// chains started at random would only learn their first members by heart.
func (p problem) start(ctx context.Context, shape Shape, random *rand.Rand) (*em, error) {
	clusters := shape.Clusters
	members := make([]float32, len(p.moves.people)*clusters)
	stir(members, clusters, 1, random)
	seedingPrior := float32(len(p.visits.chain.To)) // a visit for each state
	if err := newEM(p.visits, members, clusters, seedingPrior).run(ctx, seedingRounds); err != nil {
		return nil, err
	}
	stir(members, clusters, 0.2, random)
	e := newEM(p.moves, members, clusters, shape.Prior)
	return e, e.run(ctx, maxRounds)
}

// stir gives a part of each person's membership to a cluster drawn at random.
func stir(members []float32, clusters int, part float32, random *rand.Rand) {
	vec.Scale(members, 1-part)
	for person := range slices.Chunk(members, clusters) {
		person[random.IntN(clusters)] += part
	}
}

// em is the state of one run. Its tables are laid out as a Mixture's are.
type em struct {
	*corpus
	k       int
	prior   float32
	members []float32 // by person and then cluster
	shares  []float64
	counts  []float32
	lifts   []float32 // as logarithms

	objective float64 // after the last round
}

func newEM(c *corpus, members []float32, k int, prior float32) *em {
	size := len(c.chain.To) * k
	return &em{c, k, prior, members, make([]float64, k), make([]float32, size), make([]float32, size), math.Inf(-1)}
}

// at returns a table's numbers for one edge or person.
func (e *em) at(table []float32, i int) []float32 { return table[i*e.k:][:e.k] }

func (e *em) run(ctx context.Context, rounds int) error {
	for range rounds {
		if err := ctx.Err(); err != nil {
			return err
		}
		last := e.objective
		if e.objective = e.round(); e.objective-last < tolerance*float64(len(e.people)) {
			break
		}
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
	clear(e.shares)
	for i, edges := range e.people {
		member := e.at(e.members, i)
		for c, part := range member {
			e.shares[c] += float64(part)
		}
		for _, edge := range edges {
			add(e.at(e.counts, int(edge)), member)
		}
	}
	for c := range k {
		e.shares[c] = (e.shares[c] + 1) / float64(len(e.people)+k)
	}
	totals := make([]float32, k)
	for row := range e.chain.From {
		clear(totals)
		first, end := e.chain.edges(row)
		for edge := first; edge < end; edge++ {
			add(totals, e.at(e.counts, edge))
		}
		for edge := first; edge < end; edge++ {
			for c, total := range totals {
				i := edge*k + c
				e.lifts[i] = (e.counts[i]/e.chain.Chances[edge] + e.prior) / (total + e.prior)
			}
		}
	}
	vec.Log(e.lifts)
}

// add is for vectors too short to be worth a call.
func add(sum, terms []float32) {
	sum = sum[:len(terms)]
	for i, term := range terms {
		sum[i] += term
	}
}

func (e *em) logPrior() (sum float64) {
	for _, share := range e.shares {
		sum += math.Log(share)
	}
	for edge, chance := range e.chain.Chances {
		sum += float64(e.prior * chance * vec.Sum(e.at(e.lifts, edge)))
	}
	return sum
}

func (e *em) expect() (logLikelihood float64) {
	// A floor on the log of a membership keeps it out of the subnormal range, where arithmetic crawls.
	const floor = -30
	logShares := make([]float32, e.k)
	for c, share := range e.shares {
		logShares[c] = float32(math.Log(share))
	}
	for i, edges := range e.people {
		member := e.at(e.members, i)
		copy(member, logShares)
		for _, edge := range edges {
			add(member, e.at(e.lifts, int(edge)))
		}
		top := member[0] // vec.Max is slow on so few numbers
		for _, x := range member {
			if x > top {
				top = x
			}
		}
		for c := range member {
			member[c] -= top
		}
		logLikelihood += float64(top)
	}
	vec.Clamp(e.members, floor, 0)
	vec.Exp(e.members)
	for member := range slices.Chunk(e.members, e.k) {
		sum := vec.Sum(member)
		vec.Scale(member, 1/sum)
		logLikelihood += math.Log(float64(sum))
	}
	return logLikelihood
}

// mixture ends the run.
func (e *em) mixture() *Mixture {
	vec.Exp(e.lifts)
	return &Mixture{e.shares, e.chain, e.lifts, e.counts}
}
