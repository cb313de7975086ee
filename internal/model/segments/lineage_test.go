package segments_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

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
	for name, change := range map[string]func(*simulate.Site){
		"thrice the users": func(a *simulate.Site) { *a = small(1500, 3) },
		"another method":   func(a *simulate.Site) { a.Settings.Method = site.AutoClass },
		"fewer attributes": func(a *simulate.Site) { a.Settings.Attributes = []string{"age", "place", "day", "outings"} },
		"history expired":  func(a *simulate.Site) { a.History = nil },
		"categories renamed": func(a *simulate.Site) {
			a.Topics.Names = strings.Fields("a b c d e f g h i j k l m n")
		},
		"registrations gone": func(a *simulate.Site) {
			a.Settings.Attributes = []string{"none such"}
		},
	} {
		a := small(500, 2)
		change(&a)
		a.Lineage = before.Lineage
		if got := idsOfClasses(a, train(t, a.Input)); got != want {
			t.Errorf("%s: the ids are %v, and were %v", name, got, want)
		}
	}
}

func TestRetrainingOnTheSameDataChangesNothing(t *testing.T) {
	t.Parallel()
	a := small(400, 2)
	first := train(t, a.Input)
	a.Lineage = first.Lineage
	second := train(t, a.Input)
	if !reflect.DeepEqual(first.Segments, second.Segments) || !bytes.Equal(first.Lineage, second.Lineage) || len(second.Report.Changes) > 0 {
		t.Errorf("got %+v after %+v", second.Segments, first.Segments)
	}
}

func TestAnIDIsNeverGivenToAnotherClass(t *testing.T) {
	t.Parallel()
	all := small(700, 2)
	retrain := func(a simulate.Site, last *segments.Model) (*segments.Model, [simulate.Classes]string) {
		a.Lineage = last.Lineage
		m := train(t, a.Input)
		return m, idsOfClasses(a, m)
	}
	first, was := retrain(without(all, 0), &segments.Model{})
	second, now := retrain(without(all, 3), first)
	want := was
	want[0], want[3] = "s7", ""
	changes := []segments.Change{{Kind: segments.Appeared, ID: "s7"}, {Kind: segments.Retired, ID: was[3]}}
	if now != want || !slices.Equal(second.Report.Changes, changes) {
		t.Errorf("with one class in another's place the ids are %v, want %v; the changes are %v", now, want, second.Report.Changes)
	}
	want[3] = was[3]
	if _, now = retrain(all, second); now != want {
		t.Errorf("when the class returns the ids are %v, want %v", now, want)
	}
}

func TestInitialClassesHoldSteadyWhereUsersFormNoClearGroups(t *testing.T) {
	t.Parallel()
	in, rng := segments.Input{Settings: site.DefaultSettings().Segments}, rand.New(rand.NewPCG(1, 1))
	in.Settings.Method = site.RPCL
	var first []int
	for training := range 4 {
		for len(in.Users) < 500+25*training {
			in.Users = append(in.Users, site.User{ID: fmt.Sprint(len(in.Users)), Attributes: site.Attributes{
				"age": fmt.Sprint(18 + rng.IntN(50)), "height": fmt.Sprint(150 + rng.IntN(45)), "job": fmt.Sprint("job ", rng.IntN(8)),
			}})
		}
		m := train(t, in)
		in.Lineage = m.Lineage
		var classes []int
		for _, u := range in.Users[:500] {
			classes = append(classes, m.InitialOf(u.Attributes))
		}
		if first == nil {
			first = classes
		}
		if !slices.Equal(classes, first) {
			t.Fatalf("training %d moved users: %s", training+1, m.Report.MethodWhy)
		}
	}
}

func TestVisitorsKeepTheirIDsAsDataGrows(t *testing.T) {
	t.Parallel()
	before := visitorsOnly(700)
	first, after := train(t, before), visitorsOnly(2100)
	slices.Reverse(after.History.People)
	after.Lineage = first.Lineage
	second, kept := train(t, after), 0
	now := ofVisitors(second, before)
	for i, was := range ofVisitors(first, before) {
		if was != segments.None && idOf(first, was) == idOf(second, now[i]) {
			kept++
		}
	}
	if kept < 600 || len(second.Report.Changes) > 0 {
		t.Errorf("%d of 700 kept their ids, with the changes %v", kept, second.Report.Changes)
	}
	after.Lineage = second.Lineage
	if again := train(t, after); !reflect.DeepEqual(again.Segments, second.Segments) {
		t.Error("another training on the same data changed the segments")
	}
}

// members registers so many users on a plan, with ages from the given one.
func members(n int, plan string, age int) (users []site.User) {
	for i := range n {
		users = append(users, site.User{ID: fmt.Sprint(plan, i), Attributes: site.Attributes{"plan": plan, "age": fmt.Sprint(age + i%4), "card": plan + " card"}})
	}
	return users
}

