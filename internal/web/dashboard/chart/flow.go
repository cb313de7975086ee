package chart

import (
	"fmt"
	"slices"
)

// A Node is a box in a flow diagram.
type Node struct {
	Label, Value string
	Link, Hint   string // empty where the node leads nowhere
}

// A Stage is a column of nodes.
type Stage struct {
	Title string
	Nodes []Node
	// Flows holds the amounts from each node of the stage before to each of these.
	Flows [][]float64
}

// A Flow is a diagram laid out. Its columns are centred, and as high as Rows nodes at most.
type Flow struct {
	Title  string
	Rows   int
	Stages []Gap
}

// A Gap is a stage with the ribbons that lead to it, in a box of 100 by Rows.
type Gap struct {
	Stage
	Ribbons []Ribbon
	Margin  int // in half rows, above its nodes and again below them
}

// A Ribbon joins two nodes.
type Ribbon struct{ Path, Title string }

const (
	fullRibbon  = 0.72 // of a row: all that passes the busiest node of a gap
	leastRibbon = 0.015
)

// NewFlow lays out a Sankey diagram with nodes of one size, which leaves room
// for their names however unequal they are. Each gap has a scale of its own, or
// the late ones would vanish on a site where most sessions are short.
func NewFlow(title string, stages []Stage, format func(float64) string) *Flow {
	f := &Flow{Title: title}
	for _, stage := range stages {
		f.Rows = max(f.Rows, len(stage.Nodes))
	}
	for i, stage := range stages {
		gap := Gap{Stage: stage, Margin: f.Rows - len(stage.Nodes)}
		if i > 0 {
			gap.Ribbons = f.ribbons(stages[i-1].Nodes, stage, format)
		}
		f.Stages = append(f.Stages, gap)
	}
	return f
}

func (f *Flow) ribbons(before []Node, stage Stage, format func(float64) string) (ribbons []Ribbon) {
	out, in := make([]float64, len(before)), make([]float64, len(stage.Nodes))
	for from, row := range stage.Flows {
		for to, amount := range row {
			out[from], in[to] = out[from]+amount, in[to]+amount
		}
	}
	busiest := slices.Max(slices.Concat(out, in, []float64{0}))
	if busiest == 0 {
		return nil
	}
	scale := fullRibbon / busiest
	left, right := f.edges(out, scale), f.edges(in, scale)
	for from, row := range stage.Flows {
		for to, amount := range row {
			a, b, thick := left[from], right[to], amount*scale
			left[from], right[to] = a+thick, b+thick
			if thick < leastRibbon {
				continue
			}
			ribbons = append(ribbons, Ribbon{
				Path:  fmt.Sprintf("M0 %.3fC50 %.3[1]f 50 %.3f 100 %.3[2]fV%.3fC50 %.3[3]f 50 %.3f 0 %.3[4]fZ", a, b, b+thick, a+thick),
				Title: before[from].Label + " → " + stage.Nodes[to].Label + ": " + format(amount),
			})
		}
	}
	return ribbons
}

// edges finds where the first ribbon of each node of a column begins.
func (f *Flow) edges(totals []float64, scale float64) []float64 {
	tops := make([]float64, len(totals))
	for i, total := range totals {
		tops[i] = float64(f.Rows-len(totals))/2 + float64(i) + 0.5 - total*scale/2
	}
	return tops
}
