package pages

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/pages/extract"
)

// repeats finds what a site says on page after page, and so tells nothing about
// any: its name in the titles, a description that is the same everywhere, and
// a banner or a blurb that no markup sets apart from the text.
type repeats struct {
	pages, articles int
	counts          map[uint64]int // pages, by the hash of a phrase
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
	all := append(cuts(d.Title), summaryCut(d))
	if d.Kind == site.Article { // a directory repeats what it lists
		r.articles++
		all = append(all, edgeCuts(d.Text)...)
	}
	for _, c := range all {
		r.counts[c.hash()]++
	}
}

// edgeCuts lists the distinct paragraphs among a text's first and last lines.
func edgeCuts(text string) (edges []cut) {
	const edge, shortest = 10, 40 // lines, and bytes
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if c := (cut{phrase: line, where: "text"}); (i < edge || i >= len(lines)-edge) && len(line) >= shortest && !slices.Contains(edges, c) {
			edges = append(edges, c)
		}
	}
	return edges
}

// removeParagraphs takes out of the text those that most articles have, unless the page has no other.
func (r *repeats) removeParagraphs(d *draft) {
	var own []string
	common := map[string]bool{}
	for _, c := range edgeCuts(d.Text) {
		if n := r.counts[c.hash()]; n >= 3 && 2*n > r.articles {
			common[c.phrase], d.version.Repeats = true, append(d.version.Repeats, c.hash())
		} else {
			own = append(own, c.phrase)
		}
	}
	if len(common) == 0 || len(own) == 0 {
		return
	}
	d.Text = strings.Join(slices.DeleteFunc(strings.Split(d.Text, "\n"), func(line string) bool { return common[line] }), "\n")
	for paragraph := range common {
		if extract.Summary(paragraph) == d.lead {
			d.lead = extract.Summary(own[0])
		}
	}
}

// recall counts a known page by what its version says (times 1), or takes that back (times -1).
func (r *repeats) recall(page site.Page, times int) {
	if r.pages += times; page.Kind == site.Article {
		r.articles += times
	}
	for _, hash := range parseVersion(page.Version).Repeats {
		r.counts[hash] += times
	}
}

// common allows for a site that has a name in each of three languages.
func (r *repeats) common(c cut) bool {
	n := r.counts[c.hash()]
	return c.phrase != "" && (n >= 3 && 4*n > r.pages || n == 2 && r.pages <= 3)
}

// remove gives d its final title, summary and text.
func (r *repeats) remove(d *draft) {
	r.removeParagraphs(d)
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
