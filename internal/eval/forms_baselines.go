package eval

import (
	"maps"
	"slices"

	"example.com/usher/internal/mining/apriori"
	"example.com/usher/internal/site"
)

// lastValue repeats the latest entry that agrees with what is typed.
func lastValue(_ *site.Event, earlier []site.Event, typed site.Values) site.Values {
	if latest := agreeing(earlier, typed, 1); len(latest) > 0 {
		return latest[0]
	}
	return nil
}

// largestItemset fills in the largest set of values that half of the latest 20 agreeing entries share.
func largestItemset(_ *site.Event, earlier []site.Event, typed site.Values) site.Values {
	type item struct{ field, value string }
	var items []item
	var covers []apriori.Cover
	entries := agreeing(earlier, typed, 20)
	for age, values := range entries {
		for _, field := range slices.Sorted(maps.Keys(values)) {
			i := slices.Index(items, item{field, values[field]})
			if i < 0 {
				i, items, covers = len(items), append(items, item{field, values[field]}), append(covers, 0)
			}
			covers[i] |= 1 << (len(entries) - 1 - age)
		}
	}
	filled := site.Values{}
	if sets := apriori.Maximal(covers, apriori.Limits{MinSupport: (len(entries) + 1) / 2, MaxWork: 1e6}); len(sets) > 0 {
		for _, i := range sets[0].Items {
			filled[items[i].field] = items[i].value
		}
	}
	return filled
}

// agreeing returns the values of the latest entries that hold all that is typed, latest first.
func agreeing(entries []site.Event, typed site.Values, most int) (found []site.Values) {
	for i := len(entries) - 1; i >= 0 && len(found) < most; i-- {
		agrees := true
		for field, value := range typed {
			agrees = agrees && entries[i].Values[field] == value
		}
		if agrees {
			found = append(found, entries[i].Values)
		}
	}
	return found
}
