package experiment

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/site"
)

const (
	// maxGoals bounds the names that a cell counts, since any browser can make more.
	maxGoals = 100
	// cappedShare of the people with any money count only as much as the next one does.
	cappedShare = 0.01
)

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
	// Money is by bucket, so that it can be capped at any bucket's edge afterwards.
	Money map[int]moments `json:"money,omitempty"`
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

// Buckets of money are counted from 1, with the amount's sign. Each ends at √2 times the last one's end.
const bucketOfOne = 20

func bucketOf(money float64) int {
	return int(math.Copysign(max(math.Ceil(2*math.Log2(math.Abs(money)))+bucketOfOne, 1), money))
}

func edgeOf(bucket int) float64 { return math.Exp2(float64(bucket-bucketOfOne) / 2) }

// count adds what a person did after their exposure to the sums, or with a sign of -1 takes it out.
func (r *Record) count(p *Participant, x *Exposure, sign int) {
	i := slices.IndexFunc(r.Tally, func(s *sums) bool { return s.Cell == x.Cell })
	if i < 0 {
		i, r.Tally = len(r.Tally), append(r.Tally, &sums{Cell: x.Cell})
	}
	s := r.Tally[i]
	if s.Goals == nil {
		s.Goals = map[string]int{}
	}
	if s.Money == nil {
		s.Money = map[int]moments{}
	}
	s.People += sign

	var reached []string
	money, anyGoal := 0.0, 0
	for i := range p.Outcomes {
		o := &p.Outcomes[i]
		if !r.covers(o.Position) {
			continue
		}
		if r.Kind == site.OfHoldout && o.Type == site.Goal && o.Time >= r.Earliest { // mail and prefill act before any view
			anyGoal = 1
		}
		if o.compare(x.moment) < 0 {
			continue
		}
		switch money += p.worth(o); {
		case o.Type == site.Goal:
			reached = append(reached, o.Name)
		case o.Type == site.Purchase && !o.Return:
			reached = append(reached, Purchase)
		case o.Type == site.Click && r.Kind == site.OfCampaign && o.Name == r.Name:
			reached = append(reached, Click)
		}
	}
	s.AnyGoal += sign * anyGoal
	slices.Sort(reached)
	for _, goal := range slices.Compact(reached) {
		if s.Goals[goal] += sign; s.Goals[goal] <= 0 || goal == "" {
			delete(s.Goals, goal)
		}
	}
	if math.Abs(money) >= edgeOf(0) {
		bucket := bucketOf(money)
		if s.Money[bucket] = s.Money[bucket].with(money, sign); s.Money[bucket].N == 0 {
			delete(s.Money, bucket)
		}
	}
	if len(x.Sessions) > 0 {
		pages := 0
		for _, session := range x.Sessions {
			pages += min(session.Pages, maxSessionPages)
		}
		s.Pages = s.Pages.with(float64(pages)/float64(len(x.Sessions)), sign)
		s.Returned += sign * min(len(x.Sessions)-1, 1)
	}
}

// trim forgets a cell's rarest goals past the limit, but never the primary one.
func (r *Record) trim() {
	for _, s := range r.Tally {
		if len(s.Goals) > maxGoals {
			for _, goal := range commonestFirst(s.Goals)[maxGoals:] {
				if goal != r.Goal {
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
	total := &sums{Goals: map[string]int{}, Money: map[int]moments{}}
	for _, s := range t {
		if !wanted(s.Cell) {
			continue
		}
		total.People, total.AnyGoal, total.Returned, total.Pages = total.People+s.People, total.AnyGoal+s.AnyGoal, total.Returned+s.Returned, total.Pages.plus(s.Pages)
		for goal, people := range s.Goals {
			total.Goals[goal] += people
		}
		for bucket, m := range s.Money {
			total.Money[bucket] = total.Money[bucket].plus(m)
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

// payers counts the people with any money.
func (s *sums) payers() (n int) {
	for _, m := range s.Money {
		n += m.N
	}
	return n
}

// capBucket is the last bucket whose money counts in full.
func (s *sums) capBucket() int {
	buckets := slices.SortedFunc(maps.Keys(s.Money), func(a, b int) int { return max(b, -b) - max(a, -a) })
	room := int(math.Ceil(cappedShare * float64(s.payers())))
	for i, bucket := range buckets {
		if room -= s.Money[bucket].N; room < 0 || i == len(buckets)-1 {
			return max(bucket, -bucket)
		}
	}
	return 0
}

// money is each person's, with those beyond a bucket drawn in to its edge.
func (s *sums) money(capBucket int) sequential.Sample {
	var total moments
	for _, bucket := range slices.Sorted(maps.Keys(s.Money)) {
		if m := s.Money[bucket]; max(bucket, -bucket) > capBucket {
			total = total.with(math.Copysign(edgeOf(capBucket), float64(bucket)), m.N)
		} else {
			total = total.plus(m)
		}
	}
	return sequential.FromSums(s.People, total.Sum, total.Squares)
}
