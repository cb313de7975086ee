package segments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

const (
	mostCategories = 5
	typicalPages   = 10
	mostTraits     = 4 // from attributes, and as many from categories
)

// A trait is something that sets a segment apart.
type trait struct {
	label    string // for a name, unless it is empty
	text     string // for a description
	strength float64
}

// describe gives the segments their names, traits, categories and pages.
func (t *training) describe(portraits []*portrait, classes []int) {
	segments := t.model.Segments
	sizes := make([]int, len(portraits))
	for i, p := range portraits {
		sizes[i] = p.size
	}
	requests := demand(portraits)
	censuses, everyone := t.censuses(t.current)
	pages := t.typicalPages(portraits)
	labels := make([]nameParts, len(segments))
	for i := range segments {
		s := &segments[i]
		s.Share, s.Pages = share(s.Size, sum(sizes)), pages[i]
		s.Categories = ownCategories(portraits[i], requests, sizes, i)
		who := attributeTraits(&t.schema, censuses[classes[i]], everyone)
		what := t.categoryTraits(portraits[i], requests)
		for _, trait := range slices.Concat(who, what) {
			s.Traits = append(s.Traits, trait.text)
		}
		labels[i] = nameParts{slices.DeleteFunc(what, func(t trait) bool { return t.label == "" }), who}
	}
	name(segments, labels)
}

// ownCategories ranks categories by P(class | category, type), with the types
// weighted by the class's requests. It leaves out those that the class hardly
// asks for, that few of it ask for, or that it asks for no more than others do.
func ownCategories(p *portrait, requests reclassify.Table, sizes []int, class int) []int {
	const hardly = 0.02 // of the requests for its favourite
	ownership := requests.Ownership(sizes)
	owned, asked := make([]float64, len(p.readers)), make([]float64, len(p.readers))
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
		if owned[category] = share(owned[category], n); n > least && p.readers[category].people >= leastReaders {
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

// categoryTraits puts first the categories whose share of the segment's requests is furthest above the site's.
func (t *training) categoryTraits(p *portrait, requests reclassify.Table) (traits []trait) {
	shares, total := p.byCategory(), sum(requests.Values)
	for category, name := range t.Topics.Names {
		label, _, _ := strings.Cut(name, " (/") // a leading page's address is for the owner alone
		if p.readers[category].people < attribute.Few || shares[category] < 0.01 || !printable(label) {
			continue
		}
		usual := 0.0
		for r := range reclassify.Resource(reclassify.Resources) {
			usual += sum(requests.Row(reclassify.TopicOf(category, r))) / total
		}
		text := fmt.Sprintf("reads %s: %.0f%% of requests", name, 100*shares[category])
		if shares[category] < min(0.1, slices.Max(shares)/3) {
			label = "" // a sideline, however telling, would make a misleading name
		}
		if requests.Classes == 1 {
			traits = append(traits, trait{label, text, shares[category]})
		} else if shares[category] > 1.2*usual {
			traits = append(traits, trait{label, fmt.Sprintf("%s, against %.0f%% of everyone's", text, 100*usual), shares[category] - usual})
		}
	}
	return strongest(traits)
}

func attributeTraits(schema *attribute.Schema, own, all *census) (traits []trait) {
	for i := range schema.Scales {
		scale, s := &schema.Scales[i], own.numbers[i]
		offset := s.mean() - all.numbers[i].mean()
		if s.count < attribute.Few || math.Abs(offset) < 0.4 || scale.Personal || !printable(scale.Name) {
			continue
		}
		label := direction(scale.Type, offset) + " " + plain(scale.Name)
		text := fmt.Sprintf("%s: about %s, against %s for everyone", label, scale.Format(s.mean()), scale.Format(all.numbers[i].mean()))
		traits = append(traits, trait{label, text, math.Abs(offset) / 3})
	}
	for i, choice := range schema.Choices {
		var best trait
		for code, value := range choice.Labels {
			n := own.codes[i][code]
			theirs, usual := share(n, own.size), share(all.codes[i][code], all.size)
			if n >= attribute.Few && theirs-usual > max(0.15, best.strength) && !choice.Personal && printable(choice.Name) && printable(value) {
				text := fmt.Sprintf("%s is %s for %.0f%%, against %.0f%% of everyone", plain(choice.Name), value, 100*theirs, 100*usual)
				best = trait{plain(choice.Name) + ": " + value, text, theirs - usual}
			}
		}
		if best.strength > 0 {
			traits = append(traits, best)
		}
	}
	return strongest(traits)
}

func direction(t attribute.Type, offset float64) string {
	switch {
	case t == attribute.Date && offset < 0:
		return "earlier"
	case t == attribute.Date:
		return "later"
	case offset < 0:
		return "lower"
	}
	return "higher"
}

func strongest(traits []trait) []trait {
	slices.SortStableFunc(traits, func(a, b trait) int { return cmp.Compare(b.strength, a.strength) })
	return traits[:min(len(traits), mostTraits)]
}

// typicalPages ranks each group's pages by the share of it that viewed them,
// times the logarithm of how far that is above the share of everyone.
func (t *training) typicalPages(portraits []*portrait) [][]site.PageID {
	everyone, active := map[site.PageID]float64{}, 0.0
	for _, p := range portraits {
		active += float64(p.active)
		for page, n := range p.viewers {
			everyone[page] += float64(n) * share(p.active, p.sampled)
		}
	}
	typical := make([][]site.PageID, len(portraits))
	for i, p := range portraits {
		scores := map[site.PageID]float64{}
		for page, n := range p.viewers {
			theirs := share(n, p.sampled)
			if lift := theirs * active / everyone[page]; n >= attribute.Few && lift > 0.99 {
				scores[page] = theirs * math.Log(lift+0.02)
			}
		}
		for _, page := range slices.SortedFunc(maps.Keys(scores), func(a, b site.PageID) int {
			return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b))
		}) {
			if len(typical[i]) < typicalPages && !site.IsPrivate(t.History.Pages.Address(page)) {
				typical[i] = append(typical[i], page)
			}
		}
	}
	return typical
}
