package segments

import (
	"math"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const (
	// The portraits together look at the first so many people, or fewer if they have so many wants.
	portraitPeople, portraitWants = 10_000, 300_000
	portraitSteps                 = 10_000 // of each portrait
)

// A portrait is what a group of people did. Its headcount counts all of them, and the rest a sample.
type portrait struct {
	*headcount
	vocabulary *vocabulary

	sampled    int
	requests   []float64     // by topic
	categories []tally       // their readers
	features   []tastes.Mean // of the share of a person's requests that have each; Count is its readers
	items      map[int32]int // their readers
	viewers    map[site.PageID]int
	starts     map[site.PageID]int // how many people's first view each page was
	breadth    tastes.Mean         // of the logarithm of how many things a person asked for
	purchases  float64             // the sum of the shares of their requests that were feedback, not views
	steps      [][2]site.PageID    // from and to
}

func newPortrait(v *vocabulary) *portrait {
	return &portrait{
		vocabulary: v, items: map[int32]int{}, viewers: map[site.PageID]int{}, starts: map[site.PageID]int{},
		requests:   make([]float64, len(v.Topics.Names)*reclassify.Resources),
		categories: make([]tally, len(v.Topics.Names)),
		features:   make([]tastes.Mean, len(v.features)),
	}
}

// study adds a person to the sample of a portrait. counts has a zero for each feature, and is left so.
func (p *portrait) study(person *session.Person, wants []want, counts []float64) {
	p.sampled++
	p.breadth.Add(math.Log(float64(len(wants))))
	p.purchases += share(len(person.Feedback), len(person.Feedback)+len(person.Trail))
	if len(person.Trail) > 0 {
		p.starts[person.Trail[0].Page]++
	}
	if len(p.steps) < portraitSteps {
		for _, step := range person.Trail[max(0, len(person.Trail)-tellingViews):] {
			p.steps = append(p.steps, [2]site.PageID{step.From, step.Page})
		}
	}
	p.vocabulary.Topics.requests(person, func(_ site.Time, topic reclassify.Topic) {
		p.requests[topic]++
		p.categories[topic.Category()].add(p.sampled)
	})
	for _, w := range wants {
		item := p.vocabulary.itemOf(w)
		if p.items[item]++; w.page != site.NoPage {
			p.viewers[w.page]++
		}
		for _, part := range p.vocabulary.items[item] {
			counts[part.Feature]++
		}
	}
	for _, w := range wants {
		for _, part := range p.vocabulary.items[p.vocabulary.itemOf(w)] {
			if f := part.Feature; counts[f] > 0 {
				p.features[f].Add(counts[f] / float64(len(wants)))
				counts[f] = 0
			}
		}
	}
}

// demand is the requests of each portrait's sample.
func demand(portraits []*portrait) reclassify.Table {
	table := reclassify.NewTable(len(portraits[0].requests), len(portraits))
	for i, p := range portraits {
		for topic, n := range p.requests {
			table.Row(reclassify.Topic(topic))[i] = n
		}
	}
	return table
}
