package segments_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/site"
)

func TestIDsSurviveRetraining(t *testing.T) {
	t.Parallel()
	first := small(500, 2)
	before := train(t, first.Input)
	want := idsOfClasses(first, before)
	for name, change := range map[string]func(*simulate.Audience){
		"thrice the users": func(a *simulate.Audience) { *a = small(1500, 3) },
		"another method":   func(a *simulate.Audience) { a.Settings.Method = site.AutoClass },
		"fewer attributes": func(a *simulate.Audience) { a.Settings.Attributes = []string{"age", "place", "day", "outings"} },
		"history expired":  func(a *simulate.Audience) { a.History = nil },
		"categories renamed": func(a *simulate.Audience) {
			a.Topics.Names = strings.Fields("a b c d e f g h i j k l m n")
		},
		"registrations gone": func(a *simulate.Audience) {
			a.Settings.Attributes, a.Navigation = []string{"none such"}, favourites(a.Topics, simulate.Classes)
		},
	} {
		a := small(500, 2)
		change(&a)
		a.Lineage = before.Lineage()
		if got := idsOfClasses(a, train(t, a.Input)); got != want {
			t.Errorf("%s: the ids are %v, and were %v", name, got, want)
		}
	}
}

func TestRetrainingOnTheSameDataChangesNothing(t *testing.T) {
	a := small(400, 2)
	first := train(t, a.Input)
	a.Lineage = first.Lineage()
	second := train(t, a.Input)
	if !reflect.DeepEqual(first.Segments, second.Segments) || !bytes.Equal(first.Lineage(), second.Lineage()) || len(second.Report.Changes) > 0 {
		t.Errorf("got %+v after %+v", second.Segments, first.Segments)
	}
}

func TestAnIDIsNeverGivenToAnotherClass(t *testing.T) {
	all := small(700, 2)
	retrain := func(a simulate.Audience, last *segments.Model) (*segments.Model, [simulate.Classes]string) {
		a.Lineage = last.Lineage()
		m := train(t, a.Input)
		return m, idsOfClasses(a, m)
	}
	first, was := retrain(without(all, 0), &segments.Model{})
	second, now := retrain(without(all, 3), first)
	want := was
	want[0], want[3] = "s7", ""
	changes := []segments.Change{{Kind: segments.Appeared, ID: "s7"}, {Kind: reclassify.Retired, ID: was[3]}}
	if now != want || !slices.Equal(second.Report.Changes, changes) {
		t.Errorf("with one class in another's place the ids are %v, want %v; the changes are %v", now, want, second.Report.Changes)
	}
	want[3] = was[3]
	if _, now = retrain(all, second); now != want {
		t.Errorf("when the class returns the ids are %v, want %v", now, want)
	}
}

func TestSegmentsHoldSteadyWhereUsersFormNoClearGroups(t *testing.T) {
	t.Parallel()
	in, rng := segments.Input{Settings: site.DefaultSettings().Segments}, rand.New(rand.NewPCG(1, 1))
	in.Settings.Method = site.RPCL
	var first []string
	for training := range 4 {
		for len(in.Users) < 500+25*training {
			in.Users = append(in.Users, site.User{ID: fmt.Sprint(len(in.Users)), Attributes: site.Attributes{
				"age": fmt.Sprint(18 + rng.IntN(50)), "height": fmt.Sprint(150 + rng.IntN(45)), "job": fmt.Sprint("job ", rng.IntN(8)),
			}})
		}
		m := train(t, in)
		in.Lineage = m.Lineage()
		var ids []string
		for _, u := range in.Users[:500] {
			_, segment, _ := m.OfUser(u)
			ids = append(ids, m.Segments[segment].ID)
		}
		if first == nil {
			first = ids
		}
		if !slices.Equal(ids, first) {
			t.Fatalf("training %d moved users: %s", training+1, m.Report.MethodWhy)
		}
	}
}

func TestNavigationSegmentsKeepTheirIDsWhenClustersAreRenumbered(t *testing.T) {
	const clusters = 4
	in := visitorsOnly(1400, clusters)
	first, clusterOf := train(t, in), in.Navigation.ClusterOf
	in = visitorsOnly(4000, clusters)
	in.Navigation.ClusterOf = func(trail site.Trail) int { return (clusterOf(trail) + 1) % clusters }
	in.Lineage = first.Lineage()
	second := train(t, in)
	for cluster := range clusters {
		was, _ := first.OfCluster(cluster)
		now, _ := second.OfCluster((cluster + 1) % clusters)
		if first.Segments[was].ID != second.Segments[now].ID {
			t.Errorf("cluster %d went from %s to %s", cluster, first.Segments[was].ID, second.Segments[now].ID)
		}
	}
}

func TestAClassSplitsAndTheOthersKeepTheirIDs(t *testing.T) {
	a := small(900, 3)
	a.Settings.MinClasses = 5
	// The first two classes fill in the form alike, and differ only in what they read.
	var template []site.Attributes
	for i, u := range a.Users {
		if a.Declared[i] == 0 {
			template = append(template, u.Attributes)
		}
	}
	for i := range a.Users {
		if a.Declared[i] == 1 {
			a.Users[i].Attributes = template[i%len(template)]
		}
	}
	history := a.History
	a.History = nil
	before := train(t, a.Input)
	want := idsOfClasses(a, before)
	want[1] = "s7"

	a.History, a.Lineage = history, before.Lineage()
	for range 2 {
		m := train(t, a.Input)
		a.Lineage = m.Lineage()
		changes := []segments.Change{{Kind: reclassify.Split, ID: want[0], Other: "s7"}}
		if got := idsOfClasses(a, m); got != want || !slices.Equal(m.Report.Changes, changes) {
			t.Errorf("the ids are %v, want %v; the changes are %v", got, want, m.Report.Changes)
		}
		if _, current := a.Placed(m); simulate.Right(a.Truth, current) < 0.9 {
			t.Errorf("only %.3f are right", simulate.Right(a.Truth, current))
		}
	}
}

func TestACollapseIsReportedAndEmptiedClassesEnd(t *testing.T) {
	a := small(500, 2)
	a.Settings.Rule, a.Settings.InitialWeight = site.Published, 0
	a.Topics.OfPage = func(site.PageID) []int { return []int{0} }
	a.Topics.OfQuery = nil
	m := train(t, a.Input)
	if r := m.Report; r.Outcome != reclassify.Collapsed || !strings.Contains(fmt.Sprint(r.Notices), "collapsed") ||
		len(m.Segments) > 3 || len(r.Changes)+len(m.Segments) != simulate.Classes || len(r.Classes) != simulate.Classes {
		t.Errorf("%d segments are left, with the outcome %q, %v and %v", len(m.Segments), r.Outcome, r.Notices, r.Changes)
	}
	if initial, current := a.Placed(m); slices.Min(initial) < 0 || slices.Max(slices.Concat(initial, current)) >= len(m.Segments) {
		t.Error("a user is in a segment that has ended")
	}
}

func TestAnUnreadableLineageIsReported(t *testing.T) {
	in := visitorsOnly(50, 1)
	in.Lineage = []byte(`{"issued":`)
	if m := train(t, in); len(m.Segments) != 1 || !strings.Contains(fmt.Sprint(m.Report.Notices), "can't be read") {
		t.Errorf("got %v and %v", m.Segments, m.Report.Notices)
	}
}
