package segments_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"pgregory.net/rapid"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// train also checks what must hold of every model.
func train(t rapid.TB, in segments.Input) *segments.Model {
	t.Helper()
	if in.History == nil {
		in.History = &session.History{Pages: site.NewPageIndex()}
	}
	m, err := segments.Train(context.Background(), in)
	if err != nil {
		t.Fatal(err)
	}
	// JSON refuses NaN and infinities.
	if _, err := json.Marshal(m); err != nil || !json.Valid(m.Lineage) {
		t.Fatalf("the model is not finite: %v; the lineage is %q", err, m.Lineage)
	}
	seen := map[string]bool{"": true}
	for _, s := range m.Segments {
		if seen[s.ID] || seen[s.Name] || s.Size == 0 && len(m.Report.Alerts) == 0 {
			t.Fatalf("%+v is empty, or lacks an id and a name of its own", s)
		}
		seen[s.ID], seen[s.Name] = true, true
	}
	return m
}

func encode(t testing.TB, m *segments.Model) []byte {
	t.Helper()
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

// small is a site that trains quickly. TestThePapersExperiment tries every method and count.
func small(users, periods int) simulate.Site {
	o := simulate.Paper(1)
	o.Users, o.Periods = users, periods
	a := simulate.New(o)
	a.Settings.Method, a.Settings.MinClasses, a.Settings.MaxClasses = site.RPCL, 6, 7
	return a
}

// visitors are of each class in turn.
func visitors(n int) (people []session.Person) {
	o, rng := simulate.Paper(1), rand.New(rand.NewPCG(1, 1))
	o.Periods, o.Own = 2, 0.7
	for i := range n {
		people = append(people, o.Browse(site.Person{Visitor: strconv.Itoa(i)}, i%simulate.Classes, rng))
	}
	return people
}

func visitorsOnly(n int) segments.Input {
	in := small(0, 0).Input
	in.Settings, in.History.People = site.DefaultSettings().Segments, visitors(n)
	return in
}

// ofVisitors returns the segment of each of the history's people.
func ofVisitors(m *segments.Model, in segments.Input) (found []int) {
	for _, p := range in.History.People {
		found = append(found, m.Of(site.User{}, p.Trail, in.Topics))
	}
	return found
}

func idOf(m *segments.Model, segment int) string {
	if segment == segments.None {
		return ""
	}
	return m.Segments[segment].ID
}

// idsOfClasses returns the id of the segment that holds most of each planted class.
func idsOfClasses(a simulate.Site, m *segments.Model) (ids [simulate.Classes]string) {
	_, current := a.Placed(m)
	for class := range ids {
		counts := make([]int, len(m.Segments))
		for i, segment := range current {
			if a.Truth[i] == class && segment >= 0 {
				counts[segment]++
			}
		}
		if slices.Max(counts) > 0 {
			ids[class] = m.Segments[softmax.Best(counts)].ID
		}
	}
	return ids
}

// without removes the users who are of a class, or say that they are.
func without(a simulate.Site, class int) simulate.Site {
	all, history, gone := a, *a.History, map[site.PersonKey]bool{}
	a.Users, a.Truth, a.Declared, a.History = nil, nil, nil, &history
	for i, u := range all.Users {
		if all.Truth[i] == class || all.Declared[i] == class {
			gone[site.Person{User: u.ID}.Key()] = true
		} else {
			a.Users, a.Truth, a.Declared = append(a.Users, u), append(a.Truth, all.Truth[i]), append(a.Declared, all.Declared[i])
		}
	}
	history.People = slices.DeleteFunc(slices.Clone(history.People), func(p session.Person) bool { return gone[p.Key] })
	return a
}
