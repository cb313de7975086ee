package segments

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/site"
)

// Rules are compared, and the initial weight swept, on at most so many users.
const trialUsers = 5000

// holdRounds re-classifies the members, and then splits and ends classes.
func (t *training) holdRounds(ctx context.Context) error {
	r := t.report
	r.Users, r.Outcome, t.current = len(t.members), reclassify.NotRun, t.initial
	ends, log := t.requestLog()
	if r.RuleWhy = t.whyNoRounds(ends); r.RuleWhy != "" {
		return nil
	}
	rule, err := t.chooseRule(ctx, log.First(trialUsers), len(ends))
	if err != nil {
		return err
	}
	result, err := reclassify.Run(ctx, log, len(ends), t.initial, t.classes, rule)
	if err != nil {
		return err
	}
	t.ends, t.rounds = ends, result.Rounds
	switch r.Outcome = result.Outcome; r.Outcome {
	case reclassify.Collapsed:
		r.notice("The %s rule collapsed the classes, which is not convergence: it emptied most of them, or gave one nearly everyone.", r.Rule)
	case reclassify.Frozen:
		r.notice("The %s rule is frozen: it moved almost nobody, so the segments say no more than the initial classes did.", r.Rule)
	}
	// Navigation clusters and tastes are found afresh by each training, and so split and merge by themselves.
	if r.Method != ByNavigation && r.Method != ByTastes && !t.fixedCount() {
		limits := reclassify.Limits{LeastSize: t.leastSize(len(t.members)), MostClasses: t.Settings.MaxClasses}
		t.changes = result.Reshape(t.initial, t.classes, limits, seeded(0))
	}
	for _, change := range t.changes {
		t.classes = max(t.classes, change.Other+1)
	}
	t.current = result.Classes
	return nil
}

// requestLog returns the members' requests, and the ends of the closed periods that have any.
func (t *training) requestLog() ([]site.Time, *reclassify.Log) {
	ends := t.lineage.Calendar.ends(t.History.Start, t.History.End, t.Settings.RoundDays, t.RoundNow)
	busy := make([]bool, len(ends)+1)
	for _, u := range t.members {
		t.Topics.requests(u.past, func(at site.Time, _ reclassify.Topic) { busy[periodOf(ends, at)] = true })
	}
	var kept []site.Time
	for period, end := range ends {
		if busy[period] {
			kept = append(kept, end)
		}
	}
	kept = kept[max(0, len(kept)-maxRounds):]

	log := reclassify.NewLog(len(t.Topics.Names), len(kept)+1)
	var requests []reclassify.Request
	for _, u := range t.members {
		requests = requests[:0]
		t.Topics.requests(u.past, func(at site.Time, topic reclassify.Topic) {
			requests = append(requests, reclassify.Request{Topic: topic, Period: int32(periodOf(kept, at))})
		})
		log.Add(requests)
	}
	return kept, log
}

func (t *training) whyNoRounds(ends []site.Time) string {
	switch {
	case len(t.members) == 0:
		return "there are no users to re-classify; a visitor's segment follows each click"
	case t.classes == 1:
		return "there is only one class"
	case len(t.Topics.Names) == 0:
		return "the site has no content categories to go by"
	case !slices.ContainsFunc(t.members, func(u user) bool { return len(u.past.Trail)+len(u.past.Actions) > 0 }):
		return "no user has viewed or searched for anything yet"
	case len(ends) == 0:
		return fmt.Sprintf("no period of %d days in which users asked for a category has ended yet", t.Settings.RoundDays)
	}
	return ""
}

// chooseRule tries both rules on the sample, and sweeps the published one's initial weight.
func (t *training) chooseRule(ctx context.Context, sample *reclassify.Log, closed int) (reclassify.Rule, error) {
	r, s := t.report, t.Settings
	published := func(initialWeight float64) reclassify.Published {
		return reclassify.Published{Initial: initialWeight, Resources: [...]float64{s.QueryWeight, s.DirectoryWeight, s.ArticleWeight}}
	}
	trials := []Trial{{Rule: site.Published, InitialWeight: s.InitialWeight}, {Rule: site.Bayesian}}
	for halves := range 7 {
		trials = append(trials, Trial{Rule: site.Published, InitialWeight: float64(halves) / 2})
	}
	ruleOf := func(trial Trial) reclassify.Rule {
		if trial.Rule == site.Bayesian {
			return reclassify.Bayesian{}
		}
		return published(trial.InitialWeight)
	}
	predicted := 0
	for i := range trials {
		trial := &trials[i]
		result, err := reclassify.Run(ctx, sample, closed, t.initial[:sample.Members()], t.classes, ruleOf(*trial))
		if err != nil {
			return nil, err
		}
		trial.LogLikelihood, trial.Outcome, predicted = result.LogLikelihood, result.Outcome, result.Predicted
		for _, round := range result.Rounds {
			trial.Moved = append(trial.Moved, round.Moved)
		}
	}
	r.Trials, r.Sweep = trials[:2:2], trials[2:]

	winner, loser := trials[1], trials[0]
	if s.Rule == site.Published || s.Rule != site.Bayesian && loser.LogLikelihood > winner.LogLikelihood {
		winner, loser = loser, winner
	}
	switch r.Rule = winner.Rule; {
	case s.Rule == winner.Rule:
		r.RuleWhy = "the settings name it"
	case predicted == 0:
		r.RuleWhy = "there is no next period yet to compare the rules on, and it needs no tuning"
	default:
		r.RuleWhy = fmt.Sprintf("its classes predict each next period's requests at least as well as the %s rule's: a mean log likelihood of %.3f against %.3f",
			loser.Rule, winner.LogLikelihood, loser.LogLikelihood)
	}
	return ruleOf(winner), nil
}

// reportRounds lists the classes that have ids, by id, and their moves in the same order.
func (t *training) reportRounds(ids []string, portraits []*portrait) {
	var initial, later []int
	for class, id := range ids {
		if t.splitOff(class) {
			later = append(later, class)
		} else if id != "" {
			initial = append(initial, class)
		}
	}
	slices.SortFunc(initial, func(a, b int) int {
		return cmp.Or(cmp.Compare(len(ids[a]), len(ids[b])), cmp.Compare(ids[a], ids[b]))
	})
	r := t.report
	before, after := reclassify.Sizes(t.initial, t.classes), reclassify.Sizes(t.current, t.classes)
	for _, class := range slices.Concat(initial, later) {
		visitors := portraits[class].size - after[class] // whom no round moves
		r.Classes = append(r.Classes, Class{ids[class], before[class] + visitors, after[class] + visitors})
	}
	for _, held := range t.rounds {
		round := Round{End: t.ends[held.Period], Moved: held.Moved}
		for i, from := range initial {
			moves, shares := make([]int, len(initial)), make([]float64, len(initial))
			size := sum(held.Moves[from])
			for j, to := range initial {
				moves[j], shares[j] = held.Moves[from][to], share(held.Moves[from][to], size)
			}
			if size == 0 {
				shares[i] = 1 // nobody left
			}
			round.Moves, round.Transitions = append(round.Moves, moves), append(round.Transitions, shares)
		}
		r.Rounds = append(r.Rounds, round)
	}
}

func sum[T int | float64](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}

// share is 0 where the whole is.
func share[T int | float64](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
