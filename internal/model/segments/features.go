package segments

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/site"
)

const (
	mostFeatures = 3000
	mostItems    = 100_000
	// A phrase is a fragment if this share of the requests for it are for one longer phrase.
	fragmentShare = 0.75
)

// A facet is one way in which pages can be alike.
type facet uint8

const (
	byCategory facet = iota
	byWords
	byPage
	facets = 3
)

// facetWeights put first what the owner says that a page is about.
var facetWeights = [facets]float32{byCategory: 6, byWords: 1, byPage: 1}

// A featureKey is a declared category's name, a phrase in lower case, or an address.
type featureKey struct {
	facet facet
	text  string
}

// A feature is something that several people's requests have in common.
type feature struct {
	featureKey
	label   string // as it is written; empty for a page that has only an address
	titled  bool   // the label is the page's title
	section bool   // the words are a folder's whole name
	// In the sample:
	pages, requests int
	readers         tally
}

// A tally counts people, each once.
type tally struct{ people, last int }

// add counts a person, whose number is above 0, unless they were the last to be counted.
func (t *tally) add(person int) {
	if t.last != person {
		*t = tally{t.people + 1, person}
	}
}

// A vocabulary turns pages and categories into items, and those into features.
type vocabulary struct {
	*Input
	features []feature
	numbers  map[featureKey]int32
	items    [][]tastes.Part // the first stands for nothing
	ofPage   []int32         // 0 until it is looked up, and -1 where it has no feature
}

func categoryItem(category int) int32 { return int32(1 + category) }

// newVocabulary keeps the features that the most of some people asked for.
func newVocabulary(in *Input, readers []reader) *vocabulary {
	v := &vocabulary{Input: in, numbers: map[featureKey]int32{}, items: make([][]tastes.Part, 1), ofPage: make([]int32, in.History.Pages.Len())}
	v.features = v.count(readers)
	v.features = slices.DeleteFunc(v.features, func(f feature) bool {
		// What only one page says is that page's own feature.
		return f.readers.people < attribute.Few || f.facet == byWords && f.pages < 2
	})
	slices.SortStableFunc(v.features, func(a, b feature) int { return cmp.Compare(b.readers.people, a.readers.people) })
	v.features = withoutFragments(v.features)
	v.features = v.features[:min(len(v.features), mostFeatures)]
	for i, f := range v.features {
		v.numbers[f.featureKey] = int32(i)
	}
	for category := range in.Topics.Names {
		v.items = append(v.items, v.partsOf(v.categoryFeatures(category)))
	}
	return v
}

// count lists every feature of the readers' requests.
func (v *vocabulary) count(readers []reader) (all []feature) {
	numbers, known := map[featureKey]int{}, map[want][]int{}
	for person, r := range readers {
		for _, w := range r.wants {
			w.time = 0
			if _, ok := known[w]; !ok {
				known[w] = nil
				for _, f := range v.featuresOf(w) {
					if _, ok := numbers[f.featureKey]; !ok {
						numbers[f.featureKey], all = len(all), append(all, f)
					}
					if n := numbers[f.featureKey]; !slices.Contains(known[w], n) {
						known[w], all[n].pages, all[n].section = append(known[w], n), all[n].pages+1, all[n].section || f.section
					}
				}
			}
			for _, n := range known[w] {
				all[n].requests++
				all[n].readers.add(1 + person)
			}
		}
	}
	return all
}

func (v *vocabulary) categoryFeatures(categories ...int) (features []feature) {
	for _, category := range categories {
		if name := v.Topics.Names[category]; v.Topics.isFromText(category) {
			features = append(features, feature{featureKey: featureKey{byWords, strings.ToLower(name)}, label: name})
		} else if !v.Topics.isGuessed(category) {
			features = append(features, feature{featureKey: featureKey{byCategory, name}, label: name})
		}
	}
	return features
}

func (v *vocabulary) featuresOf(w want) []feature {
	if w.page == site.NoPage {
		return v.categoryFeatures(int(w.category))
	}
	features, wording := v.categoryFeatures(v.Topics.of(w.page)...), v.Wording(w.page)
	for i, words := range slices.Concat(wording.Sections, wording.Phrases) {
		features = append(features, feature{featureKey: featureKey{byWords, strings.ToLower(words)}, label: words, section: i < len(wording.Sections)})
	}
	if wording.Address != "" {
		features = append(features, feature{featureKey: featureKey{byPage, wording.Address}, label: wording.Name, titled: wording.Titled})
	}
	return features
}

// withoutFragments drops the phrases that mostly occur within a longer one, as "boot" does in "spring boot".
func withoutFragments(features []feature) []feature {
	within := map[string]int{} // the most requests for a phrase that holds these words
	for _, f := range features {
		for at, r := range f.text {
			if f.facet == byWords && (r == ' ' || r == '-') {
				within[f.text[:at]] = max(within[f.text[:at]], f.requests)
				within[f.text[at+1:]] = max(within[f.text[at+1:]], f.requests)
			}
		}
	}
	return slices.DeleteFunc(features, func(f feature) bool {
		return f.facet == byWords && float64(within[f.text]) >= fragmentShare*float64(f.requests)
	})
}

// partsOf shares an item among its facets, and each facet evenly among its features.
func (v *vocabulary) partsOf(features []feature) (parts []tastes.Part) {
	var inFacet [facets]float32
	var used float32
	for _, f := range features {
		if n, ok := v.numbers[f.featureKey]; ok && !slices.Contains(parts, tastes.Part{Feature: n}) {
			parts = append(parts, tastes.Part{Feature: n})
			if inFacet[f.facet]++; inFacet[f.facet] == 1 {
				used += facetWeights[f.facet]
			}
		}
	}
	for i, part := range parts {
		facet := v.features[part.Feature].facet
		parts[i].Share = facetWeights[facet] / used / inFacet[facet]
	}
	return parts
}

func (v *vocabulary) has(item, feature int32) bool {
	return slices.ContainsFunc(v.items[item], func(p tastes.Part) bool { return p.Feature == feature })
}

// itemOf returns 0 for something that has no feature.
func (v *vocabulary) itemOf(w want) int32 {
	if w.page == site.NoPage {
		if item := categoryItem(int(w.category)); len(v.items[item]) > 0 {
			return item
		}
		return 0
	}
	if v.ofPage[w.page] == 0 && len(v.items) < mostItems && len(v.features) > 0 {
		v.ofPage[w.page] = -1
		if parts := v.partsOf(v.featuresOf(w)); len(parts) > 0 {
			v.ofPage[w.page], v.items = int32(len(v.items)), append(v.items, parts)
		}
	}
	return max(v.ofPage[w.page], 0)
}
