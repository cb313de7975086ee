// Package refine fills the gaps in a person's preferences from those of people
// like them: the collaborative refining of Cesario et al. (2004), section 3.2.
package refine

import "gonum.org/v1/gonum/floats"

// margin keeps the damping factor strictly between 0 and 1, as the paper asks.
const margin = 0.01

// damping is how far a person's borrowed interests count: the cosine between
// their preferences and their cluster's mean, which have the same length.
func damping(preferences, mean []float64) float64 {
	norms := floats.Norm(preferences, 2) * floats.Norm(mean, 2)
	if norms == 0 {
		return margin
	}
	return min(max(floats.Dot(preferences, mean)/norms, margin), 1-margin)
}

// Refine keeps each preference that is not zero, and replaces each that is by
// the cluster's mean times the damping factor.
func Refine(preferences, mean []float64) {
	factor := damping(preferences, mean)
	for i, preference := range preferences {
		if preference == 0 {
			preferences[i] = factor * mean[i]
		}
	}
}
