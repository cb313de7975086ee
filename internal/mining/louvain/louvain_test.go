package louvain

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTwoTrianglesAndALoner(t *testing.T) {
	g := make(Graph, 7)
	for _, e := range [][2]int32{{0, 1}, {1, 2}, {0, 2}, {3, 4}, {4, 5}, {3, 5}, {2, 3}} {
		g.Join(e[0], e[1], 1)
	}
	got := g.Communities(rand.New(rand.NewPCG(1, 1)))
	// Six of the seven edges lie within two communities of equal volume.
	if q := g.Modularity(got); !slices.Equal(got, []int32{0, 0, 0, 1, 1, 1, 2}) || math.Abs(q-(6.0/7-0.5)) > 1e-9 {
		t.Errorf("got %v, with a modularity of %v", got, q)
	}
}

func TestPlantedCommunities(t *testing.T) {
	const nodes, planted = 200, 5
	g, rng := make(Graph, nodes), rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		a := rng.Int32N(nodes)
		g.Join(a, rng.Int32N(nodes/planted)*planted+a%planted, 1)
		g.Join(a, rng.Int32N(nodes), 1)
	}
	for node, c := range g.Communities(rng) {
		if int(c) != node%planted {
			t.Fatalf("node %d is in community %d", node, c)
		}
	}
}
