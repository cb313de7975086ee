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
	// Vouched is the bucket of the most money that the owner's own sources have reported for one person.
	Vouched int `json:"vouched,omitzero"`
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
	if math.Abs(did.money) >= edgeOf(0) {
		bucket := bucketOf(did.money)
		if s.Money[bucket] = s.Money[bucket].with(did.money, sign); s.Money[bucket].N == 0 {
			delete(s.Money, bucket)
		}
		s.Vouched = max(s.Vouched, bucketOf(math.Abs(did.vouched)))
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
	if s.Money == nil {
		s.Money = map[int]moments{}
	}
	return s
}

// A conduct is what one person's outcomes come to in one experiment.
type conduct struct {
	goals   []string // each once
	anyGoal bool
	money   float64
	vouched float64 // the part of it that no browser reported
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
		worth := p.worth(o)
		if c.money += worth; o.Source != site.FromBrowser {
			c.vouched += worth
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
	total := &sums{Goals: map[string]int{}, Money: map[int]moments{}}
	for _, s := range t {
		if !wanted(s.Cell) {
			continue
		}
		total.People += s.People
		total.AnyGoal += s.AnyGoal
		total.Returned += s.Returned
		total.Pages = total.Pages.plus(s.Pages)
		total.Vouched = max(total.Vouched, s.Vouched)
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

// quantile is the first bucket that at most a share of the people with any money exceed, in either direction.
func (s *sums) quantile(share float64) int {
	buckets := slices.SortedFunc(maps.Keys(s.Money), func(a, b int) int { return max(b, -b) - max(a, -a) })
	room := int(math.Ceil(share * float64(s.payers())))
	for i, bucket := range buckets {
		if room -= s.Money[bucket].N; room < 0 || i == len(buckets)-1 {
			return max(bucket, -bucket)
		}
	}
	return 0
}

// plausibleBucket is the last that is believed. Any browser can claim any amount,
// and a few such claims would move the 99th percentile, so it goes by lower ones.
func (s *sums) plausibleBucket() int {
	const times4, times32 = 4, 10 // in buckets
	return max(s.Vouched, min(s.quantile(0.1)+times4, s.quantile(0.5)+times32))
}

// capBucket is the last bucket whose money counts in full in a comparison.
func (s *sums) capBucket() int { return min(s.quantile(cappedShare), s.plausibleBucket()) }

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
