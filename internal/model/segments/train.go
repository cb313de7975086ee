package segments

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// maxClasses is above any number of segments that the settings allow.
const maxClasses = 64

// A user is someone registered. Lists of them are in order of key, which is a hash of their id
// alone: the first so many are a fair sample, and nearly the same one after others have joined.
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
	inUse   map[string]bool // the ids that the owner relies on

	users            []user
	schema           attribute.Schema // of the members' points
	members          members
	classes          int         // how many initial classes there are
	initial, current []int       // each member's class, before and after the rounds
	ends             []site.Time // of the rounds' periods
	rounds           []reclassify.Round

	sample sample
	wants  wantLister
}

// Train finds the segments. Data that is lacking or odd is explained in the
// model's Report: the only errors are the context's and the history's.
func Train(ctx context.Context, in Input) (*Model, error) {
	m := &Model{}
	in.Topics = in.Topics.remembering()
	t := &training{
		Input: in, model: m, report: &m.Report, users: joinUsers(in.Users, in.History),
		wants: wantLister{topics: &in.Topics, unlisted: in.History.Pages.ID(site.Unlisted)},
	}
	var err error
	if t.lineage, err = readLineage(in.Lineage); err != nil {
		m.Report.notice("The record of earlier segments can't be read (%v), so their ids start again.", err)
	}
	t.inUse = t.lineage.inUse(&in)
	if err := t.clusterRegistrations(ctx); err != nil {
		return nil, err
	}
	t.drawSample()
	t.lineage.begin(t.fingerprint())
	registered, err := t.holdRounds(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.publish(t.choosePlan(registered, t.findTastes(ctx))); err != nil {
		return nil, err
	}
	m.Lineage = t.lineage.write()
	return m, ctx.Err()
}

func byKey(u user, key site.PersonKey) int { return cmp.Compare(u.key, key) }

// joinUsers joins the registrations with the history.
func joinUsers(registered []site.User, h *session.History) []user {
	users, nothing := make([]user, 0, len(registered)), &session.Person{}
	for _, u := range registered {
		users = append(users, user{key: site.Person{User: u.ID}.Key(), attributes: u.Attributes, past: nothing})
	}
	slices.SortFunc(users, func(a, b user) int { return byKey(a, b.key) })
	users = slices.CompactFunc(users, func(a, b user) bool { return a.key == b.key })
	for i := range h.People {
		if person := &h.People[i]; person.Key.IsUser() {
			if at, found := slices.BinarySearchFunc(users, person.Key, byKey); found {
				users[at].past = person
			}
		}
	}
	return users
}

// members are the users who have an initial class.
type members []user

// indexOf returns a person's place among the members, or None.
func (m members) indexOf(key site.PersonKey) int {
	if key.IsUser() {
		if at, found := slices.BinarySearchFunc(m, key, byKey); found {
			return at
		}
	}
	return None
}

func (t *training) initialOf(member int) int {
	if member == None {
		return None
	}
	return t.initial[member]
}

// leastSize is the size of the smallest class that is of use among so many
// people: 2% of them, or less where the owner wants very many classes.
func leastSize(s site.SegmentSettings, people int) int {
	return max(attribute.Few, people/max(50, 5*s.MaxClasses))
}

// seeded gives each job a source of its own, so that none depends on what ran before.
func seeded(job int) *rand.Rand { return rand.New(rand.NewPCG(2004, uint64(job))) }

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
