package service

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
)

// sampledPeople of each kind, users and visitors, are tested to find the audiences' sizes.
const sampledPeople = 5000

// An AudienceSize counts the people of whom a rule holds, each as of their last view.
type AudienceSize struct {
	Users     int  `json:"users"`
	Visitors  int  `json:"visitors"`
	Estimated bool `json:"estimated"` // from a sample
}

// AudienceSizes sizes every audience, by name. The site must be loaded.
func (s *Site) AudienceSizes(ctx context.Context) (map[string]AudienceSize, error) {
	now, sizes := s.Current(), map[string]AudienceSize{}
	if len(now.Campaigns.Audiences) == 0 {
		return sizes, nil
	}
	users, visitors, err := s.census.take(ctx, s)
	if err != nil {
		return nil, err
	}
	ofUsers, err1 := s.members(ctx, now, users)
	ofVisitors, err2 := s.members(ctx, now, visitors)
	for name := range now.Campaigns.Audiences {
		sizes[name] = AudienceSize{users.scale(ofUsers[name]), visitors.scale(ofVisitors[name]), users.partial() || visitors.partial()}
	}
	return sizes, cmp.Or(err1, err2)
}

// members counts those of a sample who are in each audience.
func (s *Site) members(ctx context.Context, now *replica.Snapshot, among *sample) (map[string]int, error) {
	counts := map[string]int{}
	for _, person := range among.people {
		profile, err := s.ReadProfile(ctx, person.Person)
		if err != nil {
			return nil, err
		}
		if person.User == "" && len(profile.Views)+len(profile.Feedback)+len(profile.Actions) == 0 {
			continue // they have since signed in, or were erased
		}
		p := audience.AtLastView(now.Engine, person.Person, &profile, site.Now())
		for name, rule := range now.Campaigns.Audiences {
			if rule.Holds(p) {
				counts[name]++
			}
		}
	}
	return counts, nil
}

// A census samples the site's people. On a large site that takes long, so it is kept for a while.
type census struct {
	mu              sync.Mutex
	users, visitors *sample
	expires         time.Time
}

func (c *census) take(ctx context.Context, s *Site) (users, visitors *sample, err error) {
	const slow, keptFor = time.Second, 50 // times as long as it took
	c.mu.Lock()
	defer c.mu.Unlock()
	began := time.Now()
	if began.Before(c.expires) {
		return c.users, c.visitors, nil
	}
	users, visitors = &sample{}, &sample{}
	_, err = s.store.People.Users(ctx, 0, func(u site.User) error { users.add(site.Person{User: u.ID}); return nil })
	if err != nil {
		return nil, nil, err
	}
	_, err = s.store.Events.Scan(ctx, func(events []site.Event) error {
		for i := range events {
			if e := &events[i]; e.User != "" {
				users.add(e.Owner())
			} else if e.Visitor != "" && e.Source != site.FromLog && e.Frequency != site.OverCap { // no campaign can reach a log's clients
				visitors.add(e.Person)
			}
		}
		return nil
	})
	if took := time.Since(began); err == nil && took > slow {
		c.users, c.visitors, c.expires = users, visitors, time.Now().Add(keptFor*took)
	}
	return users, visitors, err
}

// A sample holds the people with the lowest keys. Keys are hashes, so how low those are tells how many people there are.
type sample struct {
	people []keyedPerson  // by key
	bound  site.PersonKey // the lowest key that was left out, or 0
}

type keyedPerson struct {
	site.Person
	key site.PersonKey
}

func (s *sample) add(p site.Person) {
	key := p.Key()
	if s.partial() && key >= s.bound {
		return
	}
	at, known := slices.BinarySearchFunc(s.people, key, func(k keyedPerson, key site.PersonKey) int { return cmp.Compare(k.key, key) })
	if known {
		return
	}
	p = site.Person{Visitor: strings.Clone(p.Visitor), User: strings.Clone(p.User)} // or they would keep all the ids of their block
	if s.people = slices.Insert(s.people, at, keyedPerson{p, key}); len(s.people) > sampledPeople {
		s.people, s.bound = s.people[:sampledPeople], s.people[sampledPeople].key
	}
}

func (s *sample) partial() bool { return s.bound != 0 }

// scale is how many people n sampled ones stand for.
func (s *sample) scale(n int) int {
	if !s.partial() {
		return n
	}
	return int(math.Round(float64(n) * math.MaxUint64 / float64(s.bound)))
}
