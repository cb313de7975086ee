package topics

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/usher/internal/mining/sparse"
)

// Terms 0, 10 and 20 each lead a planted topic of ten terms, and term 30 is on every other document.
func planted() (documents []sparse.Vector, candidates []Candidate) {
	random := rand.New(rand.NewPCG(1, 1))
	for term := range int32(31) {
		candidates = append(candidates, Candidate{Terms: []int32{term}, Appeal: 1})
	}
	for id := range int32(90) {
		first := id % 3 * 10
		entries := []sparse.Entry{{ID: first, Weight: 2}}
		for _, term := range random.Perm(9)[:4] {
			entries = append(entries, sparse.Entry{ID: first + 1 + int32(term), Weight: 1})
		}
		if id%2 == 0 {
			entries = append(entries, sparse.Entry{ID: 30, Weight: 0.5})
		}
		for _, e := range entries {
			candidates[e.ID].Documents = append(candidates[e.ID].Documents, id)
		}
		documents = append(documents, sparse.Unit(entries, len(entries)))
	}
	return documents, candidates
}

func chosen(documents []sparse.Vector, candidates []Candidate) (places []int) {
	for _, topic := range Choose(documents, candidates, 10, 8) {
		places = append(places, topic.Candidate)
	}
	slices.Sort(places)
	return places
}

func TestFindsThePlantedTopicsAndStops(t *testing.T) {
	if got := chosen(planted()); !slices.Equal(got, []int{0, 10, 20}) {
		t.Errorf("got %v", got)
	}
}

func TestAppealDecidesBetweenLabelsOfOneTopic(t *testing.T) {
	documents, candidates := planted()
	candidates[15].Appeal = 3
	if got := chosen(documents, candidates); !slices.Equal(got, []int{0, 15, 20}) {
		t.Errorf("got %v", got)
	}
}

func TestNothingToChooseFrom(t *testing.T) {
	if got := chosen(nil, []Candidate{{Appeal: 1}}); got != nil {
		t.Errorf("got %v", got)
	}
}
