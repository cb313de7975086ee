package markov

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

const plantedStates = 13

// plant simulates people whose chains differ only in order: kind k mostly steps
// k+1 states onward round a ring, so every kind visits all states alike.
func plant(kinds, people, sessions, length int) (moves [][]Move, kindOf []int) {
	random := rand.New(rand.NewPCG(7, 7))
	for person := range people {
		kind := person % kinds
		var own []Move
		for range sessions {
			at := int32(Start)
			for range length {
				to := random.Int32N(plantedStates)
				if at != Start && random.Float64() < 0.8 {
					to = (at + int32(kind) + 1) % plantedStates
				}
				own, at = append(own, Move{at, to}), to
			}
		}
		moves, kindOf = append(moves, own), append(kindOf, kind)
	}
	return moves, kindOf
}

func fit(t rapid.TB, people [][]Move, clusters int) *Mixture {
	m, err := Fit(context.Background(), people, Shape{clusters, 10}, 1)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func posterior(m *Mixture, moves []Move) []float64 {
	belief := slices.Clone(m.Shares)
	for _, move := range moves {
		m.Update(belief, move)
	}
	return belief
}

func clusterOf(m *Mixture, moves []Move) int {
	belief := posterior(m, moves)
	return slices.Index(belief, slices.Max(belief))
}

// agreement is the share of people who are in the same cluster as most of their kind.
func agreement(m *Mixture, people [][]Move, kindOf []int) float64 {
	table := make([][8]int, m.Clusters())
	for i, moves := range people {
		table[clusterOf(m, moves)][kindOf[i]]++
	}
	right := 0
	for _, kinds := range table {
		right += slices.Max(kinds[:])
	}
	return float64(right) / float64(len(people))
}

func TestRecoversPlantedChains(t *testing.T) {
	people, kindOf := plant(3, 600, 2, 8)
	m := fit(t, people, 3)
	if got := agreement(m, people, kindOf); got < 0.98 {
		t.Errorf("%.2f of the people are clustered with their kind", got)
	}
	for kind := range 3 {
		to, lifts := m.Predict(4, posterior(m, people[kind]), nil)
		edge, _ := m.Pooled.edge(Move{4, int32(5 + kind)})
		got := lifts[slices.Index(to, int32(5+kind))] * m.Pooled.Chances[edge]
		if want := 0.8 + 0.2/plantedStates; math.Abs(float64(got)-want) > 0.12 {
			t.Errorf("kind %d takes its step with chance %.2f, want %.2f", kind, got, want)
		}
	}
}

func TestChoosesThePlantedNumberOfClusters(t *testing.T) {
	for _, kinds := range []int{1, 3} {
		people, _ := plant(kinds, 800, 2, 8)
		if got, err := Choose(t.Context(), people, 0, 1); err != nil || got.Clusters != kinds {
			t.Errorf("chose %d clusters (error %v), want %d", got.Clusters, err, kinds)
		}
	}
}

func TestPeopleWhoAreAllAlikeAreOneCluster(t *testing.T) {
	people := slices.Repeat([][]Move{{{Start, 0}, {0, 1}}}, 40)
	if got, err := Choose(t.Context(), people, 0, 1); err != nil || got.Clusters != 1 {
		t.Errorf("chose %d clusters (error %v)", got.Clusters, err)
	}
}

// A session of one move can't tell its kind for sure, but a person's dozen can.
func TestAPersonsSessionsAreClusteredTogether(t *testing.T) {
	people, kindOf := plant(2, 200, 12, 2)
	var sessions [][]Move
	var kindOfSession []int
	for i, moves := range people {
		for session := range slices.Chunk(moves, 2) {
			sessions, kindOfSession = append(sessions, session), append(kindOfSession, kindOf[i])
		}
	}
	together, apart := agreement(fit(t, people, 2), people, kindOf), agreement(fit(t, sessions, 2), sessions, kindOfSession)
	if together < 0.99 || apart > 0.92 {
		t.Errorf("agreement is %.2f by person and %.2f by session", together, apart)
	}
}

const drawnStates = 6

func drawPeople(t *rapid.T) [][]Move {
	move := rapid.Custom(func(t *rapid.T) Move {
		return Move{rapid.Int32Range(Start, drawnStates-1).Draw(t, "from"), rapid.Int32Range(0, drawnStates-1).Draw(t, "to")}
	})
	return rapid.SliceOfN(rapid.SliceOfN(move, 1, 30), 1, 25).Draw(t, "people")
}

func startEM(t *rapid.T, people [][]Move) *em {
	k := rapid.IntRange(1, 4).Draw(t, "clusters")
	members := make([]float32, len(people)*k)
	stir(members, k, 1, rand.New(rand.NewPCG(1, 1)))
	return newEM(newCorpus(people, false), members, k, rapid.Float32Range(1, 100).Draw(t, "prior"))
}

func TestObjectiveNeverFalls(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		e := startEM(t, drawPeople(t))
		last := math.Inf(-1)
		for round := range 15 {
			objective := e.round()
			if !(objective >= last-2e-3) { // the tables have single precision
				t.Fatalf("round %d lowered the objective from %v to %v", round, last, objective)
			}
			last = objective
		}
	})
}

