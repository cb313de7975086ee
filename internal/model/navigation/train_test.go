package navigation

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

func TestFindsTheKindsOfPeople(t *testing.T) {
	w, m, _ := trained()
	if len(m.Clusters) != 2 {
		t.Fatalf("%d clusters", len(m.Clusters))
	}
	for _, c := range m.Clusters {
		kind := slices.Index(w.Links[c.Flows[0].From], c.Flows[0].To)
		if path := c.Paths[0]; math.Abs(c.Share-0.5) > 0.1 || len(c.Pages) == 0 || w.Links[path[0]][kind] != path[1] {
			t.Errorf("the cluster of kind %d is %+v", kind, c)
		}
	}
	var table [2][2]int
	for range 1000 {
		if p := w.Person(); len(p.Trail) > 8 {
			table[p.Key%2][m.ClusterOf(p.Trail)]++
		}
	}
	if a, b := table[0][0]+table[1][1], table[0][1]+table[1][0]; max(a, b) < 9*min(a, b) {
		t.Errorf("kinds by clusters: %v", table)
	}
}

func TestClustersDescribeTheirOwnPeople(t *testing.T) {
	w := newWorld(30, 5)
	h := w.History(400)
	m, _ := mustTrain(t, h, w, site.NavigationSettings{Method: site.Mixture, Clusters: 4})
	for k, c := range m.Clusters {
		people, takers := 0, 0
		for _, p := range h.People {
			if m.ClusterOf(p.Trail) != k {
				continue
			}
			people++
			for i := range len(p.Trail) - len(c.Paths[0]) + 1 {
				if slices.EqualFunc(p.Trail[i:][:len(c.Paths[0])], c.Paths[0], func(s site.Step, page site.PageID) bool { return s.Page == page }) {
					takers++
					break
				}
			}
		}
		if c.People != people || takers < 3 || k > 0 && c.People > m.Clusters[k-1].People {
			t.Errorf("cluster %d claims %d people and has %d, of whom %d took its path", k, c.People, people, takers)
		}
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
