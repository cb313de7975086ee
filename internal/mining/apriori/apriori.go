// Package apriori finds the largest sets of items that enough transactions share.
package apriori

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Cover is a set of up to 64 transactions, one bit each.
type Cover uint64

// Support is the number of transactions in c.
func (c Cover) Support() int { return bits.OnesCount64(uint64(c)) }

// An Itemset is a set of items with the transactions that hold them all.
type Itemset struct {
	Items []int // ascending
	Cover Cover
}

// Limits say which itemsets are wanted, and how hard to look.
type Limits struct {
	MinSupport     int // at least 1 is assumed
	MinCardinality int // likewise
	MaxWork        int // the most intersections of covers that the search may make
}

// Maximal returns the frequent itemsets that have no frequent superset, given the
// cover of each item. The largest come first, then the best supported, then those
// of the highest-numbered transactions.
//
// It is Apriori (Agrawal and Srikant, 1994), extending only frequent sets, level by
// level, but over closed sets (Pasquier et al., 1999): sets with one cover are one
// candidate, so items that always occur together cost one step, and not one for
// each of their subsets. A candidate costs one intersection for each item. If
// MaxWork runs out, a few open candidates are completed greedily: every set that is
// returned is still maximal, but some are missing.
func Maximal(items []Cover, limits Limits) []Itemset {
	minSupport := max(limits.MinSupport, 1)
	frequent := slices.DeleteFunc(slices.Clone(items), func(c Cover) bool { return c.Support() < minSupport })
	slices.Sort(frequent)
	frequent = slices.Compact(frequent)

	var maximal []Cover
	open, seen := slices.Clone(frequent), map[Cover]bool{}
	for _, cover := range open {
		seen[cover] = true
	}
	for work := len(frequent); len(open) > 0 && work <= limits.MaxWork; work += len(frequent) {
		cover, extended := open[0], false
		open = open[1:]
		for _, item := range frequent {
			if narrower := cover & item; narrower != cover && narrower.Support() >= minSupport {
				extended = true
				if !seen[narrower] {
					seen[narrower], open = true, append(open, narrower)
				}
			}
		}
		if !extended {
			maximal = append(maximal, cover)
		}
	}
	for _, cover := range open[:min(len(open), greedyCompletions)] {
		maximal = append(maximal, complete(cover, frequent, minSupport))
	}
	return itemsets(maximal, items, limits.MinCardinality)
}

const greedyCompletions = 16

// complete adds each item that leaves the set frequent.
func complete(cover Cover, items []Cover, minSupport int) Cover {
	for _, item := range items {
		if (cover & item).Support() >= minSupport {
			cover &= item
		}
	}
	return cover
}

// itemsets lists, for each distinct cover, the items that all its transactions hold.
func itemsets(covers, items []Cover, minCardinality int) []Itemset {
	slices.Sort(covers)
	var sets []Itemset
	for _, cover := range slices.Compact(covers) {
		set := Itemset{Cover: cover}
		for item, holders := range items {
			if holders&cover == cover {
				set.Items = append(set.Items, item)
			}
		}
		if len(set.Items) >= minCardinality {
			sets = append(sets, set)
		}
	}
	slices.SortFunc(sets, func(a, b Itemset) int {
		return cmp.Or(len(b.Items)-len(a.Items), b.Cover.Support()-a.Cover.Support(), cmp.Compare(b.Cover, a.Cover))
	})
	return sets
}
