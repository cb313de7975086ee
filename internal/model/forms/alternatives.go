package forms

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/mining/apriori"
	"example.com/usher/internal/site"
)

// An Alternative is a set of values that the user often submits together.
type Alternative struct {
	Label   string      `json:"label"`
	Values  site.Values `json:"values"`
	Support float64     `json:"support"` // the share of the recent matching submissions that hold it
}

const (
	// recentEntries is how many of the latest matching submissions Apriori mines.
	recentEntries   = 20
	maxAlternatives = 5
	aprioriWork     = 10_000
	wordLetters     = 4 // fewer are likely a code
	labelValues     = 2
	labelValueRunes = 32
)

// An item is a value of a field.
type item struct {
	column *column
	id     valueID
	cover  apriori.Cover
}

func (i item) text() string { return i.column.texts[i.id] }

// alternatives are the maximal frequent itemsets of the recent submissions that
// agree with all that is typed. The first, the largest, is the paper's answer.
func (s *situation) alternatives(settings site.FormSettings) []Alternative {
	if !s.familiar() {
		return []Alternative{}
	}
	rows := s.matching[max(len(s.matching)-recentEntries, 0):]
	items := s.items(rows)
	covers := make([]apriori.Cover, len(items))
	for i, it := range items {
		covers[i] = it.cover
	}
	// The slack keeps a product such as 0.2 × 15 from rounding up past 3.
	minSupport := int(math.Ceil(settings.Support*float64(len(rows)) - 1e-9))
	sets := apriori.Maximal(covers, apriori.Limits{MinSupport: minSupport, MinCardinality: settings.Cardinality, MaxWork: aprioriWork})
	// The account to pay from is no payment by itself.
	sets = slices.DeleteFunc(sets, func(set apriori.Itemset) bool {
		return !slices.ContainsFunc(set.Items, func(it int) bool { return !items[it].column.own })
	})
	sets = sets[:min(len(sets), maxAlternatives)]

	list := make([]Alternative, len(sets))
	for i, set := range sets {
		values := make(site.Values, len(set.Items))
		for _, it := range set.Items {
			values[items[it].column.field] = items[it].text()
		}
		list[i] = Alternative{caption(set, sets, items), values, float64(set.Cover.Support()) / float64(len(rows))}
	}
	return list
}

// items lists the values that the given rows hold in fields that are empty,
// less those that do not belong with a default.
func (s *situation) items(rows []int) (items []item) {
	for i := range s.columns {
		c, first := &s.columns[i], len(items)
		if s.isShown(c) {
			continue
		}
		for bit, row := range rows {
			id := c.cells[row]
			if at := slices.IndexFunc(items[first:], func(it item) bool { return it.id == id }); at >= 0 {
				items[first+at].cover |= 1 << bit
			} else if id != empty {
				items = append(items, item{c, id, 1 << bit})
			}
		}
	}
	return slices.DeleteFunc(items, func(it item) bool {
		_, ok := s.ties(it.column, it.id)
		return !ok
	})
}

// caption names a set by a few of its values, as in "Acme Lettings · rent". It starts with
// the party, or else the most readable value that not all sets have, and adds more until
// no other set fits. The user's own side is named only where nothing else differs.
func caption(set apriori.Itemset, all []apriori.Itemset, items []item) string {
	type candidate struct{ item, rank, wordiness int }
	candidates := make([]candidate, len(set.Items))
	holds := func(set apriori.Itemset, it int) bool { return items[it].cover&set.Cover == set.Cover }
	for i, it := range set.Items {
		c := candidate{item: it, wordiness: wordiness(items[it].text())}
		switch column := items[it].column; {
		case column.role == party:
		case column.own:
			c.rank = 3
		case slices.ContainsFunc(all, func(other apriori.Itemset) bool { return !holds(other, it) }):
			c.rank = 1
		default:
			c.rank = 2
		}
		candidates[i] = c
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.rank-b.rank, b.wordiness-a.wordiness) })
	var parts []string
	fitting := slices.Clone(all)
	for _, c := range candidates {
		before := len(fitting)
		fitting = slices.DeleteFunc(fitting, func(other apriori.Itemset) bool { return !holds(other, c.item) })
		if len(parts) == 0 || len(fitting) < before || len(parts) < labelValues && c.wordiness >= wordLetters && c.rank <= 1 {
			parts = append(parts, shorten(items[c.item].text()))
		}
	}
	return strings.Join(parts, " · ")
}

// wordiness is high for names and low for codes, numbers and long notes.
func wordiness(text string) (score int) {
	for i, r := range text {
		switch {
		case i >= 2*labelValueRunes:
			return min(score, 1)
		case unicode.IsLetter(r):
			score++
		case unicode.IsDigit(r):
			score -= 2
		}
	}
	return score
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > labelValueRunes {
		runes = append(runes[:labelValueRunes-1], '…')
	}
	return string(runes)
}
