package segments_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/site"
)

// alike are visitors who all draw their pages from one distribution.
func alike(n int) segments.Input {
	in := visitorsOnly(0, 1)
	o, rng := simulate.Paper(1), rand.New(rand.NewPCG(2, uint64(n)))
	o.Own = 0
	for i := range n {
		in.History.People = append(in.History.People, o.Browse(site.Person{Visitor: strconv.Itoa(i)}, 0, rng))
	}
	return in
}

// unregistered are signed-in users of seven planted tastes, who gave no attributes.
func unregistered(seed uint64, users int) simulate.Audience {
	o := simulate.Paper(seed)
	o.Users = users
	a := simulate.New(o)
	for i := range a.Users {
		a.Users[i].Attributes = nil
	}
	return a
}

func TestPlantedTastesAreRecovered(t *testing.T) {
	in := visitorsOnly(3500, 1)
	o, rng := simulate.Paper(1), rand.New(rand.NewPCG(3, 3))
	var truth, found []int
	for i := range in.History.People {
		truth = append(truth, i%simulate.Classes)
		in.History.People[i] = o.Browse(site.Person{Visitor: strconv.Itoa(i)}, truth[i], rng)
	}
	m := train(t, in)
	if r := m.Report; r.Method != segments.ByTastes || !strings.Contains(r.MethodWhy, "7 tastes") || len(m.Segments) != simulate.Classes {
		t.Fatalf("%d segments by %s, since %s: %+v", len(m.Segments), r.Method, r.MethodWhy, r.Tastes)
	}
	sizes := make([]int, len(m.Segments))
	for _, person := range in.History.People {
		segment, _ := m.OfCategories(person.Trail, in.Topics)
		found = append(found, segment)
		sizes[segment] += min(len(person.Trail), 1)
	}
	if right := simulate.Right(truth, found); right < 0.9 {
		t.Errorf("%.3f are right", right)
	}
	for i, s := range m.Segments {
		if s.Size != sizes[i] {
			t.Errorf("%s has a size of %d, but is given to %d", s.ID, s.Size, sizes[i])
		}
		if len(s.Categories) != 2 || !strings.Contains(s.Name, in.Topics.Names[s.Categories[0]]) || int(s.Pages[0])/20 != s.Categories[0]/2 {
			t.Errorf("a taste is described as %+v", s)
		}
	}
	if _, ok := m.OfCategories(nil, in.Topics); ok {
		t.Error("an empty trail has a taste")
	}
	if segment, ok := m.OfCluster(0); !ok || segment != 0 {
		t.Errorf("a stranger is in segment %d (%v), not the largest", segment, ok)
	}
	if !bytes.Equal(m.Lineage(), train(t, in).Lineage()) {
		t.Error("a second training differs")
	}
}

func TestPeopleWhoDoNotDifferAreOneSegment(t *testing.T) {
	for _, n := range []int{30, 80, 300, 2000} {
		for _, categories := range []int{1, 3} { // of a page; they go together, but not through anyone's taste
			in := alike(n)
			in.Topics.OfPage = func(page site.PageID) []int {
				first := int(page) / 40 * 3
				return []int{first, first + 1, first + 2}[:categories]
			}
			m := train(t, in)
			if len(m.Segments) != 1 || m.Segments[0].Name != "Everyone" || len(m.Report.Notices) != 1 {
				t.Errorf("%d people, with %d categories a page, give %d segments: %+v", n, categories, len(m.Segments), m.Report)
			}
		}
	}
}

func TestTastesHaveRoundsAndKeepTheirIDs(t *testing.T) {
	a := unregistered(1, 1000)
	m := train(t, a.Input)
	_, current := a.Placed(m)
	if right := simulate.Right(a.Truth, current); m.Report.Method != segments.ByTastes || len(m.Report.Rounds) != 4 || right < 0.9 {
		t.Fatalf("%s, with %d rounds, gets %.3f right: %+v", m.Report.Method, len(m.Report.Rounds), right, m.Report.Tastes)
	}
	next := unregistered(2, 1200)
	next.Lineage = m.Lineage()
	if before, after := idsOfClasses(a, m), idsOfClasses(next, train(t, next.Input)); before != after {
		t.Errorf("the ids %v became %v", before, after)
	}
}

func TestUsersBeyondTheRoundsAreCountedAndClassifiedAsVisitors(t *testing.T) {
	a := unregistered(1, 5500)
	m := train(t, a.Input)
	var people, counted int
	for _, person := range a.History.People {
		people += min(len(person.Trail), 1)
	}
	for _, s := range m.Segments {
		counted += s.Size
	}
	if n := m.Report.Users; n < 1000 || n > 5000 || len(m.Users) != n || counted != people || len(m.Report.Notices) == 0 {
		t.Errorf("%d of %d are counted, and %d are in the rounds: %q", counted, people, m.Report.Users, m.Report.Notices)
	}
}

func TestTheSettingsBoundTheTastes(t *testing.T) {
	for _, classes := range []int{1, 3, 8} {
		in := unregistered(1, 600).Input
		in.Settings.MinClasses, in.Settings.MaxClasses = classes, classes
		if m := train(t, in); len(m.Report.Classes) != classes {
			t.Errorf("%d classes were asked for, and %d found", classes, len(m.Report.Classes))
		}
	}
}

func TestASampleGivesTheSizesOfManyVisitors(t *testing.T) {
	in := visitorsOnly(30_000, 1)
	in.Settings.MinClasses, in.Settings.MaxClasses = 2, 2
	m := train(t, in)
	var sizes [2]int
	for _, person := range in.History.People {
		segment, _ := m.OfCategories(person.Trail, in.Topics)
		sizes[segment] += min(len(person.Trail), 1)
	}
	if s := m.Segments; s[0].Size+s[1].Size != sizes[0]+sizes[1] || math.Abs(float64(s[0].Size-sizes[0])) > 0.02*float64(slices.Max(sizes[:])) {
		t.Errorf("the sizes are %d and %d, for %v", s[0].Size, s[1].Size, sizes)
	}
}
