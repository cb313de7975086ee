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

const (
	// worthwhile is the share of the other topics' mean gain that a topic must bring.
	worthwhile = 0.15
	// unnamedWorth is what a document counts for under a label whose terms it lacks.
	unnamedWorth = 0.3
)

// Choose picks up to k candidates, each with a centroid of at most size terms.
//
// Starting from labels and not from clusters, as in Osiński and Weiss's Lingo
// (2005), means that every topic has a name that fits it, and that nothing
// depends on a random start. The objective is facility location: the sum, over
// documents, of the cosine with the nearest chosen centroid. Topics are added
// greedily until one adds little, and no label is part of another. The first
// picks of a greedy search are too broad, so each is then chosen once more, given
// the rest. It costs O(candidates × documents × (size + k)) at worst.
func Choose(documents []sparse.Vector, candidates []Candidate, k, size int) []Topic {
	s := selection{options: optionsOf(documents, candidates, size), covered: make([]float32, len(documents))}
	for len(s.chosen) < k && s.addBest() {
	}
	for range len(s.chosen) {
		s.chosen = s.chosen[1:]
		s.addBest()
	}
	topics := make([]Topic, len(s.chosen))
	for i, o := range s.chosen {
		topics[i] = o.Topic
	}
	return topics
}

// An option is a candidate with what choosing it would bring.
type option struct {
	Topic
	label          []int32
	appeal         float32
	named, unnamed []sparse.Entry // the cosines of the documents that have all the label's terms, and of the rest
}

func optionsOf(documents []sparse.Vector, candidates []Candidate, size int) []*option {
	index := sparse.NewIndex(documents)
	options := make([]*option, len(candidates))
	var sum, hits sparse.Sum
	for i, candidate := range candidates {
		members := make([]sparse.Vector, len(candidate.Documents))
		for j, id := range candidate.Documents {
			members[j] = documents[id]
		}
		centroid := Centroid(members, size, &sum)
		o := &option{Topic: Topic{i, centroid}, label: candidate.Terms, appeal: candidate.Appeal * fit(candidate.Terms, centroid)}
		sum.Reset(len(documents))
		for _, term := range centroid {
			sum.Add(index.Postings(term.ID), term.Weight)
		}
		hits.Reset(len(documents))
		for _, term := range candidate.Terms {
			for _, posting := range index.Postings(term) {
				hits.AddAt(posting.ID, 1)
			}
		}
		for _, e := range sum.Entries(nil) {
			if int(hits.At(e.ID)) == len(candidate.Terms) {
				o.named = append(o.named, e)
			} else {
				o.unnamed = append(o.unnamed, e)
			}
		}
		options[i] = o
	}
	return options
}

type selection struct {
	options, chosen []*option
	covered         []float32 // by document, its cosine with the nearest chosen centroid
}

// addBest chooses the option that gains most, and reports whether one was worthwhile.
func (s *selection) addBest() bool {
	clear(s.covered)
	var total float32
	for _, o := range s.chosen {
		total += s.gain(o)
		for _, e := range slices.Concat(o.named, o.unnamed) {
			s.covered[e.ID] = max(s.covered[e.ID], e.Weight)
		}
	}
	var best *option
	bestGain := worthwhile * total / float32(max(len(s.chosen), 1))
	for _, o := range s.options {
		nested := func(other *option) bool { return within(o.label, other.label) || within(other.label, o.label) }
		if gain := s.gain(o); gain > bestGain && !slices.ContainsFunc(s.chosen, nested) {
			best, bestGain = o, gain
		}
	}
	if best != nil {
		s.chosen = append(s.chosen, best)
	}
	return best != nil
}

func (s *selection) gain(o *option) float32 {
	return o.appeal * (s.rise(o.named) + unnamedWorth*s.rise(o.unnamed))
}

func (s *selection) rise(cosines []sparse.Entry) (total float32) {
	for _, e := range cosines {
		if rise := e.Weight - s.covered[e.ID]; rise > 0 {
			total += rise
		}
	}
	return total
}

func within(part, whole []int32) bool {
	return !slices.ContainsFunc(part, func(term int32) bool { return !slices.Contains(whole, term) })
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
