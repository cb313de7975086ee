package navigation

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func TestFindsTheKindsOfPeople(t *testing.T) {
	w, m, _ := trained()
	if m.Mixture.Clusters() != 2 {
		t.Fatalf("%d clusters", m.Mixture.Clusters())
	}
	var table [2][2]int
	for range 1000 {
		if p := w.Person(); len(p.Trail) > 8 {
			table[p.Key%2][softmax.Best(posteriorOf(&m.Mixture, p.Trail, nil))]++
		}
	}
	if a, b := table[0][0]+table[1][1], table[0][1]+table[1][0]; max(a, b) < 9*min(a, b) {
		t.Errorf("kinds by clusters: %v", table)
	}
}

func TestClustersComeLargestFirst(t *testing.T) {
	w := newWorld(30, 5)
	h := w.History(400)
	m, _ := mustTrain(t, h, w, site.NavigationSettings{Method: site.Mixture, Clusters: 4})
	people := make([]int, m.Mixture.Clusters())
	for _, p := range h.People {
		people[softmax.Best(posteriorOf(&m.Mixture, p.Trail, nil))]++
	}
	if len(people) < 2 || slices.Min(people) == 0 || !slices.IsSortedFunc(people, func(a, b int) int { return b - a }) {
		t.Errorf("the clusters have %v people", people)
	}
}

func TestSameModelOnAnyNumberOfCores(t *testing.T) {
	w := newWorld(30, 5)
	h := w.History(200)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one, oneCounts := mustTrain(t, h, w, defaults())
	runtime.GOMAXPROCS(4)
	four, fourCounts := mustTrain(t, h, w, defaults())
	if !bytes.Equal(encode(t, one, oneCounts).Bytes(), encode(t, four, fourCounts).Bytes()) {
		t.Error("the models differ")
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w := newWorld(30, 5)
	if _, _, err := w.train(ctx, w.History(100), defaults()); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestAShortLatestPeriodLearnsFromEarlierStepsToo(t *testing.T) {
	w := newWorld(30, 5)
	h := w.History(200)
	h.Since, h.Earlier = h.End, []session.Move{{From: 1, To: 2, Next: 7, Near: session.NearUnit}}
	m, counts := mustTrain(t, h, w, site.NavigationSettings{Method: site.Auto, Clusters: 1})
	if m.Net == nil {
		t.Error("no ranker was learned")
	}
	// The earlier moves sum up the steps that were replayed too, so those must not count again.
	counts.Successors(1, func(to site.PageID, share float32) {
		if to == 2 && share < 7.0/8 {
			t.Errorf("the recalled move has a share of %v", share)
		}
	})
	if _, to, _ := counts.Around(1); len(to) == 0 || to[0].Page != 2 {
		t.Errorf("people go from page 1 to %v", to)
	}
}
