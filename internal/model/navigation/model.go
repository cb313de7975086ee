// Package navigation predicts where a person goes next, and which pages they
// will come to want. It clusters people by a mixture of Markov chains, and
// learns a ranker over that and the other features.
package navigation

import (
	"math"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/itemvec"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/site"
)

// A Model is what was learned about a site's navigation. It never changes, and
// is safe for concurrent use. The zero Model answers from the live counts alone.
type Model struct {
	Mixture markov.Mixture   // its largest cluster first
	Net     listnet.Ensemble // may be nil, and then Ranker can't be used
	Vectors *itemvec.Model   // may be nil
}

// A Method is a way to rank pages.
type Method int

const (
	Blend Method = iota
	Popularity
	Chain
	Likeliest
	Mixture
	Ranker
	Formula // the content score, which rates no next page

	noMethod Method = -1
)

var methods = [...]struct {
	name     string
	estimate features.Method   // the simple method that it is, or that it builds on
	heeds    []features.Reason // nil for all
}{
	Blend:      {name: "blend of counts"},
	Popularity: {"popularity", features.Popularity, []features.Reason{features.Popular}},
	Chain:      {"Markov chain", features.Chain, []features.Reason{features.Popular, features.Follows}},
	Likeliest:  {"likeliest cluster", features.Clusters, []features.Reason{features.Popular, features.Follows, features.SameCluster}},
	Mixture:    {"mixture of chains", features.Clusters, []features.Reason{features.Popular, features.Follows, features.SameCluster}},
	Ranker:     {name: "learned ranker"},
	Formula:    {name: "content formula"},
}

func (m Method) String() string { return methods[m].name }

// ClusterOf returns the index of the cluster that is likeliest to make some steps, or 0 if there are none.
func (m *Model) ClusterOf(steps []site.Step) int {
	evidence := make([]float64, m.Mixture.Clusters())
	var posterior []float64
	for i := range steps {
		posterior = posteriorOf(&m.Mixture, steps[i:i+1], posterior)
		for k, chance := range posterior {
			evidence[k] += math.Log(chance / m.Mixture.Shares[k])
		}
	}
	return softmax.Best(evidence)
}

// posteriorSteps is how many of a person's latest steps decide their cluster.
const posteriorSteps = 64

// posteriorOf returns the posterior over the clusters, reusing posterior.
func posteriorOf(mixture *markov.Mixture, trail site.Trail, posterior []float64) []float64 {
	posterior = append(posterior[:0], mixture.Shares...)
	if len(posterior) > 1 {
		for _, step := range trail[max(0, len(trail)-posteriorSteps):] {
			if step.Page != site.NoPage {
				mixture.Update(posterior, moveOf(step))
			}
		}
	}
	return posterior
}
