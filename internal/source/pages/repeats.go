package pages

import (
	"cmp"
	"regexp"

	"github.com/cespare/xxhash/v2"
)

// repeats finds what a site says on page after page, and so tells nothing about
// any: its name in the titles, and a description that is the same everywhere.
type repeats struct {
	pages  int
	counts map[uint64]int // pages, by the hash of a phrase
}

var titleBreak = regexp.MustCompile(` (?:[-|–—·•»«/~]|::) |｜`)

// A cut is a way to take a phrase out of a title.
type cut struct {
	phrase, rest string
	where        string // so that a name at the end does not count as one at the start
}

func (c cut) hash() uint64 { return xxhash.Sum64String(c.where + c.phrase) }

// cuts lists the whole title, then its endings from the longest, then its beginning.
func cuts(title string) []cut {
	all := []cut{{title, "", "whole"}}
	breaks := titleBreak.FindAllStringIndex(title, -1)
	for _, at := range breaks {
		all = append(all, cut{title[at[1]:], title[:at[0]], "end"})
	}
	if len(breaks) > 0 {
		all = append(all, cut{title[:breaks[0][0]], title[breaks[0][1]:], "start"})
	}
	return all
}

func summaryCut(d *draft) cut { return cut{phrase: d.Summary, where: "summary"} }

func (r *repeats) count(d *draft) {
	r.pages++
	for _, c := range append(cuts(d.Title), summaryCut(d)) {
		r.counts[c.hash()]++
	}
}

// recall counts a known page by what its version says (times 1), or takes that back (times -1).
func (r *repeats) recall(v version, times int) {
	r.pages += times
	for _, hash := range v.Repeats {
		r.counts[hash] += times
	}
}

// common allows for a site that has a name in each of three languages.
func (r *repeats) common(c cut) bool {
	n := r.counts[c.hash()]
	return c.phrase != "" && (n >= 3 && 4*n > r.pages || n == 2 && r.pages <= 3)
}

// remove gives d its final title and summary.
func (r *repeats) remove(d *draft) {
	for _, c := range cuts(d.Title) {
		if r.common(c) || c.phrase == d.siteName && c.rest != "" {
			d.Title = cmp.Or(c.rest, d.heading, d.Title)
			d.version.Repeats = append(d.version.Repeats, c.hash())
			break
		}
	}
	if c := summaryCut(d); r.common(c) {
		d.Summary = ""
		d.version.Repeats = append(d.version.Repeats, c.hash())
	}
	d.Title, d.Summary = cmp.Or(d.Title, d.heading), cmp.Or(d.Summary, d.lead)
}
