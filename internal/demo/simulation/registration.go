package simulation

import (
	"math"
	"strconv"
	"time"

	"example.com/usher/client"
)

// strongInterest is the weight of a topic that gets full marks in the questionnaire.
const strongInterest = 5

// register fills in the bank's form: numbers, dates and choices, some of them
// no clue to anything. Only a typical customer leaves no gaps.
func (p *person) register(typical bool) {
	k := p.kind
	u := client.User{ID: p.user, Email: p.user + "@customers.example", Attributes: map[string]string{
		"age":            strconv.Itoa(k.Age[0] + p.IntN(k.Age[1]-k.Age[0]+1)),
		"income":         strconv.Itoa(int(k.Income*math.Exp(0.15*p.NormFloat64())) / 100 * 100),
		"occupation":     pick(p, k.Occupations),
		"housing":        pick(p, k.Housing),
		"device":         pick(p, k.Device),
		"customer_since": p.now.AddDate(0, 0, -days-int(float64(k.Age[0]-16)*(90+60*p.Float64()))).Format(time.DateOnly),
		"branch":         pick(p, []string{"Market Square", "Riverside", "University", "Northgate", "Old Town", "Harbour"}),
	}}
	if !typical && p.chance(0.08) {
		delete(u.Attributes, "income")
	}
	if typical || p.chance(0.4) {
		u.Interests = map[string]float64{}
		for topic, weight := range p.taste.Topics {
			if weight >= 1 {
				u.Interests[topic] = min(weight/strongInterest, 1)
			}
		}
	}
	switch draw := p.Float64(); {
	case draw < 0.2:
		u.Lists = []string{"all"}
	case draw < 0.5:
		u.Lists = []string{p.weighted(p.taste.Topics)}
	}
	p.Users = append(p.Users, u)
}