// dense is the paper's model with full matrices. The last row is the start.
type dense struct {
	shares []float64
	chains [][drawnStates + 1][drawnStates]float64
}

func denseRow(from int32) int32 { return (from + drawnStates + 1) % (drawnStates + 1) }

func denseChain(people [][]Move, weight func(person int) float64, prior float64, toward func(row, to int) float64) (chain [drawnStates + 1][drawnStates]float64) {
	var totals [drawnStates + 1]float64
	for i, moves := range people {
		for _, move := range moves {
			chain[denseRow(move.From)][move.To] += weight(i)
			totals[denseRow(move.From)] += weight(i)
		}
	}
	for row := range chain {
		for to := range chain[row] {
			chain[row][to] = (chain[row][to] + prior*toward(row, to)) / (totals[row] + prior)
		}
	}
	return chain
}

func densePooled(people [][]Move) [drawnStates + 1][drawnStates]float64 {
	all := slices.Concat(people...)
	var popularity [drawnStates]float64
	for _, move := range all {
		popularity[move.To] += 1 / float64(len(all))
	}
	pooled := denseChain(people, func(int) float64 { return 1 }, pooledPrior, func(_, to int) float64 { return popularity[to] })
	// Moves that nobody made are the same for all clusters, and so are left out.
	var seen [drawnStates + 1][drawnStates]float64
	for _, move := range all {
		seen[denseRow(move.From)][move.To] = pooled[denseRow(move.From)][move.To]
	}
	for row := range seen {
		if sum := floats.Sum(seen[row][:]); sum > 0 {
			floats.Scale(1/sum, seen[row][:])
		}
	}
	return seen
}

func denseMaximize(people [][]Move, members [][]float64, prior float64) (d dense) {
	pooled, k := densePooled(people), len(members[0])
	for c := range k {
		share := 1.0
		for _, member := range members {
			share += member[c]
		}
		d.shares = append(d.shares, share/float64(len(people)+k))
		d.chains = append(d.chains, denseChain(people, func(i int) float64 { return members[i][c] }, prior, func(row, to int) float64 { return pooled[row][to] }))
	}
	return d
}

func (d dense) posterior(moves []Move) []float64 {
	belief, sum := slices.Clone(d.shares), 0.0
	for c := range belief {
		for _, move := range moves {
			belief[c] *= d.chains[c][denseRow(move.From)][move.To]
		}
		sum += belief[c]
	}
	for c := range belief {
		belief[c] /= sum
	}
	return belief
}

func TestAgreesWithDenseMatrices(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		people := drawPeople(t)
		e := startEM(t, people)
		members := make([][]float64, len(people))
		for i, member := range e.members {
			members[i/e.k] = append(members[i/e.k], float64(member))
		}
		var d dense
		for range 3 {
			e.round()
			d = denseMaximize(people, members, float64(e.prior))
			for i, moves := range people {
				members[i] = d.posterior(moves)
			}
		}

		m, pooled := e.mixture(), densePooled(people)
		for i, moves := range people {
			from := moves[0].To
			states, lifts := m.Predict(from, posterior(m, moves), nil)
			for to := range int32(drawnStates) {
				got, want := pooled[from][to], 0.0
				if at := slices.Index(states, to); at >= 0 {
					got *= float64(lifts[at])
				}
				for c, belief := range members[i] {
					want += belief * d.chains[c][from][to]
				}
				if math.Abs(got-want) > 2e-3 {
					t.Fatalf("person %d goes from %d to %d with chance %v, want %v", i, from, to, got, want)
				}
			}
		}
	})
}

func TestFitIsRepeatable(t *testing.T) {
	people, _ := plant(2, 100, 1, 6)
	if !reflect.DeepEqual(fit(t, people, 3), fit(t, people, 3)) {
		t.Error("two fits differ")
	}
}

func TestFitsTooLittle(t *testing.T) {
	if got := fit(t, nil, 3).Clusters(); got != 0 {
		t.Errorf("nobody is in %d clusters", got)
	}
	if got := fit(t, [][]Move{{{Start, 2}}}, 3).Clusters(); got != 1 {
		t.Errorf("one person is in %d clusters", got)
	}
}

func TestFitStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	people, _ := plant(2, 100, 1, 6)
	if _, err := Fit(ctx, people, Shape{2, 10}, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
