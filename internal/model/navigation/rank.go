package navigation

import (
	"math"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/vec"
	"example.com/usher/internal/site"
)

// A Ranking rates the candidates of one query. Start it, Use a method, Add any
// further pages, and Rate them. It only reads the data, and reuses its memory.
type Ranking struct {
	features.Set
	Ratings   []Rating // by candidate
	Continues float32  // the chance of going on from this page at all
	Cluster   int      // the likeliest, counted from 0

	model     *Model
	method    Method
	posterior []float64
	certain   []float64 // all on the likeliest cluster
	lifts     []float32

	pass        listnet.Pass
	odds        []float32
	total, left float32 // the odds of the core candidates, and what is left of the first one's
}

// A Rating is what a method makes of one candidate.
type Rating struct {
	Next     float32 // the chance that it comes next, given that the person goes on
	Interest float32 // the chance that it is among their next five new pages; 0 if they have seen it

	nextScore, interestScore float32 // the network's
}

// Horizon is how many of a person's coming new pages Interest is about.
const Horizon = 5

// Start gathers the evidence for a query. A cluster, counted from 1, ranks as if the person were surely of it.
func (r *Ranking) Start(m *Model, data features.Data, q features.Query, cluster int) {
	r.model, r.method, data.Vectors = m, noMethod, m.Vectors
	r.Gather(data, q)
	r.posterior = posteriorOf(&m.Mixture, q.Trail, r.posterior)
	r.Cluster = softmax.Best(r.posterior)
	forced := cluster > 0 && cluster <= len(r.posterior)
	if forced {
		r.Cluster = cluster - 1
	}
	if r.certain = site.Pad(r.certain[:0], len(r.posterior)); len(r.certain) > 0 {
		r.certain[r.Cluster] = 1
	}
	if forced {
		copy(r.posterior, r.certain)
	}
}

// Use has a method choose the candidates for lists of a given length. If it has already, nothing changes.
func (r *Ranking) Use(method Method, length int) {
	if method == r.method {
		return
	}
	// A single cluster's chain is the site's, which the counts have fresher.
	if mixture := &r.model.Mixture; r.Current() != site.NoPage && mixture.Clusters() > 1 {
		weights := r.posterior
		if method == Likeliest {
			weights = r.certain
		}
		var to []int32
		to, r.lifts = mixture.Predict(int32(r.Current()), weights, r.lifts)
		r.SetClusters(to, r.lifts)
	}
	r.Choose(methods[method].estimate)
	r.Deepen(length)
	r.method, r.Ratings, r.Continues = method, r.Ratings[:0], r.Counts.Continues(r.Current())
}

// Rate extends Ratings to the candidates that it lacks. They change no earlier one's rating.
func (r *Ranking) Rate() {
	first := len(r.Ratings)
	for i := range r.Candidates[first:] {
		c := &r.Candidates[first+i]
		rating := Rating{Next: c.Next}
		if !c.Seen {
			odds := interestOdds(c)
			rating.Interest = odds / (1 + odds)
		}
		r.Ratings = append(r.Ratings, rating)
	}
	if r.method == Ranker && first < len(r.Ratings) {
		r.correct(first)
	}
}

// NextOf returns the chance that each of some pages comes next, once the candidates are rated. Those that are no
// candidates are too unlikely to be worth the network's time, so they share what it made of all the rest. The result is reused.
func (r *Ranking) NextOf(pages []site.PageID) []float32 {
	r.odds = site.Pad(r.odds[:0], len(pages))
	rest := r.Ratings[0].Next / r.Candidates[0].Next
	for i, page := range pages {
		if at := r.Index(page); at > 0 {
			r.odds[i] = r.Ratings[at].Next
		} else if page != site.NoPage && page != r.Current() {
			r.odds[i] = min(rest*r.Estimate(page).Next, r.Ratings[0].Next)
		}
	}
	return r.odds
}

// interestOdds allows for people who stop short of the horizon.
func interestOdds(c *features.Candidate) float32 { return Horizon * 0.6 * c.Soon }

// correct has the network correct the ratings from first on. The core candidates share
// the whole chance of coming next, and any others are paid from the part of the first one.
func (r *Ranking) correct(first int) {
	const limit = 30 // on log odds, which keeps every product finite
	inputs := r.Describe()
	r.model.Net.Score(r.Context, inputs, &r.pass)
	ratings, candidates := r.Ratings[first:], r.Candidates[first:]
	factors := func(head int) []float32 {
		r.odds = append(r.odds[:0], r.pass.Scores[head]...)
		vec.Clamp(r.odds, -limit, limit)
		vec.Exp(r.odds)
		return r.odds
	}
	for i, factor := range factors(listnet.Interest) {
		p := &ratings[i]
		p.Interest = max(p.Interest*factor/(p.Interest*factor+1-p.Interest), candidates[i].Surge)
		p.nextScore, p.interestScore = r.pass.Scores[listnet.Next][i], r.pass.Scores[listnet.Interest][i]
	}

	odds := factors(listnet.Next)
	for i := range odds {
		odds[i] *= ratings[i].Next
	}
	if r.Vectors != nil {
		temper(odds, ratings)
	}
	extra := odds
	if first == 0 {
		r.Continues = softmax.Logistic(logit(r.Continues) + r.pass.Scores[listnet.Continue][0])
		// A network that learned on a site at rest has no reason to believe a sudden change.
		learned := vec.Sum(odds[:r.Core])
		for i := range odds[:r.Core] {
			odds[i] = max(odds[i], learned*candidates[i].Surge)
		}
		r.total, r.left, extra = vec.Sum(odds[:r.Core]), odds[0], odds[r.Core:]
	}
	sum := vec.Sum(extra)
	if sum > r.left {
		vec.Scale(extra, r.left/sum)
	}
	r.left = max(r.left-sum, 0)
	for i := range ratings {
		ratings[i].Next = odds[i] / r.total
	}
}

// temper moves the odds of the unseen pages halfway toward their interest, and keeps their sum. Where
// taste matters, the order of someone's next few pages is mostly chance, and interest has learned from all of them.
func temper(odds []float32, ratings []Rating) {
	var before, after float32
	for i, rating := range ratings {
		if rating.Interest > 0 {
			before += odds[i]
			odds[i] = float32(math.Sqrt(float64(odds[i]) * float64(rating.Interest)))
			after += odds[i]
		}
	}
	for i, rating := range ratings {
		if rating.Interest > 0 {
			odds[i] *= before / after
		}
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func logit(chance float32) float32 { return log(chance / (1 - chance)) }
