package segments

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// maxClasses bounds the number of segments, whatever the settings say.
const maxClasses = 64

// A user is someone registered or signed in. Lists of them are in order of
// key, which is a hash: the first so many are a fair sample, and nearly the
// same one after others have joined.
type user struct {
	key        site.PersonKey
	attributes site.Attributes
	past       *session.Person // empty if they have done nothing
	point      mixed.Point
}

// A training is the state of one call of Train.
type training struct {
	Input
	model   *Model
	report  *Report
	lineage lineage

	schema           attribute.Schema   // of the users' points
	tastes           reclassify.Mixture // of the classes, where they were found by it
	members          []user             // who take part in the rounds
	others           []user             // who can't be given an initial class
	classes          int                // how many there are, counting any that ended
	initial, current []int              // each member's class
	ends             []site.Time        // of the periods
	rounds           []reclassify.Round
	changes          []reclassify.Change
}

// Train finds the segments. Data that is lacking or odd is explained in the
// model's Report: the only error is the context's.
func Train(ctx context.Context, in Input) (*Model, error) {
	m := &Model{}
	t := &training{Input: in, model: m, report: &m.Report}
	t.prepare()
	users := t.users()
	if err := t.clusterRegistrations(ctx, users); err != nil {
		return nil, err
	}
	if t.report.Method == ByNavigation && t.Navigation.Clusters == 1 {
		t.startFromTastes(users)
	}
	if t.report.Method == ByNavigation {
		t.startFromClusters(users)
	}
	if err := t.holdRounds(ctx); err != nil {
		return nil, err
	}
	t.publish()
	return m, ctx.Err()
}

// prepare fills in what the input leaves out.
func (t *training) prepare() {
	if t.History == nil {
		t.History = &session.History{}
	}
	if t.Navigation.Clusters <= 1 || t.Navigation.ClusterOf == nil {
		t.Navigation = Navigation{1, func(site.Trail) int { return 0 }}
	}
	t.Navigation.Clusters = min(t.Navigation.Clusters, maxClasses)
	t.Topics = t.Topics.remembering()
	s, defaults := &t.Settings, site.DefaultSettings().Segments
	s.MinClasses = min(max(cmp.Or(s.MinClasses, defaults.MinClasses), 1), maxClasses)
	s.MaxClasses = min(max(cmp.Or(s.MaxClasses, defaults.MaxClasses), s.MinClasses), maxClasses)
	s.RoundDays = min(max(cmp.Or(s.RoundDays, defaults.RoundDays), 1), 100*365)
	for _, weight := range []*float64{&s.InitialWeight, &s.QueryWeight, &s.DirectoryWeight, &s.ArticleWeight} {
		if !(*weight >= 0) || math.IsInf(*weight, 1) {
			t.report.notice("A weight of %v in the segment settings counts as 0.", *weight)
			*weight = 0
		}
	}
	var err error
	if t.lineage, err = readLineage(t.Lineage); err != nil {
		t.report.notice("The record of earlier segments can't be read (%v), so their ids start again.", err)
	}
}

// users joins the registrations with the history.
func (t *training) users() []user {
	users, nothing := make([]user, 0, len(t.Users)), &session.Person{}
	for _, u := range t.Users {
		users = append(users, user{key: site.Person{User: u.ID}.Key(), attributes: u.Attributes, past: nothing})
	}
	byKey := func(a, b user) int { return cmp.Compare(a.key, b.key) }
	slices.SortFunc(users, byKey)
	users = slices.CompactFunc(users, func(a, b user) bool { return a.key == b.key })
	registered := len(users)
	for i := range t.History.People {
		person := &t.History.People[i]
		if !person.Key.IsUser() {
			continue
		}
		u := user{key: person.Key, past: person}
		if at, found := slices.BinarySearchFunc(users[:registered], u, byKey); found {
			users[at].past = person
		} else {
			users = append(users, u)
		}
	}
	slices.SortFunc(users, byKey)
	return users
}

// startFromClusters makes the navigation clusters the initial classes.
func (t *training) startFromClusters(users []user) {
	t.classes = t.Navigation.Clusters
	for _, u := range users {
		if len(u.past.Trail) > 0 || t.classes == 1 {
			t.members, t.initial = append(t.members, u), append(t.initial, t.clusterOf(u.past))
		}
	}
}

func (t *training) clusterOf(p *session.Person) int {
	return min(max(t.Navigation.ClusterOf(p.Trail), 0), t.Navigation.Clusters-1)
}

// leastSize is the size of the smallest class that is of use among so many
// users: 2% of them, or less where the owner wants very many classes.
func (t *training) leastSize(users int) int {
	return max(attribute.Few, users/max(50, 5*t.Settings.MaxClasses))
}

// seeded gives each job a source of its own, so that none depends on what ran before.
func seeded(job int) *rand.Rand { return rand.New(rand.NewPCG(2004, uint64(job))) }
