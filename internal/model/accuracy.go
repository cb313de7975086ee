package model

import (
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/navigation"
)

// Methods say what ranks each list.
type Methods struct{ Next, Recommendations navigation.Method }

// Accuracy tells how well the latest clicks were predicted by a model that had not been trained on them.
type Accuracy struct {
	Clicks int     `json:"clicks"`
	Rows   []Score `json:"rows"` // Usher, then popularity, a plain chain and the papers' methods; none without clicks

	Method string `json:"method"` // what predicts the next page
	Why    string `json:"why"`

	RecommendationsMethod string `json:"recommendations_method"`
	RecommendationsWhy    string `json:"recommendations_why"`
}

// A Score is one method's accuracy, over lists of ten. A margin is half the width of a 95% interval.
type Score struct {
	Name       string  `json:"name"`
	Hit1       float64 `json:"hit1"` // how often the next page was first
	Hit3       float64 `json:"hit3"` // and among the first three
	MRR        float64 `json:"mrr"`  // the mean of 1 over the next page's place
	MRRMargin  float64 `json:"mrr_margin"`
	NDCG       float64 `json:"ndcg"` // of the recommendations, against the person's next five new pages
	NDCGMargin float64 `json:"ndcg_margin"`
}

// Orders sums up a site's feedback, and how well its latest baskets were predicted.
type Orders struct {
	Orders    int     `json:"orders"`
	Customers int     `json:"customers"`
	Products  int     `json:"products"`
	Money     float64 `json:"money"` // less returns
	Other     int     `json:"other"` // carts, likes, dislikes and ratings

	ForYou   ListAccuracy `json:"for_you"`
	Together ListAccuracy `json:"together"`
}

// Any reports whether the site has an order, or other feedback.
func (o Orders) Any() bool { return o.Orders+o.Other > 0 }

// A ListAccuracy is NDCG@10 against the rest of a held-out basket.
type ListAccuracy struct {
	Baskets     int           `json:"baskets"`
	Method      basket.Method `json:"-"`
	NDCG        float64       `json:"ndcg"`
	Margin      float64       `json:"margin"`
	BestSellers float64       `json:"best_sellers"`
	Coverage    float64       `json:"coverage"`  // the share of the catalogue that was in any list
	TopShare    float64       `json:"top_share"` // the share of the lists that held the commonest page
}
