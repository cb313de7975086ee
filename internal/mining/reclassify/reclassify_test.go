package reclassify

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

var paperWeights = [Resources]float64{1.5, 2, 2.5}

func run(t *testing.T, l *Log, closed int, initial []int, classes int, rule Rule) Result {
	t.Helper()
	r, err := Run(t.Context(), l, closed, initial, classes, rule)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestPublishedRuleOnTheWorkedExample(t *testing.T) {
	const a, b = 0, 1
	initial := []int{a, a, a, b, b}
	log := NewLog(2, 1)
	for _, user := range [][Resources][2]int{ // queries, directories and articles, in two categories
		{{2, 0}, {1, 1}, {4, 0}},
		{{0, 0}, {3, 0}, {2, 1}},
		{{0, 1}, {0, 0}, {0, 5}},
		{{0, 3}, {0, 2}, {1, 3}},
		{},
	} {
		var requests []Request
		for resource, counts := range user {
			for category, n := range counts {
				requests = append(requests, slices.Repeat([]Request{{Topic: TopicOf(category, Resource(resource))}}, n)...)
			}
		}
		log.Add(requests)
	}
	rule := Published{0.5, paperWeights}
	result := run(t, log, 1, initial, 2, rule)
	if want := []int{a, a, b, b, b}; !slices.Equal(result.Classes, want) {
		t.Errorf("the classes are %v, want %v", result.Classes, want)
	}
	if want := []Round{{0, [][]int{{2, 1}, {0, 2}}, 0.2}}; !reflect.DeepEqual(result.Rounds, want) {
		t.Errorf("the rounds are %v, want %v", result.Rounds, want)
	}
	for round, want := range [][][]float64{
		{{5.2500, 1.2500}, {4.3095, 0.6905}, {2.2013, 2.2987}, {2.3442, 4.1558}, {0, 0.5}},
		{{5.6786, 0.8214}, {4.1316, 0.8684}, {0.8947, 3.6053}, {1.7157, 4.7843}, {0, 0.5}},
	} {
		scores := matrix[float64](5, 2)
		rule.Score(result.Counts, initial, [][]int{initial, result.Classes}[round], scores)
		if !slices.EqualFunc(slices.Concat(scores...), slices.Concat(want...), func(x, y float64) bool { return math.Abs(x-y) < 5e-5 }) {
			t.Errorf("round %d scores %.4f, want %.4f", round+1, scores, want)
		}
	}
}

// plant makes a log of members who each ask for 8 articles in every listed
// period. A share of those are of the category that is their taste.
func plant(tastes []int, categories int, own float64, periods ...int32) *Log {
	rng := rand.New(rand.NewPCG(1, 1))
	log := NewLog(categories, int(slices.Max(periods))+1)
	for _, taste := range tastes {
		var requests []Request
		for _, period := range slices.Repeat(periods, 8) {
			category := taste
			if rng.Float64() >= own {
				category = rng.IntN(categories)
			}
			requests = append(requests, Request{TopicOf(category, Article), period})
		}
		log.Add(requests)
	}
	return log
}

// runs lists the first value so many times, then the next, and so on.
func runs(valuesAndCounts ...int) (list []int) {
	for pair := range slices.Chunk(valuesAndCounts, 2) {
		list = append(list, slices.Repeat(pair[:1], pair[1])...)
	}
	return list
}

func TestBothRulesCorrectMisleadingClasses(t *testing.T) {
	truth := runs(0, 100, 1, 100, 2, 100)
	initial := runs(0, 75, 1, 100, 2, 100, 0, 25)
	for _, rule := range []Rule{Bayesian{Evidence: 1}, Published{0.5, paperWeights}} {
		r := run(t, plant(truth, 3, 0.8, 0, 1, 2), 3, initial, 3, rule)
		if !slices.Equal(r.Classes, truth) || r.Outcome != Converged {
			t.Errorf("%T ends %s, with the classes %v", rule, r.Outcome, r.Classes)
		}
	}
}

func TestEmptyAndRunningPeriodsHoldNoRound(t *testing.T) {
	classes := runs(0, 20, 1, 20)
	r := run(t, plant(classes, 2, 0.8, 0, 3, 4), 4, classes, 2, Bayesian{Evidence: 1})
	if len(r.Rounds) != 2 || r.Rounds[1].Period != 3 {
		t.Errorf("got the rounds %v", r.Rounds)
	}
}

func TestATieKeepsTheClass(t *testing.T) {
	initial := runs(0, 5, 1, 5)
	if r := run(t, plant(runs(0, 10), 2, 1, 0), 1, initial, 2, Published{0, paperWeights}); !slices.Equal(r.Classes, initial) {
		t.Errorf("members who all read the same were moved: %v", r.Classes)
	}
}

func TestCollapseAndFreezeAreNotConvergence(t *testing.T) {
	// The last class is the busiest, and so owns every category.
	initial := runs(0, 100, 1, 100, 2, 100)
	rng, log := rand.New(rand.NewPCG(1, 1)), NewLog(4, 1)
	for _, class := range initial {
		var requests []Request
		for range 20 + 10*class {
			requests = append(requests, Request{Topic: TopicOf(rng.IntN(4), Article)})
		}
		log.Add(requests)
	}
	for weight, want := range map[float64]Outcome{0: Collapsed, 1: Frozen} {
		if got := run(t, log, 1, initial, 3, Published{weight, paperWeights}).Outcome; got != want {
			t.Errorf("at weight %v the outcome is %q, want %q", weight, got, want)
		}
	}
	if r := run(t, log, 1, initial, 3, Bayesian{Evidence: 1}); r.Rounds[0].Moved > 0.02 {
		t.Errorf("the Bayesian rule moved %v of members on noise", r.Rounds[0].Moved)
	}
}

func TestFirstIsALogOfFewerMembers(t *testing.T) {
	classes := slices.Repeat([]int{0, 1}, 30)
	got := run(t, plant(classes, 3, 0.4, 0, 1).First(20), 2, classes[:20], 2, Bayesian{Evidence: 1})
	want := run(t, plant(classes[:20], 3, 0.4, 0, 1), 2, classes[:20], 2, Bayesian{Evidence: 1})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, plant([]int{0}, 1, 1, 0), 1, []int{0}, 1, Bayesian{Evidence: 1}); err == nil {
		t.Error("no error")
	}
}
