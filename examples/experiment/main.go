// Experiment repeats the experiment of Albanese, Picariello, Sansone and
// Sansone (WIDM 2004) on simulated users, and prints the paper's tables.
//
//	go run ./examples/experiment [-seed N] [-users N]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"text/tabwriter"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/segments/simulate"
	"example.com/usher/internal/site"
)

func main() {
	seed := flag.Uint64("seed", 1, "of the simulation")
	users := flag.Int("users", simulate.Paper(0).Users, "how many to simulate")
	flag.Parse()
	log.SetFlags(0)
	if *users < 100 {
		log.Fatal("seven classes need at least 100 users")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	distinct, overlapping := simulate.Paper(*seed), simulate.Overlapping(*seed)
	distinct.Users, overlapping.Users = *users, *users

	fmt.Fprintf(out, "%d simulated users in %d planted classes; %.0f%% of registrations mislead.\n",
		*users, simulate.Classes, 100*distinct.Misleading)
	guide := simulate.New(distinct)
	model := train(guide)
	printCandidates(out, model.Report)
	printRounds(out, model.Report)
	printSweep(out, model.Report)
	printSegments(out, model)
	compareRules(out, "Distinct tastes", guide)
	compareRules(out, "Heavily overlapping tastes", simulate.New(overlapping))
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

func train(a simulate.Site) *segments.Model {
	model, err := segments.Train(context.Background(), a.Input)
	if err != nil {
		log.Fatal(err)
	}
	return model
}

func printCandidates(out io.Writer, r segments.Report) {
	fmt.Fprint(out, "\nC index (the paper's tables 1 and 2)\nmethod\tclasses\tC index\t\n")
	for _, c := range r.Candidates {
		note := c.Refused
		if c.Chosen {
			note = "chosen"
		} else if c.Best {
			note = "this method's best"
		}
		fmt.Fprintf(out, "%s\t%d\t%.4f\t%s\n", c.Method, c.Classes, c.CIndex, note)
	}
}

func printRounds(out io.Writer, r segments.Report) {
	fmt.Fprintf(out, "\nThe rule is %s: %s.\n", r.Rule, r.RuleWhy)
	for i, round := range r.Rounds {
		fmt.Fprintf(out, "\nRound %d moved %.2f%% (tables 3 and 4)\nfrom/to", i+1, 100*round.Moved)
		for _, class := range r.Classes[:len(round.Transitions)] {
			fmt.Fprint(out, "\t", class.ID)
		}
		for from, row := range round.Transitions {
			fmt.Fprint(out, "\n", r.Classes[from].ID)
			for _, share := range row {
				fmt.Fprintf(out, "\t%.3f", share)
			}
		}
		fmt.Fprintln(out)
	}
}

func printSweep(out io.Writer, r segments.Report) {
	fmt.Fprint(out, "\nThe published rule as the initial weight varies (figure 8)\nweight\toutcome\tmoved by round\n")
	for _, trial := range r.Sweep {
		fmt.Fprintf(out, "%.1f\t%s\t%s\n", trial.InitialWeight, trial.Outcome, percentages(trial.Moved))
	}
}

func printSegments(out io.Writer, m *segments.Model) {
	fmt.Fprint(out, "\nSegments (figures 5 and 7)\nid\tbefore\tafter\tname\n")
	before := map[string]int{}
	for _, class := range m.Report.Classes {
		before[class.ID] = class.Before
	}
	for _, s := range m.Segments {
		fmt.Fprintf(out, "%s\t%d\t%d\t%s\n", s.ID, before[s.ID], s.Size, s.Name)
	}
}

func compareRules(out io.Writer, title string, a simulate.Site) {
	fmt.Fprintf(out, "\n%s\nrule\tright at first\tright at last\toutcome\tmoved by round\n", title)
	for _, rule := range []string{site.Auto, site.Published} {
		a.Settings.Rule = rule
		model := train(a)
		initial, current := a.Placed(model)
		var moved []float64
		for _, round := range model.Report.Rounds {
			moved = append(moved, round.Moved)
		}
		if rule == site.Auto {
			rule = "default (" + model.Report.Rule + ")"
		}
		fmt.Fprintf(out, "%s\t%.1f%%\t%.1f%%\t%s\t%s\n", rule,
			100*simulate.Right(a.Truth, initial), 100*simulate.Right(a.Truth, current), model.Report.Outcome, percentages(moved))
	}
}

func percentages(shares []float64) string {
	var texts []string
	for _, share := range shares {
		texts = append(texts, fmt.Sprintf("%5.2f%%", 100*share))
	}
	return strings.Join(texts, "  ")
}
