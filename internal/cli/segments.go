package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/usher/internal/model"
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
	var method, sweep, allRounds bool
	c := &cobra.Command{
		Use:   "segments",
		Short: "Describe the segments of visitors, and with --method how they were found",
		Args:  cobra.NoArgs,
		RunE: a.withModel(func(_ context.Context, s *service.Site, _ []string) error {
			e := s.Engine()
			return output(a, segmentsResult{report.Of(e).SegmentCards(), e.Model.Segments.Report}, func(p printer, r segmentsResult) {
				if showSegments(p, r); !method && !sweep && !allRounds {
					p.line("")
					p.paragraph("To see how they were found and tested, run: " + a.command("segments --method"))
					return
				}
				showColumns(p, r.Report.Attributes)
				showClustering(p, r.Report)
				showTrials(p, r.Report)
				showRounds(p, r.Report, allRounds)
				if sweep {
					showSweep(p, r.Report.Sweep)
				}
			})
		}),
	}
	c.Flags().BoolVar(&method, "method", false, "show how the segments were found and tested")
	c.Flags().BoolVar(&sweep, "sweep", false, "also show how many users the paper's rule moves, for initial weights from 0 to 3")
	c.Flags().BoolVar(&allRounds, "rounds", false, "also show where each class's members went in every round")
	return a.reports(c)
}

func showSegments(p printer, r segmentsResult) {
	p.heading("Segments")
	for _, words := range slices.Concat([]string{r.Report.Verdict}, r.Report.Alerts, r.Report.Notices) {
		p.paragraph(words)
	}
	for _, change := range r.Report.Changes {
		p.paragraph(change.String() + ".")
	}
	for _, card := range r.Segments {
		p.heading("%s  %s: %s, %s", card.ID, card.Name, count(card.Size, "person", "people"), percent(card.Share))
		p.table("ll", slices.Concat(
			labelled("stands out by", card.Traits...), labelled("results", report.Results(card.Group)...), labelled("when tested", card.Predicts()),
			labelled("typical categories", strings.Join(card.Categories, "; ")), labelled("typical pages", addresses(card.Pages, 3, "  ")),
		)...)
	}
	if len(r.Report.Unplaced) > 0 {
		p.heading("In no segment")
		var rows [][]string
		for _, group := range r.Report.Unplaced {
			size := count(group.Size, "person", "people") + ", " + percent(group.Share)
			rows = append(rows, labelled(group.Why, append([]string{size}, report.Results(group.Group)...)...)...)
		}
		p.table("ll", rows...)
	}
}

// labelled makes a row of each line that says anything, with the label on the first.
func labelled(label string, lines ...string) (rows [][]string) {
	for _, line := range lines {
		if line != "" {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	return rows
}

// explainSegmentsExport says why an export will name no segment.
func (a *app) explainSegmentsExport(m *model.Model) {
	switch {
	case len(m.Segments.Segments) == 0:
		a.messages.paragraph(m.Segments.Report.Verdict)
	case len(m.Segments.Users) == 0:
		a.messages.paragraph("This export lists users, and the people in this site's segments are all visitors who never signed in. " +
			"A visitor's segment is in each answer that they get, and " + a.command("segments") + " describes them all.")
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
	p.heading("Initial classes: %s", map[string]string{site.AutoClass: "by AutoClass", site.RPCL: "by RPCL", "": "none"}[r.Method])
	p.paragraph("Why: " + r.MethodWhy + ".")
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

func showTrials(p printer, r segments.Report) {
	trials := report.Trials(&r)
	if len(trials) == 0 {
		return
	}
	p.heading("How well each grouping predicts people's later choices (mean log-likelihood ratio: 0 is no help, higher is better; * was chosen)")
	var rows [][]string
	for _, trial := range trials {
		mark := " "
		if trial.Chosen {
			mark = "*"
		}
		rows = append(rows, []string{trial.Name, fmt.Sprintf("%s %6.3f", mark, trial.Gain)})
	}
	p.table("ll", rows...)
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
