// Package simulation invents the sample bank's customers, and months of their
// visits and payments. It is seeded: only the date and the experiments' groups vary it.
package simulation

import (
	_ "embed"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"example.com/usher/client"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/ledger"
)

const (
	days           = 120
	suggestingDays = 28 // the last ones, in which the site shows Usher's suggestions
	customers      = 240
	visitors       = 1500
	featuredTries  = 50
	day            = 24 * time.Hour
)

//go:embed kinds.toml
var kindsTOML []byte

// A Kind is a sort of customer.
type Kind struct {
	Name, Segment, About         string
	Share                        float64 // of all people
	Age                          [2]int
	Income                       float64
	Occupations, Housing, Device []string
	Topics, Errands              map[string]float64 // weights
	Hour                         float64            // when they tend to come
	Accounts                     [2]string
	Balances                     [2]ledger.Pence
	Earnings                     Habit
	Shops                        []string
	Spend                        ledger.Pence // on a card payment
	Transfers, Bills             []Habit
}

// A Habit is a payment that recurs.
type Habit struct {
	Party, Note string
	Amount      ledger.Pence
	Every       int
}

// A Customer is one whom the demo's user can sign in as: the most typical of a kind.
type Customer struct {
	*Kind
	ID   string
	Book *ledger.Book
}

// A History is all that was simulated.
type History struct {
	Featured []Customer
	Users    []client.User
	Events   []client.Event // oldest first
}

// Groups says whether a visitor or a user gets the plain site, and which variant of the tested campaign.
type Groups func(visitor, user string) (heldOut bool, variant string, err error)

// Launch is when the site began to show suggestions, and to hold some people out.
func Launch(now time.Time) time.Time { return now.Truncate(day).Add(-suggestingDays * day) }

type world struct {
	History
	library *content.Library
	kinds   []*Kind
	now     time.Time
	groups  Groups
}

// Run simulates the days up to now.
func Run(library *content.Library, now time.Time, groups Groups) (*History, error) {
	var file struct{ Kinds []*Kind }
	if err := toml.Unmarshal(kindsTOML, &file); err != nil {
		return nil, err
	}
	w := &world{library: library, kinds: file.Kinds, now: now, groups: groups}
	for i := range customers + visitors {
		p := &person{world: w, Rand: rand.New(rand.NewPCG(uint64(i), 2004))}
		var err error
		switch {
		case i < len(w.kinds):
			err = p.liveAsFeatured(i)
		case i < customers:
			err = p.liveAsCustomer(i)
		default:
			err = p.liveAsVisitor(i)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(w.Events, func(a, b client.Event) int { return a.Time.Compare(b.Time) })
	return &w.History, nil
}

// A person has a random source of their own, so that nobody's life depends on another's.
type person struct {
	*world
	*rand.Rand
	visitor, user string
	kind          *Kind // by their registration
	taste         *Kind // by what they do
	plain         bool  // in the hold-out
	variant       string
	avoided       map[string]bool
}

// liveAsFeatured leaves much unread, so that there is something to recommend.
func (p *person) liveAsFeatured(number int) (err error) {
	p.plain = true
	for try := 0; p.plain && try < featuredTries; try++ {
		p.user = fmt.Sprintf("c%d", 9000+number*featuredTries+try)
		if p.plain, p.variant, err = p.groups("", p.user); err != nil {
			return err
		}
	}
	p.kind, p.taste, p.avoided = p.kinds[number], p.kinds[number], map[string]bool{}
	for _, c := range p.library.Categories {
		for i, page := range slices.Concat(c.News, c.Products) {
			p.avoided[page.Path] = i < 3 || i == len(c.News)+2
		}
	}
	p.register(true)
	payments := p.payments(days, true)
	p.bank(days, 90, payments)
	p.Featured = append(p.Featured, Customer{p.kind, p.user, p.book(payments)})
	return nil
}

// liveAsCustomer gives some the taste of another kind, which the rounds of re-classification then find.
func (p *person) liveAsCustomer(number int) (err error) {
	p.user, p.kind = fmt.Sprintf("c%d", 1000+number), p.someKind()
	if p.taste = p.kind; p.chance(0.2) {
		p.taste = pick(p, p.kinds)
	}
	p.register(false)
	span := min(days, 20+p.IntN(2*days))
	var payments []payment
	if p.chance(0.35) {
		payments = p.payments(span, false)
	}
	p.plain, p.variant, err = p.groups("", p.user)
	p.bank(span, 2+p.IntN(span/6), payments)
	return err
}

func (p *person) liveAsVisitor(number int) (err error) {
	p.visitor, p.taste = fmt.Sprintf("v%d", number), p.someKind()
	span := days
	if p.chance(0.6) { // a campaign came with the launch
		span = suggestingDays
	}
	if p.plain, p.variant, err = p.groups(p.visitor, ""); err != nil {
		return err
	}
	for range 1 + int(p.ExpFloat64()*0.6) {
		p.visit(p.someTime(span)).lookAround()
	}
	return nil
}

// bank has a customer come for each payment, and so many times more.
func (p *person) bank(span, visits int, payments []payment) {
	for range visits {
		p.visit(p.someTime(span)).runErrands()
	}
	for _, due := range payments {
		p.visit(due.time).pay(due)
	}
}

func (p *person) someKind() *Kind {
	draw := p.Float64()
	for _, kind := range p.kinds {
		if draw -= kind.Share; draw < 0 {
			return kind
		}
	}
	return p.kinds[0]
}

// someTime draws a moment of the last so many days. Weekends are quieter.
func (p *person) someTime(span int) time.Time {
	t, other := p.timeOn(1+p.IntN(span)), p.timeOn(1+p.IntN(span))
	if p.chance(0.4) && (t.Weekday() == time.Saturday || t.Weekday() == time.Sunday) {
		return other
	}
	return t
}

func (p *person) timeOn(daysAgo int) time.Time {
	hour := min(max(p.taste.Hour+2.5*p.NormFloat64(), 0), 23)
	return p.now.Truncate(day).Add(time.Duration(hour*float64(time.Hour)) - time.Duration(daysAgo)*day).Truncate(time.Second)
}

func (p *person) chance(probability float64) bool { return p.Float64() < probability }

func pick[T any](p *person, choices []T) T { return choices[p.IntN(len(choices))] }

// weighted draws a name with a chance in proportion to its weight.
func (p *person) weighted(weights map[string]float64) (name string) {
	var total float64
	for _, candidate := range slices.Sorted(maps.Keys(weights)) {
		if total += weights[candidate]; p.chance(weights[candidate] / total) {
			name = candidate
		}
	}
	return name
}
