package segments

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/site"
)

const (
	sweepUsers  = 5000 // the most on whom the initial weight is swept
	trialRounds = 5    // the latest, in which the rules are compared; earlier periods count toward the first
	// A rule must beat those before it in the trials by this share of its gain.
	ruleTie = 0.02
)

// holdRounds re-classifies the members by the rule that predicts best. It returns nil if there are no initial classes.
func (t *training) holdRounds(ctx context.Context) (*plan, error) {
	r := t.report
	r.Users, r.Outcome, t.current = len(t.members), reclassify.NotRun, t.initial
	ends := t.closedPeriods()
	if r.RuleWhy = t.whyNoRounds(ends); len(t.members) == 0 {
		return nil, nil
	}
	unmoved := t.registeredPlan(func(reader, member int) int { return t.initial[member] })
	if r.InitialGain = gainOf(unmoved.score.All); r.RuleWhy != "" {
		return unmoved, nil
	}
	best, rule, err := t.chooseRule(ctx, ends[max(0, len(ends)-trialRounds):])
	if err != nil {
		return nil, err
	}
	everyone := make([]reader, len(t.members))
	for i, u := range t.members {
		everyone[i] = reader{past: u.past, cut: math.MaxInt64}
	}
	log := t.Topics.requestLog(everyone, ends)
	result, err := reclassify.Run(ctx, log, len(ends), t.initial, t.classes, rule)
	if err != nil {
		return nil, err
	}
	t.ends, t.rounds, t.current, r.Outcome = ends, result.Rounds, result.Classes, result.Outcome
	return best, t.sweep(ctx, log.First(sweepUsers), len(ends))
}

// closedPeriods returns the ends of the closed periods in which members asked for a category.
func (t *training) closedPeriods() (kept []site.Time) {
	ends := t.lineage.Calendar.ends(t.History.Start, t.History.End, t.Settings.RoundDays, t.RoundNow)
	busy := make([]bool, len(ends)+1)
	for _, u := range t.members {
		t.Topics.requests(u.past, func(at site.Time, _ reclassify.Topic) { busy[periodOf(ends, at)] = true })
	}
	for period, end := range ends {
		if busy[period] {
			kept = append(kept, end)
		}
	}
	return kept[max(0, len(kept)-maxRounds):]
}

// requestLog holds what each reader asked for before their cut.
func (t *Topics) requestLog(readers []reader, ends []site.Time) *reclassify.Log {
	log := reclassify.NewLog(len(t.Names), len(ends)+1)
	var requests []reclassify.Request
	for _, r := range readers {
		requests = requests[:0]
		t.requests(r.past, func(at site.Time, topic reclassify.Topic) {
			if at < r.cut {
				requests = append(requests, reclassify.Request{Topic: topic, Period: int32(periodOf(ends, at))})
			}
		})
		log.Add(requests)
	}
	return log
}

func (t *training) whyNoRounds(ends []site.Time) string {
	switch {
	case len(t.members) == 0:
		return "there are no classes of registrations to move users between"
	case t.classes == 1:
		return "there is only one class"
	case len(t.Topics.Names) == 0:
		return "the site has no content categories to go by"
	case !slices.ContainsFunc(t.members, func(u user) bool { return u.past.Key != 0 }):
		return "no user has viewed or searched for anything yet"
	case len(ends) == 0:
		return fmt.Sprintf("a round is held at the end of a period of %d days in which users viewed or searched for content, and none has ended yet", t.Settings.RoundDays)
	}
	return ""
}

// registeredPlan tests the classes that a function gives the sample's members, who are counted
// from 0 in its first argument. The rest of the sample go to the class that reads most like them.
func (t *training) registeredPlan(classOf func(nth, member int) int) *plan {
	p, tested := &plan{basis: OnRegistration, classes: t.classes, evidence: 1}, 0
	for _, r := range t.sample.readers {
		class := None
		if r.member != None {
			class = classOf(tested, r.member)
			tested++
		}
		p.classOf = append(p.classOf, class)
	}
	s := &t.sample
	if tested > 0 && tested < len(s.readers) {
		likeliest := tastes.Likeliest(s.corpus.Estimate(s.earlier, tastes.Wholly(p.classOf, p.classes), tastes.Doubt).Members(s.earlier))
		for i, r := range s.readers {
			if r.member == None {
				p.classOf[i] = likeliest[i]
			}
		}
	}
	p.score, p.tested = s.score(p.classOf, p.classes), tested >= leastSample
	return p
}

func (trial *Trial) rule(s site.SegmentSettings) reclassify.Rule {
	if trial.Rule == site.Published {
		return reclassify.Published{Initial: trial.InitialWeight, Resources: [...]float64{s.QueryWeight, s.DirectoryWeight, s.ArticleWeight}}
	}
	return reclassify.Bayesian{Evidence: trial.Evidence}
}

