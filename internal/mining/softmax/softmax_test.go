package softmax

import (
	"math"
	"testing"
)

func TestNormalizeSurvivesWeightsThatUnderflow(t *testing.T) {
	logs := []float64{-5000, -5000 + math.Log(3), math.Inf(-1)}
	total := Normalize(logs)
	if math.Abs(logs[0]-0.25)+math.Abs(logs[1]-0.75)+logs[2]+math.Abs(total+5000-math.Log(4)) > 1e-9 {
		t.Errorf("got %v with a log sum of %v", logs, total)
	}
}
