package sparse

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

// bruteForce is the plain version of Nearest.
func bruteForce(documents []Vector, query Vector, k int, allow func(int32) bool) Vector {
	weights := map[int32]float32{}
	for _, e := range query {
		weights[e.ID] = e.Weight
	}
	var all Vector
	for id, document := range documents {
		var dot float32
		for _, e := range document {
			dot += weights[e.ID] * e.Weight
		}
		if dot > 0 && (allow == nil || allow(int32(id))) {
			all = append(all, Entry{int32(id), dot})
		}
	}
	slices.SortFunc(all, heavier)
	return all.Head(k)
}

func sameScores(a, b Vector) bool {
	return slices.EqualFunc(a, b, func(x, y Entry) bool { return math.Abs(float64(x.Weight-y.Weight)) < 1e-5 })
}

func TestUnitKeepsTheHeaviestAtLengthOne(t *testing.T) {
	got := Unit([]Entry{{7, 3}, {1, 0.5}, {2, 4}}, 2)
	if want := (Vector{{2, 0.8}, {7, 0.6}}); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestVectorSurvivesItsBinaryForm(t *testing.T) {
	want := Vector{{2, 0.8}, {1 << 30, 0.6}}
	data, _ := want.MarshalBinary()
	var got Vector
	if err := got.UnmarshalBinary(data); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
	if got.UnmarshalBinary(data[1:]) == nil {
		t.Error("a truncated vector was read")
	}
}

func TestNearestEqualsBruteForce(t *testing.T) {
	vector := rapid.Custom(func(t *rapid.T) Vector {
		var entries []Entry
		for _, id := range rapid.SliceOfNDistinct(rapid.Int32Range(0, 20), 0, 8, rapid.ID).Draw(t, "terms") {
			entries = append(entries, Entry{id, rapid.Float32Range(0.1, 5).Draw(t, "weight")})
		}
		return Unit(entries, len(entries))
	})
	var w Workspace // reused, as it is in service
	property.Check(t, func(t *rapid.T) {
		documents, query := rapid.SliceOfN(vector, 0, 40).Draw(t, "documents"), vector.Draw(t, "query")
		k, banned := rapid.IntRange(0, 12).Draw(t, "k"), rapid.Int32Range(0, 3).Draw(t, "banned")
		allow := func(id int32) bool { return id%4 != banned }
		got, want := NewIndex(documents).Nearest(query, k, allow, &w), bruteForce(documents, query, k, allow)
		if !sameScores(got, want) || slices.ContainsFunc(got, func(e Entry) bool { return !allow(e.ID) }) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestNearestStaysRightPastItsBudget(t *testing.T) {
	const count, common, queries = 4000, 20, 20
	random := rand.New(rand.NewPCG(1, 1))
	documents := make([]Vector, count)
	for i := range documents {
		var entries []Entry
		for term := range int32(common) {
			entries = append(entries, Entry{term, 0.1 + 0.2*random.Float32()})
		}
		for _, term := range random.Perm(300)[:10] {
			entries = append(entries, Entry{common + int32(term), 1 + random.Float32()})
		}
		documents[i] = Unit(entries, len(entries))
	}
	if count*common <= postingBudget {
		t.Fatal("the collection is too small to pass the budget")
	}
	index := NewIndex(documents)
	var w Workspace
	for _, query := range documents[:queries] {
		if got, want := index.Nearest(query, 10, nil, &w), bruteForce(documents, query, 10, nil); !sameScores(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
