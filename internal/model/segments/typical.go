package segments

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

const (
	mostCategories = 5
	typicalPages   = 10
)

// ownCategories ranks categories by P(class | category, type), with the types
// weighted by the class's requests. It leaves out those that the class hardly
// asks for, that few of it ask for, or that it asks for no more than others do.
func ownCategories(p *portrait, requests reclassify.Table, sizes []int, class int) []int {
	const hardly = 0.02 // of the requests for its favourite
	ownership := requests.Ownership(sizes)
	owned, asked := make([]float64, len(p.categories)), make([]float64, len(p.categories))
	for topic := range reclassify.Topic(requests.Topics) {
		n := requests.Row(topic)[class]
		owned[topic.Category()] += n * ownership.Row(topic)[class]
		asked[topic.Category()] += n
	}
	if sum(asked) == 0 {
		return nil
	}
	var own []int
	least, leastReaders := hardly*slices.Max(asked), min(attribute.Few, p.sampled/2)
	for category, n := range asked {
		if owned[category] = share(owned[category], n); n > least && p.categories[category].people >= leastReaders {
			own = append(own, category)
		}
	}
	slices.SortStableFunc(own, func(a, b int) int {
		return cmp.Or(cmp.Compare(owned[b], owned[a]), cmp.Compare(asked[b], asked[a]))
	})
	// A busy class owns much of everything, so the bar is its share of all requests.
	perMember := make([]float64, len(sizes))
	for i, n := range requests.Values {
		perMember[i%len(sizes)] += share(n, float64(sizes[i%len(sizes)]))
	}
	usual := perMember[class] / sum(perMember)
	own = slices.DeleteFunc(own, func(category int) bool { return owned[category] < 0.99*usual })
	return own[:min(len(own), mostCategories)]
}

// typicalPages ranks pages by the share of a group that viewed them, times the logarithm of how far that is above everyone's.
func (p *portrait) typicalPages(everyone *portrait) []site.PageID {
	scores := map[site.PageID]float64{}
	for page, n := range p.viewers {
		theirs := share(n, p.sampled)
		if lift := theirs / share(everyone.viewers[page], everyone.sampled); n >= attribute.Few && lift > 1 && !site.IsPrivate(p.vocabulary.History.Pages.Address(page)) {
			scores[page] = theirs * math.Log(lift)
		}
	}
	pages := slices.SortedFunc(maps.Keys(scores), func(a, b site.PageID) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	return slices.Clone(pages[:min(len(pages), typicalPages)])
}

// moves counts a portrait's steps.
func (p *portrait) moves() (moves []Move) {
	slices.SortFunc(p.steps, func(a, b [2]site.PageID) int { return slices.Compare(a[:], b[:]) })
	for i, step := range p.steps {
		if i == 0 || step != p.steps[i-1] {
			moves = append(moves, Move{From: step[0], To: step[1]})
		}
		moves[len(moves)-1].Count++
	}
	return moves
}
