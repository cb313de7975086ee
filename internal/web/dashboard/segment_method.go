package dashboard

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/dashboard/chart"
)

// A segmentMethodPage shows how the segments came about, with the paper's tables.
type segmentMethodPage struct {
	*call
	Cards  []report.SegmentCard
	Report *segments.Report
	Trials []report.Trial

	CIndex, Moved, Sweep *chart.Plot
	Sizes                []sizeRow
	Round                *roundTable
}

// A sizeRow is a class with the bars of its two sizes.
type sizeRow struct {
	segments.Class
	Name                    string
	BeforeWidth, AfterWidth float64
}

// A roundTable is one round's transition matrix.
type roundTable struct {
	Number  int
	Numbers []int // of all rounds
	segments.Round
	Rows []transitionRow
}

type transitionRow struct {
	ID, Name string
	Cells    []transition
}

type transition struct {
	Share float64
	Users int
	Heat  int // from 0 to 5
}

func showSegmentMethod(c *call) error {
	r := &c.Engine.Model.Segments.Report
	v := segmentMethodPage{call: c, Cards: report.Of(c.Engine).SegmentCards(), Report: r, Trials: report.Trials(r), CIndex: plotCIndex(r.Candidates)}
	if len(r.Rounds) > 0 {
		asked, _ := strconv.Atoi(c.Asked("round"))
		v.Sizes, v.Round = v.sizes(), v.round(max(1, min(asked, len(r.Rounds))))
		v.Moved, v.Sweep = plotMoved(r.Rounds), plotSweep(r.Sweep)
	}
	return c.render("segment-method", v)
}

// Method says how the initial classes were found, and why so.
func (v segmentMethodPage) Method() string {
	if v.Report.Method == "" {
		return "There are no initial classes, since " + v.Report.MethodWhy + "."
	}
	return methodName(v.Report.Method) + " clustered the registrations: " + v.Report.MethodWhy + "."
}

func methodName(method string) string {
	if method == site.RPCL {
		return "RPCL"
	}
	return "AutoClass"
}

func (v segmentMethodPage) nameOf(id string) string {
	if i := slices.IndexFunc(v.Cards, func(card report.SegmentCard) bool { return card.ID == id }); i >= 0 {
		return v.Cards[i].Name
	}
	return ""
}

func (v segmentMethodPage) sizes() (rows []sizeRow) {
	largest := 0.0
	for _, class := range v.Report.Classes {
		largest = max(largest, float64(class.Before), float64(class.After))
	}
	for _, class := range v.Report.Classes {
		rows = append(rows, sizeRow{class, v.nameOf(class.ID), chart.Width(float64(class.Before), largest), chart.Width(float64(class.After), largest)})
	}
	return rows
}

func (v segmentMethodPage) round(n int) *roundTable {
	round := &roundTable{Number: n, Round: v.Report.Rounds[n-1]}
	for i := range v.Report.Rounds {
		round.Numbers = append(round.Numbers, i+1)
	}
	for from, shares := range round.Transitions {
		id := v.Report.Classes[from].ID
		row := transitionRow{ID: id, Name: v.nameOf(id)}
		for to, share := range shares {
			// The root brings out the small shares off the diagonal, which are the news.
			row.Cells = append(row.Cells, transition{share, round.Moves[from][to], int(math.Ceil(5 * math.Sqrt(share)))})
		}
		round.Rows = append(round.Rows, row)
	}
	return round
}

func plotCIndex(candidates []segments.Candidate) *chart.Plot {
	if len(candidates) == 0 {
		return nil
	}
	tried := map[int]bool{}
	for _, c := range candidates {
		tried[c.Classes] = true
	}
	counts := slices.Sorted(maps.Keys(tried))
	l := chart.Lines{Title: "C index by class count", Across: "Classes", Format: decimal}
	for _, classes := range counts {
		l.Labels = append(l.Labels, strconv.Itoa(classes))
	}
	for _, method := range []string{site.AutoClass, site.RPCL} {
		s, ran := chart.Series{Name: methodName(method), Values: slices.Repeat([]float64{math.NaN()}, len(counts))}, false
		for _, c := range candidates {
			if at := slices.Index(counts, c.Classes); c.Method == method {
				if s.Values[at], ran = c.CIndex, true; c.Chosen {
					s.Ring = at + 1
				}
			}
		}
		if ran {
			l.Series = append(l.Series, s)
		}
	}
	return l.Plot()
}

func shortPercent(share float64) string { return decimal(math.Round(1e4*share)/100) + "%" }

func plotMoved(rounds []segments.Round) *chart.Plot {
	l := chart.Lines{Title: "Share moved in each round", Across: "Round to", Format: shortPercent, Series: []chart.Series{{Name: "Changed class"}}}
	for _, round := range rounds {
		l.Labels = append(l.Labels, round.End.UTC().Format("2 Jan"))
		l.Series[0].Values = append(l.Series[0].Values, round.Moved)
	}
	return l.Plot()
}

// plotSweep draws the first, the second and the last round, against the initial weight.
func plotSweep(trials []segments.Trial) *chart.Plot {
	rounds := 0
	l := chart.Lines{Title: "Share moved by initial weight", Across: "Weight", Format: shortPercent}
	for _, trial := range trials {
		l.Labels, rounds = append(l.Labels, decimal(trial.InitialWeight)), max(rounds, len(trial.Moved))
	}
	if rounds == 0 {
		return nil
	}
	for _, round := range slices.Compact([]int{1, min(2, rounds), rounds}) {
		s := chart.Series{Name: "Round " + strconv.Itoa(round)}
		for _, trial := range trials {
			moved := math.NaN()
			if round <= len(trial.Moved) {
				moved = trial.Moved[round-1]
			}
			s.Values = append(s.Values, moved)
		}
		l.Series = append(l.Series, s)
	}
	return l.Plot()
}
