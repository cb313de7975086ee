package navigation

import (
	"math"

	"example.com/usher/internal/mining/vec"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/site"
)

// A Request asks where one person goes from here. It has no time: recency goes
// by the counts' own clock, and by the trail's times.
type Request struct {
	Trail   site.Trail    // ends with the current page, which may be NoPage
	Also    []site.PageID // must be rated too; they change no other page's rating
	Depth   int           // the longest list wanted
	Cluster int           // counted from 1: ranks as if the person were surely of it. 0 infers it
}

// A Ranking is the answer to a Request. Reuse it, and Rank allocates nothing.
type Ranking struct {
	Candidates []Candidate // in no order. Explain takes an index, so sort a copy
	Continues  float32     // the chance of going on from this page at all
	Cluster    int         // the likeliest, as an index of Model.Clusters

	trail     site.Trail
	set       features.Set
	posterior []float64
	lifts     []float32
	pass      listnet.Pass
	odds      []float32
}

// A Candidate is a rated page. It is never the current one.
type Candidate struct {
	Page     site.PageID
	Next     float32 // the chance that it comes next, given that the person goes on
	Interest float32 // the chance that it is among their next five new pages; 0 if Seen
	Seen     bool
	Cause    Cause

	rush float32
}

// horizon is how many of a person's coming new pages Interest is about.
const horizon = 5

// Rank rates the pages that may follow. It only reads the counts.
func (m *Model) Rank(counts *features.Counts, content features.Content, r Request, out *Ranking) {
	out.gather(&m.Mixture, counts, content, r)
	out.choose(&m.Mixture, m.Method, r)
	out.set.Describe()
	out.estimate(counts.Continues(currentPage(r.Trail)))
	if m.Method == Ranker {
		out.correct(m.Net, out.set.Context[:], out.set.Inputs, out.set.Rows[0].Next, out.set.Core)
	}
}

func currentPage(trail site.Trail) site.PageID {
	if len(trail) == 0 {
		return site.NoPage
	}
	return trail[len(trail)-1].Page
}

func (out *Ranking) gather(mixture *markov.Mixture, counts *features.Counts, content features.Content, r Request) {
	out.trail = r.Trail
	out.set.Gather(counts, content, r.Trail)
	out.posterior = posteriorOf(mixture, r.Trail, out.posterior)
	out.Cluster = likeliest(out.posterior)
	if r.Cluster > 0 && r.Cluster <= len(out.posterior) {
		out.Cluster = r.Cluster - 1
		out.commit()
	}
}

// commit puts all posterior on the likeliest cluster.
func (out *Ranking) commit() {
	if len(out.posterior) > 0 {
		clear(out.posterior)
		out.posterior[out.Cluster] = 1
	}
}

// choose picks the set's rows for a method. Likeliest leaves the posterior committed.
func (out *Ranking) choose(mixture *markov.Mixture, method Method, r Request) {
	if method == Likeliest {
		out.commit()
	}
	// A single cluster's chain is the site's, which the counts have fresher.
	if page := currentPage(r.Trail); page != site.NoPage && mixture.Clusters() > 1 {
		var to []int32
		to, out.lifts = mixture.Predict(int32(page), out.posterior, out.lifts)
		out.set.SetClusters(to, out.lifts)
	}
	out.set.Estimate(method.estimate())
	out.set.Choose(r.Depth, r.Also)
}

// estimate answers with the set's own estimates.
func (out *Ranking) estimate(continues float32) {
	out.Candidates, out.Continues = out.Candidates[:0], continues
	for i, row := range out.set.Rows[1:] {
		c := Candidate{Page: row.Page, Next: row.Next, Seen: row.Seen, rush: row.Rush}
		if !row.Seen {
			odds := interestOdds(row)
			c.Interest, c.Cause = odds/(1+odds), out.set.Cause(i+1)
		}
		out.Candidates = append(out.Candidates, c)
	}
}

// interestOdds allows for people who stop short of the horizon.
func interestOdds(row features.Row) float32 { return horizon * 0.6 * row.Soon }

// correct has the network correct the estimates. The first core rows share the
// whole chance of coming next, and any others are paid from the part of row 0.
func (out *Ranking) correct(net *listnet.Net, context, inputs []float32, elsewhere float32, core int) {
	const limit = 30 // on log odds, which keeps every product finite
	net.Score(context, inputs, &out.pass)
	out.Continues = listnet.Logistic(logit(out.Continues) + out.pass.Scores[listnet.Continue][0])
	factors := func(head int) []float32 {
		out.odds = append(out.odds[:0], out.pass.Scores[head]...)
		vec.Clamp(out.odds, -limit, limit)
		vec.Exp(out.odds)
		return out.odds
	}
	for i, factor := range factors(listnet.Interest)[1:] {
		c := &out.Candidates[i]
		c.Interest = c.Interest * factor / (c.Interest*factor + 1 - c.Interest)
		c.Interest = max(c.Interest, c.rush)
	}

	odds := factors(listnet.Next)
	odds[0] *= elsewhere
	for i, c := range out.Candidates {
		odds[i+1] *= c.Next
	}
	// A network that learned on a site at rest has no reason to posteriorOf a sudden change.
	learned := vec.Sum(odds[:core])
	for i, c := range out.Candidates[:core-1] {
		odds[i+1] = max(odds[i+1], learned*c.rush)
	}
	if extra := vec.Sum(odds[core:]); extra > odds[0] {
		vec.Scale(odds[core:], odds[0]/extra)
	}
	total := vec.Sum(odds[:core])
	for i := range out.Candidates {
		out.Candidates[i].Next = odds[i+1] / total
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func logit(chance float32) float32 { return log(chance / (1 - chance)) }