// run holds a trial's rounds, and notes how they went.
func (t *training) run(ctx context.Context, trial *Trial, log *reclassify.Log, closed int, initial []int) ([]int, error) {
	result, err := reclassify.Run(ctx, log, closed, initial, t.classes, trial.rule(t.Settings))
	trial.Outcome = result.Outcome
	for _, round := range result.Rounds {
		trial.Moved = append(trial.Moved, round.Moved)
	}
	return result.Classes, err
}

// chooseRule runs each rule on the sample's earlier requests, and tests its final classes on the later ones.
func (t *training) chooseRule(ctx context.Context, ends []site.Time) (best *plan, rule reclassify.Rule, err error) {
	r, s := t.report, t.Settings
	for _, evidence := range []float64{1, 0.3, 0.1, 0.03} {
		r.Trials = append(r.Trials, Trial{Rule: site.Bayesian, Evidence: evidence})
	}
	r.Trials = append(r.Trials, Trial{Rule: site.Published, InitialWeight: s.InitialWeight})
	readers := slices.DeleteFunc(slices.Clone(t.sample.readers), func(r reader) bool { return r.member == None })
	log, initial := t.Topics.requestLog(readers, ends), make([]int, len(readers))
	for i, reader := range readers {
		initial[i] = t.initial[reader.member]
	}
	var winner *Trial
	plans := make([]*plan, len(r.Trials)) // of the rules that the settings allow
	for i := range r.Trials {
		trial := &r.Trials[i]
		final, err := t.run(ctx, trial, log, len(ends), initial)
		if err != nil {
			return nil, nil, err
		}
		p := t.registeredPlan(func(nth, _ int) int { return final[nth] })
		trial.Gain = gainOf(p.score.All)
		if fixesRule(t.Settings) && s.Rule != trial.Rule {
			continue
		}
		if plans[i] = p; best == nil || p.tested && p.gain() > best.gain()+ruleTie*math.Abs(best.gain()) {
			best, winner = p, trial
		}
	}
	if i := slices.IndexFunc(r.Trials, t.lineage.Rule.is); i >= 0 && plans[i] != nil && !(best.tested && best.beats(plans[i], gainLoyalty)) {
		best, winner = plans[i], &r.Trials[i]
	}
	t.lineage.Rule = ruleChoice{winner.Rule, winner.Evidence}
	switch r.Rule, winner.Chosen = winner.Rule, true; {
	case fixesRule(t.Settings):
		r.RuleWhy = "the settings name it"
	case !best.tested:
		r.RuleWhy = "too few users have read anything to compare the rules, and this rule needs no tuning"
	default:
		r.RuleWhy = "no other rule's final classes predict held-out requests clearly better"
	}
	return best, winner.rule(t.Settings), nil
}

func fixesRule(s site.SegmentSettings) bool { return s.Rule != site.Auto }

// sweep runs the published rule with initial weights from 0 to 3, as in the paper's figure 8.
func (t *training) sweep(ctx context.Context, log *reclassify.Log, closed int) error {
	for halves := range 7 {
		trial := Trial{Rule: site.Published, InitialWeight: float64(halves) / 2}
		if _, err := t.run(ctx, &trial, log, closed, t.initial[:log.Members()]); err != nil {
			return err
		}
		t.report.Sweep = append(t.report.Sweep, trial)
	}
	return nil
}

// reportRounds lists the initial classes by id, and their moves in the same order.
func (t *training) reportRounds() {
	r, initial := t.report, t.model.Initial
	before, after := softmax.Sizes(t.initial, t.classes), softmax.Sizes(t.current, t.classes)
	order := make([]int, t.classes)
	for class := range order {
		order[class] = class
	}
	slices.SortFunc(order, func(a, b int) int { return compareIDs(initial[a].ID, initial[b].ID) })
	for _, class := range order {
		r.Classes = append(r.Classes, Class{initial[class].ID, before[class], after[class]})
	}
	for _, held := range t.rounds {
		round := Round{End: t.ends[held.Period], Moved: held.Moved}
		for i, from := range order {
			moves, shares := make([]int, len(order)), make([]float64, len(order))
			size := sum(held.Moves[from])
			for j, to := range order {
				moves[j], shares[j] = held.Moves[from][to], share(held.Moves[from][to], size)
			}
			if size == 0 {
				shares[i] = 1 // nobody left
			}
			round.Moves, round.Transitions = append(round.Moves, moves), append(round.Transitions, shares)
		}
		r.Rounds = append(r.Rounds, round)
	}
	switch {
	case r.Basis != OnRegistration:
	case r.Outcome == reclassify.Collapsed:
		r.notice("The %s rule collapsed the classes, which is not convergence: it emptied most of them, or gave one nearly everyone.", r.Rule)
	case r.Outcome == reclassify.Frozen:
		r.notice("The %s rule is frozen: it moved almost nobody, so the segments say no more than the initial classes did.", r.Rule)
	}
}
