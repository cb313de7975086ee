package content

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// Tuning holds the formula's two parameters.
type Tuning struct {
	PageWeight float32 // a1; the preferences have the rest
	Threshold  float32
	Clicks     int // the held-out clicks that chose them; 0 where they are the defaults
}

const (
	defaultPageWeight = 0.5
	defaultThreshold  = 0.05

	minTrials, maxTrials = 100, 600
	trialsPerPerson      = 5
	trialCandidates      = 60
	slotPages            = 4    // what a slot shows
	lookAhead            = 5    // the next new pages of a session that count as hits
	hitsKept             = 0.98 // the share of hits that the threshold must let through
)

// A trial is a moment of a past session, with the pages that were read next.
type trial struct {
	request    Request
	time       site.Time
	next       []site.PageID
	candidates []Match
}

// tune chooses a1 and the threshold by replaying the latest sessions, which
// nothing else in the model has learned from. It takes the a1 whose slot has the
// best discounted gain, and the highest threshold that costs almost no hits.
func (t *trainer) tune() {
	t.formula.Tuning = Tuning{PageWeight: defaultPageWeight, Threshold: defaultThreshold}
	trials := t.trials()
	if len(trials) < minTrials {
		return
	}
	s := t.borrow()
	defer t.scratch.Put(s)
	for i := range trials {
		q := t.formula.newQuery(trials[i].request, s)
		for _, candidate := range q.fromLists(trialCandidates) {
			trials[i].candidates = append(trials[i].candidates, q.score(site.PageID(candidate.ID)))
		}
	}
	var bestGain float64
	// Ties go to the weight nearest the default.
	for _, weight := range []float32{0.5, 0.6, 0.4, 0.7, 0.3, 0.8, 0.2, 0.9, 0.1} {
		if gain, hits := replay(trials, weight); gain > bestGain && len(hits) >= minTrials/5 {
			bestGain = gain
			slices.Sort(hits)
			lowest := float64(hits[int((1-hitsKept)*float64(len(hits)))])
			threshold := min(max(math.Floor(lowest*100-0.5)/100, 0.01), 2*defaultThreshold)
			t.formula.Tuning = Tuning{PageWeight: weight, Threshold: float32(threshold), Clicks: len(trials)}
		}
	}
}

// replay returns the discounted gain of all the trials' slots, and the scores of their hits.
func replay(trials []trial, pageWeight float32) (gain float64, hits []float32) {
	for _, trial := range trials {
		for i := range trial.candidates {
			trial.candidates[i].blend(pageWeight)
		}
		slices.SortFunc(trial.candidates, better)
		for rank, match := range trial.candidates[:min(slotPages, len(trial.candidates))] {
			if slices.Contains(trial.next, match.Page) {
				gain += 1 / math.Log2(float64(rank+2))
				hits = append(hits, match.Score)
			}
		}
	}
	return gain, hits
}

// trials picks the latest moments at which both halves of the formula had
// something to say, and the session went on to listed pages not seen before.
func (t *trainer) trials() []trial {
	if t.catalogue.Size() == 0 {
		return nil
	}
	interests := map[site.PersonKey]site.Interests{}
	for _, user := range t.Users {
		if answers, _ := t.formula.answersOf(user.Interests); answers != nil {
			interests[site.Person{User: user.ID}.Key()] = user.Interests
		}
	}
	var trials []trial
	keepLatest := func() {
		slices.SortStableFunc(trials, func(a, b trial) int { return cmp.Compare(b.time, a.time) })
		trials = trials[:min(len(trials), maxTrials)]
	}
	var tooOld site.Time
	for _, person := range t.History.People {
		trail := person.Trail[max(0, len(person.Trail)-site.MaxTrailSteps):]
		for i, taken := len(trail)-2, 0; i >= 0 && taken < trialsPerPerson && trail[i].Time > tooOld; i-- {
			r := Request{Page: trail[i].Page, Trail: trail[:i+1], Interests: interests[person.Key]}
			if len(t.document(r.Page).Terms) == 0 || r.Interests == nil && len(t.formula.reading(r.Trail, r.Page, nil)) == 0 {
				continue
			}
			if next := t.formula.nextPages(trail, i); next != nil {
				trials = append(trials, trial{request: r, time: trail[i].Time, next: next})
				taken++
			}
		}
		if len(trials) > 4*maxTrials {
			keepLatest()
			tooOld = trials[maxTrials-1].time
		}
	}
	keepLatest()
	return trials
}

// nextPages lists the listed pages that a session first reaches after step i.
func (m *Formula) nextPages(trail site.Trail, i int) (next []site.PageID) {
	for j := i + 1; j < min(len(trail), i+4*lookAhead) && trail[j].From != site.NoPage && len(next) < lookAhead; j++ {
		page := trail[j].Page
		if m.texts.document(page).Listed && !slices.ContainsFunc(trail[:j], func(s site.Step) bool { return s.Page == page }) {
			next = append(next, page)
		}
	}
	return next
}
