// Package basket learns from orders, carts, likes and ratings what else a person wants.
package basket

import (
	"math"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/softmax"
)

// A Model never changes. The zero Model answers from the live counts alone.
type Model struct {
	Net listnet.Ensemble // may be nil, and then Ranker can't be used
}

// A Method is a way to rank products.
type Method int

const (
	Blend Method = iota
	BestSellers
	Ranker
)

func (m Method) String() string {
	return [...]string{"blend of counts", "best sellers", "learned ranker"}[m]
}

// A Ranking rates the candidates of one query. Gather them, Add any further pages, and Rate them.
type Ranking struct {
	features.BasketSet
	Chances []float32 // by product: that it is in the person's basket

	pass listnet.Pass
}

// Rate fills Chances.
func (r *Ranking) Rate(m *Model, method Method) {
	r.Chances = r.Chances[:0]
	if method == Ranker {
		r.Describe()
		m.Net.Score(r.Context, r.Inputs, &r.pass)
	}
	for i, p := range r.Products {
		chance := p.Odds / (1 + p.Odds)
		switch method {
		case BestSellers:
			chance = r.Baskets.Popularity(p.Page)
		case Ranker:
			chance = softmax.Logistic(logOdds(p) + r.pass.Scores[listnet.Interest][i])
			// A network that learned on a shop at rest would not believe a sudden change.
			share := r.LatelyWithCart(p)
			chance = max(chance, share*share)
		}
		r.Chances = append(r.Chances, chance)
	}
}

func logOdds(p features.Product) float32 { return float32(math.Log(float64(p.Odds))) }
