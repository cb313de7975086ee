package segments

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// maxClasses bounds the number of segments, whatever the settings say.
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
	inUse   map[string]bool // the ids that the owner named, or whose mailing list somebody is on

	users            []user
	schema           attribute.Schema // of the members' points
	members          []user           // the users who have an initial class
	classes          int              // how many initial classes there are
	initial, current []int            // each member's class, before and after the rounds
	ends             []site.Time      // of the rounds' periods
	rounds           []reclassify.Round

	vocabulary *vocabulary
	sample     sample
	unlisted   site.PageID
	stamps     []uint32 // by page, the stamp of the last list of wants that had it
	stamp      uint32
}

// Train finds the segments. Data that is lacking or odd is explained in the
// model's Report: the only errors are the context's and the history's.
func Train(ctx context.Context, in Input) (*Model, error) {
	m := &Model{}
	t := &training{Input: in, model: m, report: &m.Report}
	t.prepare()
	t.joinUsers()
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
	m.Ancestry = t.lineage.write()
	return m, ctx.Err()
}

// prepare fills in what the input leaves out.
func (t *training) prepare() {
	if t.History == nil || t.History.Pages == nil {
		t.History = &session.History{Pages: site.NewPageIndex()}
	}
	if t.Wording == nil {
		t.Wording = func(site.PageID) content.Wording { return content.Wording{} }
	}
	t.Topics, t.stamps, t.unlisted = t.Topics.remembering(), make([]uint32, t.History.Pages.Len()), t.History.Pages.ID(site.Unlisted)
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
	t.inUse = t.lineage.inUse(t.Settings.Names, t.Users)
}

func byKey(u user, key site.PersonKey) int { return cmp.Compare(u.key, key) }

// joinUsers joins the registrations with the history.
func (t *training) joinUsers() {
	users, nothing := make([]user, 0, len(t.Users)), &session.Person{}
	for _, u := range t.Users {
		users = append(users, user{key: site.Person{User: u.ID}.Key(), attributes: u.Attributes, past: nothing})
	}
	slices.SortFunc(users, func(a, b user) int { return byKey(a, b.key) })
	t.users = slices.CompactFunc(users, func(a, b user) bool { return a.key == b.key })
	for i := range t.History.People {
		if person := &t.History.People[i]; person.Key.IsUser() {
			if at, found := slices.BinarySearchFunc(t.users, person.Key, byKey); found {
				t.users[at].past = person
			}
		}
	}
}

// memberOf returns a person's place among the members, or None.
func (t *training) memberOf(key site.PersonKey) int {
	if key.IsUser() {
		if at, found := slices.BinarySearchFunc(t.members, key, byKey); found {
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
func (t *training) leastSize(people int) int {
	return max(attribute.Few, people/max(50, 5*t.Settings.MaxClasses))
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
