package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/attribute"
	"example.com/usher/internal/report"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

type segmentsResult struct {
	Segments []report.SegmentCard `json:"segments"`
	Report   segments.Report      `json:"report"`
}

// shownRounds is how many transition matrices are printed without --rounds.
const shownRounds = 4

func (a *app) segmentsCommand() *cobra.Command {
	var sweep, allRounds bool
	c := &cobra.Command{
		Use:   "segments",
		Short: "Describe the segments, and how they came about",
		Args:  cobra.NoArgs,
		RunE: a.withModel(func(_ context.Context, s *service.Site, _ []string) error {
			e := s.Engine()
			return output(a, segmentsResult{report.Of(e).SegmentCards(), e.Model.Segments.Report}, func(p printer, r segmentsResult) {
				showSegments(p, r.Segments)
				showColumns(p, r.Report.Attributes)
				showClustering(p, r.Report)
				showRounds(p, r.Report, allRounds)
				if sweep {
					showSweep(p, r.Report.Sweep)
				}
			})
		}),
	}
	c.Flags().BoolVar(&sweep, "sweep", false, "show the share moved as the initial weight goes from 0 to 3")
	c.Flags().BoolVar(&allRounds, "rounds", false, "show the transition matrix of every round")
	return a.reports(c)
}

func showSegments(p printer, cards []report.SegmentCard) {
	for _, card := range cards {
		p.heading("%s  %s: %s, %s", card.ID, card.Name, count(card.Size, "person", "people"), percent(card.Share))
		var rows [][]string
		label := "stands out by"
		if len(cards) == 1 {
			label = "in all"
		}
		for _, trait := range card.Traits {
			rows, label = append(rows, []string{label, trait}), ""
		}
		rows = append(rows, []string{"own categories", strings.Join(card.Categories, "; ")}, []string{"typical pages", addresses(card.Pages, 3, "  ")})
		p.table("ll", slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" })...)
	}
}

func showColumns(p printer, findings []attribute.Finding) {
	if len(findings) == 0 {
		return
	}
	p.heading("Columns of the registrations")
	rows := [][]string{{"column", "used as", "empty", ""}}
	for _, f := range findings {
		use := "left out"
		if f.Used {
			use = string(f.Type)
		}
		rows = append(rows, []string{short(f.Name), use, percent(f.Missing), f.Note})
	}
	p.table("llrl", rows...)
}

func showClustering(p printer, r segments.Report) {
	methods := map[string]string{site.AutoClass: "AutoClass", site.RPCL: "RPCL", segments.ByNavigation: "navigation", segments.ByTastes: "tastes"}
	p.heading("Initial classes, by %s", methods[r.Method])
	p.paragraph("Why: " + r.MethodWhy + ".")
	if r.Method == segments.ByNavigation && len(r.Classes) > 1 {
		p.paragraph("The classes are the kinds of visitor. Each person counts once, in the kind that fits them best; " +
			"signed-in users may then move by what they read.")
	}
	if r.Method == segments.ByTastes {
		p.paragraph("Each person counts once, in the class likeliest to read their categories, or in the largest if their pages have none. " +
			"Signed-in users start by their first pages, and may then move.")
	}
	for _, notice := range r.Notices {
		p.paragraph(notice)
	}
	showTastes(p, r.Tastes)
	if len(r.Candidates) == 0 {
		return
	}
	p.heading("C index by method and class count (lower is better; * was chosen, - was refused)")
	byCount := map[int][]string{}
	for _, c := range r.Candidates {
		if byCount[c.Classes] == nil {
			byCount[c.Classes] = []string{strconv.Itoa(c.Classes), "", ""}
		}
		mark, column := " ", 1
		if c.Chosen {
			mark = "*"
		} else if c.Refused != "" {
			mark = "-"
		}
		if c.Method == site.RPCL {
			column = 2
		}
		byCount[c.Classes][column] = fmt.Sprintf("%s %.3f", mark, c.CIndex)
	}
	rows := [][]string{{"classes", "AutoClass", "RPCL"}}
	for _, classes := range slices.Sorted(maps.Keys(byCount)) {
		rows = append(rows, byCount[classes])
	}
	p.table("", rows...)
}

func showTastes(p printer, counts []segments.TasteCount) {
	if len(counts) < 2 {
		return
	}
	p.heading("Gain in log likelihood a request, on held-out people (higher is better; * was chosen)")
	rows := [][]string{{"tastes", "gain"}}
	for _, c := range counts {
		mark := " "
		if c.Chosen {
			mark = "*"
		}
		rows = append(rows, []string{strconv.Itoa(c.Classes), fmt.Sprintf("%s %.3f", mark, c.Gain)})
	}
	p.table("", rows...)
}

func showRounds(p printer, r segments.Report, all bool) {
	if len(r.Rounds) == 0 {
		if len(r.Classes) > 1 {
			p.heading("Re-classification: no round yet")
			p.paragraph("Why: " + r.RuleWhy + ".")
		}
		return
	}
	p.heading("Re-classification of %s: %s", count(r.Users, "user", "users"), r.Outcome)
	p.paragraph(fmt.Sprintf("By the %s rule: %s.", r.Rule, r.RuleWhy))
	for _, change := range r.Changes {
		p.paragraph(change.String())
	}
	ids, before, after := []string{""}, []string{"before"}, []string{"after"}
	for _, class := range r.Classes {
		ids, before, after = append(ids, class.ID), append(before, number(class.Before)), append(after, number(class.After))
	}
	p.heading("Sizes")
	p.table("l", ids, before, after)
	p.heading("In each round, a row shows where that class's members went.")
	for i, round := range r.Rounds {
		title := fmt.Sprintf("Round %d, to %s: %.2f%% moved", i+1, day(round.End), 100*round.Moved)
		if i >= shownRounds && !all {
			p.line("%s", title)
			continue
		}
		p.heading("%s", title)
		rows := [][]string{ids[:len(round.Transitions)+1]}
		for from, shares := range round.Transitions {
			row := []string{ids[from+1]}
			for _, share := range shares {
				row = append(row, fmt.Sprintf("%.3f", share))
			}
			rows = append(rows, row)
		}
		p.table("l", rows...)
	}
}

func showSweep(p printer, trials []segments.Trial) {
	p.heading("The published rule: the share moved in each round, by initial weight")
	if len(trials) == 0 {
		p.paragraph("No round has run yet. Rounds need signed-in users' requests.")
	}
	var rows [][]string
	for _, trial := range trials {
		row := []string{fmt.Sprintf("%.2f", trial.InitialWeight), string(trial.Outcome)}
		for _, moved := range trial.Moved[:min(len(trial.Moved), 10)] {
			row = append(row, percent(moved))
		}
		rows = append(rows, row)
	}
	p.table("rl", rows...)
}
