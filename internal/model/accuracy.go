package model

import "example.com/usher/internal/model/navigation"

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
