// Package softmax turns the logarithms of weights into probabilities, and those into classes.
package softmax

import (
	"cmp"
	"math"
)

// negligible is the log ratio below which a weight is lost in rounding.
const negligible = -37

// Normalize replaces logs with the probabilities that they are proportional
// to, and returns the logarithm of the weights' sum.
func Normalize(logs []float64) float64 {
	top, sum := logs[Best(logs)], 0.0
	for i, x := range logs {
		switch x -= top; {
		case x == 0:
			logs[i] = 1
		case x > negligible:
			logs[i] = math.Exp(x)
		default:
			logs[i] = 0
		}
		sum += logs[i]
	}
	scale := 1 / sum
	for i := range logs {
		logs[i] *= scale
	}
	return top + math.Log(sum)
}

// Best returns the index of the first of the greatest values.
func Best[T cmp.Ordered](values []T) (best int) {
	for i, x := range values {
		if x > values[best] {
			best = i
		}
	}
	return best
}

// Logistic turns log odds into a chance.
func Logistic(odds float32) float32 { return float32(1 / (1 + math.Exp(-float64(odds)))) }

// Sizes counts the members of each class. A negative class is none.
func Sizes(classOf []int, classes int) []int {
	sizes := make([]int, classes)
	for _, class := range classOf {
		if class >= 0 {
			sizes[class]++
		}
	}
	return sizes
}
