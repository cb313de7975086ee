// Package simulate makes up the users of a guide to going out, like the site in
// the experiment of Albanese and others, with seven classes planted among them.
package simulate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Options describe a site.
type Options struct {
	Seed       uint64
	Users      int
	Misleading float64 // the share who register as another class would
	Stray      float64 // the share of choices on the form that are made as any class would
	Periods    int     // of ten days
	Requests   float64 // a user's mean in each period; some are far busier than others
	Own        float64 // the share of requests drawn from the class's own categories, not from all
	Breadth    int     // how many categories are a class's own; above 2, it shares them with its neighbours
}

// Paper has the size and the length of the paper's experiment.
func Paper(seed uint64) Options {
	return Options{Seed: seed, Users: 2682, Misleading: 0.25, Stray: 0.2, Periods: 4, Requests: 6, Own: 0.5, Breadth: 2}
}

// Overlapping is Paper with each class sharing its categories with two others.
func Overlapping(seed uint64) Options {
	o := Paper(seed)
	o.Own, o.Breadth = 0.35, 4
	return o
}

// Start is when the first period begins: 1 March 2004.
const Start = 1078099200 * site.Second

// Period is the time between two rounds.
const Period = 10 * site.Day

// Classes is the number of planted classes.
const Classes = 7

// A class is what its members usually answer.
type class struct {
	share                     float64
	age, outings, filled      float64
	women                     float64
	place, day, entertainment string
}

func planted() [Classes]class {
	return [...]class{
		{0.20, 20, 5, 0.85, 0.25, "disco", "Saturday", "dancing"},
		{0.17, 26, 3, 0.45, 0.20, "pub", "Friday", "live music"},
		{0.15, 23, 1, 0.75, 0.80, "cinema", "Wednesday", "films"},
		{0.14, 41, 2, 0.20, 0.75, "restaurant", "Sunday", "food"},
		{0.13, 54, 1, 0.55, 0.80, "theatre", "Thursday", "plays"},
		{0.11, 34, 5, 0.25, 0.15, "stadium", "Monday", "sport"},
		{0.10, 46, 4, 0.90, 0.70, "gallery", "Tuesday", "art"},
	}
}

func categories() []string {
	return []string{
		"Clubs", "DJ sets", "Concerts", "Pubs", "Films", "Festivals", "Restaurants", "Wine",
		"Plays", "Opera", "Football", "Sailing", "Exhibitions", "Museums",
	}
}

// Each category has a directory, and then its articles.
const pagesPerCategory = 10

// A Site is made-up input for training, with the answers.
type Site struct {
	segments.Input
	Truth    []int // the class of each of Users
	Declared []int // the class that their registration was drawn from
}

// New makes a site. A user is the same whatever the number of users.
func New(o Options) Site {
	names := categories()
	a := Site{Input: segments.Input{
		Settings: site.DefaultSettings().Segments,
		History:  &session.History{Pages: site.NewPageIndex()},
		Topics: segments.Topics{
			Names:   names,
			OfPage:  func(page site.PageID) []int { return []int{int(page) / pagesPerCategory} },
			OfQuery: func(words string) []int { return []int{slices.Index(names, words)} },
			Kind: func(page site.PageID) site.PageKind {
				if page%pagesPerCategory == 0 {
					return site.Directory
				}
				return site.Article
			},
		},
	}}
	h := a.History
	a.Wording = func(page site.PageID) content.Wording { return content.Wording{Address: h.Pages.Address(page)} }
	for page := range len(names) * pagesPerCategory {
		h.Pages.Add(fmt.Sprintf("/topic-%d/%d", page/pagesPerCategory, page%pagesPerCategory))
	}
	for i := range o.Users {
		rng := rand.New(rand.NewPCG(o.Seed, uint64(i)))
		truth := drawClass(rng)
		declared := truth
		if rng.Float64() < o.Misleading {
			declared = (truth + 1 + rng.IntN(Classes-1)) % Classes
		}
		u := site.User{ID: "u" + strconv.Itoa(i), Attributes: o.register(declared, rng)}
		a.Users, a.Truth, a.Declared = append(a.Users, u), append(a.Truth, truth), append(a.Declared, declared)
		if o.Periods > 0 {
			h.People = append(h.People, o.Browse(site.Person{User: u.ID}, truth, rng))
			h.Start, h.End = Start, Start+site.Time(o.Periods)*Period
		}
	}
	return a
}

