package minhash

import (
	"math"
	"testing"
)

func words(from, to int32) (text []int32) {
	for word := from; word < to; word++ {
		text = append(text, word)
	}
	return text
}

func TestResemblanceEstimatesTheJaccardIndex(t *testing.T) {
	for _, c := range []struct {
		name string
		a, b []int32
		want float64
	}{
		{"equal", words(0, 500), words(0, 500), 1},
		{"equal and one word long", words(0, 1), words(0, 1), 1},
		{"shifted by a tenth", words(0, 1002), words(100, 1102), 900.0 / 1100},
		{"shifted by half", words(0, 1002), words(500, 1502), 500.0 / 1500},
		{"unrelated", words(0, 500), words(500, 1000), 0},
		{"unrelated and short", words(0, 4), words(4, 8), 0},
		{"the same words in another order", []int32{1, 2, 3, 4, 5}, []int32{5, 4, 3, 2, 1}, 0},
		{"empty", nil, nil, 0},
	} {
		a, b := Of(c.a), Of(c.b)
		if got := float64(a.Resemblance(&b)); math.Abs(got-c.want) > 0.13 {
			t.Errorf("%s: got %.2f, want about %.2f", c.name, got, c.want)
		}
	}
}
