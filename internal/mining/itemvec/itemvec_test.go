package itemvec

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

// Each simulated person keeps to one of four shelves of 30 items. Items 120 to 123, one on each shelf, are never taken.
func shelves(t *testing.T) *Model {
	random := rand.New(rand.NewPCG(1, 1))
	sequences := make([][]int32, 600)
	for person := range sequences {
		for _, i := range random.Perm(30)[:6] {
			sequences[person] = append(sequences[person], int32(4*i+person%4))
		}
	}
	items := make([]int32, 124)
	for i := range items {
		items[i] = int32(i)
	}
	trainer := NewTrainer(items, 1)
	if err := trainer.Train(t.Context(), sequences, 4, 1<<20); err != nil {
		t.Fatal(err)
	}
	return trainer.Model(func(item int32) []uint64 { return []uint64{uint64(item % 4)} })
}

func TestFindsPlantedTastesAndLendsThemToNewItems(t *testing.T) {
	m := shelves(t)
	for shelf := range int32(4) {
		for span := range Spans {
			var person Vector
			m.AddHistory(&person, span, []int32{shelf, shelf + 4, 9999, shelf + 8})
			person.Normalize()
			leastOwn, mostOther := float32(0), float32(-100)
			for item := range int32(124) {
				if logit := m.Logit(&person, item); item%4 == shelf {
					leastOwn = min(leastOwn, logit)
				} else {
					mostOther = max(mostOther, logit)
				}
			}
			if leastOwn <= mostOther {
				t.Errorf("on shelf %d, an item of its own has %v, and another %v", shelf, leastOwn, mostOther)
			}
		}
	}
	if !reflect.DeepEqual(m, shelves(t)) {
		t.Error("two fits differ")
	}
}