func drawClass(rng *rand.Rand) int {
	at := rng.Float64()
	for i, c := range planted() {
		if at -= c.share; at < 0 {
			return i
		}
	}
	return 0
}

// register answers the paper's seven questions. Any answer may be missing, and
// a choice may be that of any class.
func (o Options) register(declared int, rng *rand.Rand) site.Attributes {
	const missing = 0.02
	classes := planted()
	own := classes[declared]
	mostlyOwn := func() class {
		if rng.Float64() < o.Stray {
			return classes[rng.IntN(Classes)]
		}
		return own
	}
	number := func(mean, deviation, low, high float64, decimals int) string {
		return strconv.FormatFloat(math.Abs(min(max(mean+deviation*rng.NormFloat64(), low), high)), 'f', decimals, 64)
	}
	sex := "male"
	if rng.Float64() < own.women {
		sex = "female"
	}
	attributes := site.Attributes{}
	for _, answer := range [][2]string{
		{"age", number(own.age, 3.5, 16, 90, 0)},
		{"sex", sex},
		{"place", mostlyOwn().place},
		{"outings", number(own.outings, 0.7, 0, 7, 0)},
		{"day", mostlyOwn().day},
		{"pariapoli", number(own.filled, 0.09, 0, 1, 2)},
		{"entertainment", mostlyOwn().entertainment},
	} {
		if rng.Float64() >= missing {
			attributes[answer[0]] = answer[1]
		}
	}
	return attributes
}

// Browse makes up the past of a person of the given class.
func (o Options) Browse(who site.Person, class int, rng *rand.Rand) session.Person {
	const unevenness = 0.6 // the deviation of the logarithm of how busy people are
	names := categories()
	p := session.Person{Key: who.Key()}
	gap := float64(Period) / o.Requests / math.Exp(unevenness*rng.NormFloat64()-unevenness*unevenness/2)
	next := func(at site.Time) site.Time { return at + site.Time(gap*rng.ExpFloat64()) }
	for at := next(Start); at < Start+site.Time(o.Periods)*Period; at = next(at) {
		category := rng.IntN(len(names))
		if rng.Float64() < o.Own {
			category = (2*class + rng.IntN(o.Breadth)) % len(names)
		}
		page := site.PageID(category * pagesPerCategory)
		switch kind := rng.Float64(); {
		case kind < 0.2:
			p.Actions = append(p.Actions, session.Action{Time: at, Type: site.Query, Page: site.NoPage, Name: names[category]})
		case kind < 0.5:
			p.Trail = p.Trail.Extend(at, page, site.NoPage)
		default:
			p.Trail = p.Trail.Extend(at, page+1+site.PageID(rng.IntN(pagesPerCategory-1)), site.NoPage)
		}
	}
	return p
}

// Placed returns each user's initial class and segment.
func (a *Site) Placed(m *segments.Model) (initial, current []int) {
	for _, u := range a.Users {
		initial, current = append(initial, m.InitialOf(u.Attributes)), append(current, m.OfUser(u))
	}
	return initial, current
}

// Right returns the share of people who are in the found class that stands for
// their planted one. The largest overlaps are paired first, and no class of
// either kind is paired twice. A negative class is never right.
func Right(planted, found []int) float64 {
	overlaps := make([]int, (slices.Max(found)+1)*Classes)
	for i, class := range found {
		if class >= 0 {
			overlaps[class*Classes+planted[i]]++
		}
	}
	right := 0
	for range min(Classes, len(overlaps)) {
		best := softmax.Best(overlaps)
		right += overlaps[best]
		for i := range overlaps {
			if i/Classes == best/Classes || i%Classes == best%Classes {
				overlaps[i] = 0
			}
		}
	}
	return float64(right) / float64(len(found))
}
