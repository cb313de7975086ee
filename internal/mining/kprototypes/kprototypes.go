// Package kprototypes clusters points that have both numbers and labels.
package kprototypes

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/usher/internal/mining/softmax"
)

// A Point has numeric attributes, and categorical ones numbered from 0. All the
// points of one clustering have the same attributes.
type Point struct {
	Numbers []float64
	Labels  []int
}

// A Clustering is a prototype for each cluster: its means and its modes.
type Clustering struct {
	Prototypes []Point
	Sizes      []int
	Gamma      float64 // the cost of one label that differs
	Cost       float64
}

const (
	restarts  = 4
	maxRounds = 30
)

// Fit finds up to k clusters by Huang's k-prototypes (1997, 1998). It minimizes
// the sum, over points, of the squared Euclidean distance to the prototype's
// numbers plus gamma for each label that differs from the prototype's.
//
// Each of a few restarts is seeded as in k-means++, and alternates assignment
// and update until no point moves, or for 30 rounds. A round costs
// O(points × k × attributes). Clusters left empty are dropped.
func Fit(points []Point, k int, gamma float64, random *rand.Rand) Clustering {
	best := Clustering{Gamma: gamma}
	if len(points) == 0 || k < 1 {
		return best
	}
	for restart := range restarts {
		c := Clustering{Gamma: gamma}
		c.seed(points, k, random)
		c.settle(points)
		if restart == 0 || c.Cost < best.Cost {
			best = c
		}
	}
	return best
}

// Nearest returns the cluster of p and the cost of putting it there, or -1 if
// there are no clusters.
func (c *Clustering) Nearest(p Point) (cluster int, cost float64) {
	cluster, cost = -1, math.Inf(1)
	for i, prototype := range c.Prototypes {
		var distance float64
		for j, x := range p.Numbers {
			distance += (x - prototype.Numbers[j]) * (x - prototype.Numbers[j])
		}
		for j, label := range p.Labels {
			if label != prototype.Labels[j] {
				distance += c.Gamma
			}
		}
		if distance < cost {
			cluster, cost = i, distance
		}
	}
	return cluster, cost
}

func (c *Clustering) seed(points []Point, k int, random *rand.Rand) {
	c.Prototypes = []Point{points[random.IntN(len(points))]}
	costs := make([]float64, len(points))
	for range k - 1 {
		for i, p := range points {
			_, costs[i] = c.Nearest(p)
		}
		total := floats.CumSum(costs, costs)[len(costs)-1]
		if total == 0 {
			return
		}
		drawn, _ := slices.BinarySearch(costs, (1-random.Float64())*total)
		c.Prototypes = append(c.Prototypes, points[drawn])
	}
}

func (c *Clustering) settle(points []Point) {
	assigned := make([]int, len(points))
	for round := range maxRounds {
		members := make([][]Point, len(c.Prototypes))
		moved := round == 0
		c.Cost = 0
		for i, p := range points {
			cluster, cost := c.Nearest(p)
			moved = moved || cluster != assigned[i]
			assigned[i] = cluster
			members[cluster] = append(members[cluster], p)
			c.Cost += cost
		}
		if !moved {
			return
		}
		c.Prototypes, c.Sizes = nil, nil
		for _, cluster := range members {
			if len(cluster) > 0 {
				c.Prototypes, c.Sizes = append(c.Prototypes, prototypeOf(cluster)), append(c.Sizes, len(cluster))
			}
		}
	}
}

func prototypeOf(members []Point) Point {
	prototype := Point{make([]float64, len(members[0].Numbers)), make([]int, len(members[0].Labels))}
	for _, p := range members {
		floats.Add(prototype.Numbers, p.Numbers)
	}
	floats.Scale(1/float64(len(members)), prototype.Numbers)
	for j := range prototype.Labels {
		var counts []int
		for _, p := range members {
			for len(counts) <= p.Labels[j] {
				counts = append(counts, 0)
			}
			counts[p.Labels[j]]++
		}
		prototype.Labels[j] = softmax.Best(counts)
	}
	return prototype
}
