package experiment

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// maxGoals bounds the names that a cell counts, since any browser can make more.
const maxGoals = 100

// A Cell is the people who are summed up together.
type Cell struct {
	Group   int    `json:"group"`
	Segment string `json:"segment,omitempty"` // its id, at the exposure
	Adapted bool   `json:"adapted,omitzero"`  // the adaptive shares chose their group, so they are not compared
}

// A Tally is all that results are made from. A person can be taken out of it again, and put back as they now are.
type Tally []*sums

type sums struct {
	Cell
	People   int            `json:"people"`
	Goals    map[string]int `json:"goals,omitempty"`   // people who reached each
	AnyGoal  int            `json:"any_goal,omitzero"` // in a hold-out, since its start
	Returned int            `json:"returned,omitzero"`
	Pages    moments        `json:"pages,omitzero"` // per session

	// Each person's money, and its two parts: what the owner's sources reported, and what browsers did.
	Money   amounts `json:"money,omitempty"`
	Vouched amounts `json:"vouched,omitempty"`
	Claimed amounts `json:"claimed,omitempty"`
}

type moments struct {
	N       int     `json:"n"`
	Sum     float64 `json:"sum"`
	Squares float64 `json:"squares"`
}

func (m moments) with(x float64, times int) moments {
	return moments{m.N + times, m.Sum + x*float64(times), m.Squares + x*x*float64(times)}
}

func (m moments) plus(other moments) moments {
	return moments{m.N + other.N, m.Sum + other.Sum, m.Squares + other.Squares}
}

// count adds what a person did after their exposure to the sums, or with a sign of -1 takes it out.
func (r *Record) count(p *Participant, x *Exposure, sign int) {
	s, did := r.cell(x.Cell), r.conductOf(p, x)
	s.People += sign
	if did.anyGoal {
		s.AnyGoal += sign
	}
	for _, goal := range did.goals {
		if s.Goals[goal] += sign; s.Goals[goal] <= 0 {
			delete(s.Goals, goal)
		}
	}
	s.Money.count(did.vouched+did.claimed, sign)
	s.Vouched.count(did.vouched, sign)
	s.Claimed.count(did.claimed, sign)
	if len(x.Sessions) > 0 {
		pages := 0
		for _, session := range x.Sessions {
			pages += min(session.Pages, maxSessionPages)
		}
		s.Pages = s.Pages.with(float64(pages)/float64(len(x.Sessions)), sign)
		s.Returned += sign * min(len(x.Sessions)-1, 1)
	}
}

// cell finds a cell's sums, or adds them, ready to be changed.
func (r *Record) cell(c Cell) *sums {
	i := slices.IndexFunc(r.Tally, func(s *sums) bool { return s.Cell == c })
	if i < 0 {
		i, r.Tally = len(r.Tally), append(r.Tally, &sums{Cell: c})
	}
	s := r.Tally[i]
	if s.Goals == nil {
		s.Goals = map[string]int{}
	}
	return s
}

// A conduct is what one person's outcomes come to in one experiment.
type conduct struct {
	goals            []string // each once
	anyGoal          bool
	vouched, claimed float64 // money, by the owner's word and by a browser's
}

func (r *Record) conductOf(p *Participant, x *Exposure) (c conduct) {
	for i := range p.Outcomes {
		o := &p.Outcomes[i]
		if !r.covers(o.Position) {
			continue
		}
		if r.Kind == site.OfHoldout && o.Type == site.Goal && o.Time >= r.Earliest { // mail and prefill act before any view
			c.anyGoal = true
		}
		if o.compare(x.moment) < 0 {
			continue
		}
		if o.Source == site.FromBrowser {
			c.claimed += p.worth(o)
		} else {
			c.vouched += p.worth(o)
		}
		if goal := r.goalOf(o); goal != "" && !slices.Contains(c.goals, goal) {
			c.goals = append(c.goals, goal)
		}
	}
	return c
}

// goalOf is the goal that an outcome reaches, or "".
func (r *Record) goalOf(o *Outcome) string {
	switch {
	case o.Type == site.Goal:
		return o.Name
	case o.Type == site.Purchase && !o.Return:
		return Purchase
	case o.Type == site.Click && r.Kind == site.OfCampaign && o.Name == r.Name:
		return Click
	}
	return ""
}

// trim forgets a cell's rarest goals past the limit, but never the primary one.
func (r *Record) trim() {
	for _, s := range r.Tally {
		if len(s.Goals) > maxGoals {
			for _, goal := range commonestFirst(s.Goals)[maxGoals:] {
				if goal != r.primaryGoal() {
					delete(s.Goals, goal)
				}
			}
		}
	}
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

// sum adds up the cells that pass a test.
func (t Tally) sum(wanted func(Cell) bool) *sums {
	total := &sums{Goals: map[string]int{}}
	for _, s := range t {
		if !wanted(s.Cell) {
			continue
		}
		total.People += s.People
		total.AnyGoal += s.AnyGoal
		total.Returned += s.Returned
		total.Pages = total.Pages.plus(s.Pages)
		total.Money.merge(s.Money)
		total.Vouched.merge(s.Vouched)
		total.Claimed.merge(s.Claimed)
		for goal, people := range s.Goals {
			total.Goals[goal] += people
		}
	}
	return total
}

func everyone(Cell) bool { return true }

// segments lists the ids that the tally knows, with "" for people who had none.
func (t Tally) segments() []string {
	people := map[string]int{}
	for _, s := range t {
		people[s.Segment] += s.People
	}
	maps.DeleteFunc(people, func(_ string, n int) bool { return n == 0 })
	return commonestFirst(people)
}
