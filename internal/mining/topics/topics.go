// Package topics chooses, among candidate labels, the few that together
// describe a collection of documents best.
package topics

import (
	"slices"

	"example.com/usher/internal/mining/sparse"
)

// A Candidate is a label that might name a topic.
type Candidate struct {
	Terms     []int32 // the label's own
	Documents []int32 // those that bear it
	Appeal    float32 // how good a name it makes; a factor on its gain
}

// A Topic is a chosen candidate.
type Topic struct {
	Candidate int
	Terms     sparse.Vector // the centroid of its documents
}

// worthwhile is the share of the mean gain so far that a further topic must bring.
const worthwhile = 0.15

// Choose picks up to k candidates, each with a centroid of at most size terms.
//
// Starting from labels and not from clusters, as in Osiński and Weiss's Lingo
// (2005), means that every topic has a name that fits it, and that nothing
// depends on a random start. The objective is facility location: the sum, over
// documents, of the cosine with the nearest chosen centroid. It is submodular, so
// the greedy choice is near the best (Nemhauser, Wolsey and Fisher, 1978).
// Choosing stops early when a further topic adds little. It costs
// O(candidates × documents × (size + k)) at worst.
func Choose(documents []sparse.Vector, candidates []Candidate, k, size int) []Topic {
	index := sparse.NewIndex(documents)
	centroids, cosines := make([]sparse.Vector, len(candidates)), make([][]sparse.Entry, len(candidates))
	appeals := make([]float32, len(candidates))
	var sum sparse.Sum
	for i, candidate := range candidates {
		members := make([]sparse.Vector, len(candidate.Documents))
		for j, id := range candidate.Documents {
			members[j] = documents[id]
		}
		centroids[i] = Centroid(members, size, &sum)
		appeals[i] = candidate.Appeal * fit(candidate.Terms, centroids[i])
		sum.Reset(len(documents))
		for _, term := range centroids[i] {
			sum.Add(index.Postings(term.ID), term.Weight)
		}
		cosines[i] = sum.AppendTo(nil)
	}

	var chosen []Topic
	var total float32
	covered := make([]float32, len(documents))
	for len(chosen) < k {
		best, bestGain := -1, float32(0)
		for i, appeal := range appeals {
			var gain float32
			for _, e := range cosines[i] {
				gain += max(e.Weight-covered[e.ID], 0)
			}
			if gain *= appeal; gain > bestGain {
				best, bestGain = i, gain
			}
		}
		if best < 0 || bestGain*float32(len(chosen)) < worthwhile*total {
			break
		}
		for _, e := range cosines[best] {
			covered[e.ID] = max(covered[e.ID], e.Weight)
		}
		chosen, total = append(chosen, Topic{best, centroids[best]}), total+bestGain
	}
	return chosen
}

// fit is 1 for a label that has its centroid's heaviest term, and falls to a
// half for one that says nothing of what its documents have in common.
func fit(label []int32, centroid sparse.Vector) float32 {
	for _, e := range centroid {
		if slices.Contains(label, e.ID) {
			return 0.5 + 0.5*e.Weight/centroid[0].Weight
		}
	}
	return 0.5
}

// Centroid is the unit vector of the size heaviest terms of the documents' sum.
func Centroid(documents []sparse.Vector, size int, scratch *sparse.Sum) sparse.Vector {
	var terms int32
	for _, document := range documents {
		for _, e := range document {
			terms = max(terms, e.ID+1)
		}
	}
	scratch.Reset(int(terms))
	for _, document := range documents {
		scratch.Add(document, 1)
	}
	return sparse.Unit(scratch.Top(size, nil, nil), size)
}
