package dashboard_test

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var patternRow = regexp.MustCompile(`(?s)<li>(.*?)<small title="(.*?) of sessions">(\d+)<`)

var linkedPage = regexp.MustCompile(`<a href="navigation[^>]* title="(.*?)"`)

func (r *recount) checkNavigation(p page) {
	p.t.Helper()
	r.checkPaths(p)

	views := r.sums["step to /p1"]
	share := func(what string) float64 { return 100 * r.sums[what] / views }
	p.reads("%.0f views up to this moment,", views).shows("A view with no visitor id")
	for _, other := range []string{"/p0", "/p7"} {
		p.between("Came from", "This page").reads("%s %.1f%%", other, share("move "+other+" /p1"))
	}
	for _, other := range []string{"/p2", "/p3"} {
		p.between("Went to", "</section>").reads("%s %.1f%%", other, share("move /p1 "+other))
	}
	left := 100.0
	for n := range 8 {
		left -= share(fmt.Sprint("move /p1 /p", n))
	}
	p.reads("Started here %.1f%%", share("entry at /p1")+share("nameless view of /p1")).reads("Left the site %.1f%%", left)

	for card, holds := range map[string]func(session, pages []string) bool{
		"Frequent paths": goesForward,
		"Frequent groups": func(session, pages []string) bool {
			return !slices.ContainsFunc(pages, func(page string) bool { return !slices.Contains(session, page) })
		},
	} {
		rows := patternRow.FindAllStringSubmatch(p.between(card, "</section>").text, -1)
		if len(rows) == 0 {
			p.t.Errorf("%s is empty", card)
		}
		for _, row := range rows {
			pages := linkedPages(row[1])
			want := r.sessionsWhere(func(session []string) bool { return holds(session, pages) })
			if row[3] != fmt.Sprint(want) || row[2] != percent(float64(want)/float64(len(r.starts))) {
				p.t.Errorf("%s has %q in %s sessions (%s), and the export in %d of %d", card, pages, row[3], row[2], want, len(r.starts))
			}
		}
	}
}

var indexRow = regexp.MustCompile(`(?s)<li>(.*?)<small>(.*?)<`)

// checkIndexPages expects the mean, over a proposal's pairs, of the share of the commoner page's sessions that have the other.
func (r *recount) checkIndexPages(p page) {
	p.t.Helper()
	with := func(a, b string) float64 {
		return float64(r.sessionsWhere(func(session []string) bool { return slices.Contains(session, a) && slices.Contains(session, b) }))
	}
	rows := indexRow.FindAllStringSubmatch(p.between("Proposed index pages", "</section>").text, -1)
	if len(rows) == 0 {
		p.t.Error("no index page is proposed")
	}
	for _, row := range rows {
		pages, sum, pairs := linkedPages(row[1]), 0.0, 0.0
		for i, a := range pages {
			for _, b := range pages[:i] {
				sum, pairs = sum+with(a, b)/max(with(a, a), with(b, b)), pairs+1
			}
		}
		if row[2] != percent(sum/pairs) {
			p.t.Errorf("%q are together in %s of sessions, and by the export in %s", pages, row[2], percent(sum/pairs))
		}
	}
}

func linkedPages(markup string) (pages []string) {
	for _, link := range linkedPage.FindAllStringSubmatch(markup, -1) {
		pages = append(pages, link[1])
	}
	return pages
}

var pathNode, pathRibbon = regexp.MustCompile(`title="([^"]*)"><span>(.*?)</span> <small>(.*?)%<`), regexp.MustCompile(`<title>(.*?) → (.*?): (.*?)%<`)

// checkPaths follows the recounted moves as a Markov chain, and expects its shares in the columns and the ribbons.
func (r *recount) checkPaths(p page) {
	p.t.Helper()
	expect := func(what, shown string, share float64) {
		if got, _ := strconv.ParseFloat(shown, 64); math.Abs(got-100*share) > 0.0501 {
			p.t.Errorf("%s has %s%% for %s, and the export gives %.2f%%", p.Request.URL, shown, what, 100*share)
		}
	}
	chance := func(from, to string) float64 {
		if from == "" {
			return r.sums["entry at "+to] / float64(len(r.starts))
		}
		return r.sums["move "+from+" "+to] / (r.sums["step to "+from] - r.sums["nameless view of "+from])
	}
	columns := strings.Split(p.between(`id="paths"`, "</section>").text, `class="ribbons"`)
	at, addresses := map[string]float64{"": 1}, map[string]string{}
	for _, column := range columns {
		next := map[string]float64{}
		for what := range r.sums {
			if to, ok := strings.CutPrefix(what, "step to "); ok {
				for from, share := range at {
					next[to] += share * chance(from, to)
				}
			}
		}
		nodes := pathNode.FindAllStringSubmatch(column, -1)
		for _, node := range nodes {
			addresses[node[2]] = node[1]
			expect(node[1], node[3], next[node[1]])
		}
		ribbons := pathRibbon.FindAllStringSubmatch(column, -1)
		for _, ribbon := range ribbons {
			from, to := addresses[ribbon[1]], addresses[ribbon[2]]
			expect(from+" → "+to, ribbon[3], at[from]*chance(from, to))
		}
		if len(columns) != 4 || len(nodes) == 0 || len(ribbons) == 0 && at[""] == 0 {
			p.t.Fatalf("one of %d columns has %d pages and %d ribbons", len(columns), len(nodes), len(ribbons))
		}
		at = next
	}
}