func TestASegmentInUseIsNotMergedAway(t *testing.T) {
	t.Parallel()
	in := segments.Input{Settings: site.DefaultSettings().Segments}
	in.Users = slices.Concat(members(15, "student", 19), members(15, "saver", 45), members(15, "retired", 70))
	first, student := train(t, in), in.Users[0]
	id := idOf(first, first.OfUser(student))
	// So many newcomers would make the old classes too small to use.
	in.Users, in.Lineage = slices.Concat(in.Users, members(500, "trial", 25), members(500, "firm", 55)), first.Lineage
	if m := train(t, in); idOf(m, m.OfUser(student)) == id && m.OfUser(student) != m.OfUser(in.Users[100]) {
		t.Fatal("the segment survives without being in use, so the test is too easy")
	}
	named, subscribed, targeted := in, in, in
	targeted.Targeted = []string{id}
	named.Settings.Names, subscribed.Users = map[string]string{id: "Students"}, slices.Clone(in.Users)
	subscribed.Users[0].Lists = []string{strings.ToUpper(id)}
	for name, in := range map[string]segments.Input{"named": named, "subscribed": subscribed, "targeted": targeted} {
		if m := train(t, in); idOf(m, m.OfUser(student)) != id {
			t.Errorf("%s: the students left %s: %+v", name, id, m.Report.Changes)
		}
	}
}

func TestANamedSegmentWhosePeopleAreGoneStaysAndSaysSo(t *testing.T) {
	t.Parallel()
	all := small(700, 2)
	first := train(t, all.Input)
	id, rest := idsOfClasses(all, first)[3], without(all, 3)
	rest.Settings.Names, rest.Lineage = map[string]string{id: "Diners"}, first.Lineage
	rest.Users = nil // so that no class of registrations can hold the id
	for range 2 {
		m := train(t, rest.Input)
		if last := m.Segments[len(m.Segments)-1]; last.ID != id || last.Size != 0 || !strings.Contains(fmt.Sprint(m.Report.Alerts), `"Diners" has no members`) {
			t.Fatalf("the last segment is %s, of %d, and the alerts are %q", last.ID, last.Size, m.Report.Alerts)
		}
		rest.Lineage = m.Lineage
	}
}

// The first release described a class by the shares of its categories and pages.
func TestTheReleasesLineageIsHonoured(t *testing.T) {
	t.Parallel()
	in := visitorsOnly(700)
	var classes []string
	for class := range simulate.Classes {
		digest := func(category int) string {
			return strconv.FormatUint(xxhash.Sum64String(in.Topics.Names[category])>>24, 36)
		}
		classes = append(classes, fmt.Sprintf(`{"id":"s%d","share":0.14,"categories":{%q:0.37,%q:0.37}}`, 20-class, digest(2*class), digest(2*class+1)))
	}
	in.Lineage = []byte(`{"issued":20,"calendar":{},"classes":[` + strings.Join(classes, ",") + `]}`)
	m, right := train(t, in), 0
	for i, segment := range ofVisitors(m, in) {
		if idOf(m, segment) == fmt.Sprint("s", 20-i%simulate.Classes) {
			right++
		}
	}
	if right < 600 {
		t.Errorf("%d of 700 have their class's id", right)
	}
}

func TestAClassSplitsAndTheOthersKeepTheirIDs(t *testing.T) {
	t.Parallel()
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

	a.History, a.Lineage = history, before.Lineage
	for training := range 2 {
		m := train(t, a.Input)
		a.Lineage = m.Lineage
		changes := []segments.Change{{Kind: segments.Split, ID: want[0], Other: "s7"}}[training:]
		got := idsOfClasses(a, m)
		if got[0] == "s7" { // the two parts are nearly of a size
			got[0], got[1] = got[1], got[0]
		}
		if got != want || !slices.Equal(m.Report.Changes, changes) {
			t.Errorf("the ids are %v, want %v; the changes are %v", got, want, m.Report.Changes)
		}
		if _, current := a.Placed(m); simulate.Right(a.Truth, current) < 0.9 {
			t.Errorf("only %.3f are right", simulate.Right(a.Truth, current))
		}
	}
}

func TestACollapseIsReported(t *testing.T) {
	t.Parallel()
	a := small(500, 2)
	a.Settings.Rule, a.Settings.InitialWeight = site.Published, 0
	a.Topics.OfPage = func(site.PageID) []int { return []int{0} }
	a.Topics.OfQuery = nil
	m := train(t, a.Input)
	if r := m.Report; r.Outcome != reclassify.Collapsed || !strings.Contains(fmt.Sprint(r.Notices), "collapsed") || len(m.Segments) > 4 || len(r.Classes) != simulate.Classes {
		t.Errorf("%d segments are left, with the outcome %q and %v", len(m.Segments), r.Outcome, r.Notices)
	}
}

func TestAnUnreadableLineageIsReported(t *testing.T) {
	t.Parallel()
	in := visitorsOnly(50)
	in.Lineage = []byte(`{"issued":`)
	if m := train(t, in); !strings.Contains(fmt.Sprint(m.Report.Notices), "can't be read") {
		t.Errorf("got %v", m.Report.Notices)
	}
}
