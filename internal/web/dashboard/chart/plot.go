// Package chart lays out the dashboard's figures. Places are percentages, so a
// figure stretches to any width while its text keeps its size.
package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Series has one value for each label of its plot. NaN is a gap.
type Series struct {
	Name   string
	Values []float64
	Ring   int // the value to single out, counted from 1
}

// Lines describes a line chart whose values start at zero.
type Lines struct {
	Title  string
	Across string // what the labels are
	Labels []string
	Series []Series
	Format func(float64) string
	Counts bool // the values are whole numbers, and the area under them is shaded
}

// A Plot is Lines laid out.
type Plot struct {
	Title, Across  string
	Lines          []Line
	Levels, Labels []Tick
	Columns        []Column
}

// A Line is drawn in a box of 100 by 100.
type Line struct {
	Name, Path, Area string
	Dots             []Dot
}

// A Dot marks one value.
type Dot struct {
	X, Y float64
	Ring bool
}

// A Tick is a place on an axis.
type Tick struct {
	At    float64
	Text  string
	Minor bool // left out where room is short
}

// A Column is the strip around one label, with each series' value there.
type Column struct {
	X, Left, Width float64
	Label          string
	Values         []string
}

const (
	maxLevels  = 4
	maxLabels  = 7 // or twice as many short ones
	shortLabel = 3
	maxDotted  = 16 // a longer line has no dots
)

// Plot lays the chart out.
func (l Lines) Plot() *Plot {
	p := &Plot{Title: l.Title, Across: l.Across}
	step, levels := l.scale()
	for i := range levels + 1 {
		p.Levels = append(p.Levels, Tick{At: tidy(100 - 100*float64(i)/float64(levels)), Text: l.Format(step * float64(i))})
	}
	width, every := 100/float64(len(l.Labels)), l.labelEvery()
	for i, label := range l.Labels {
		column := Column{X: tidy(width * (float64(i) + 0.5)), Left: tidy(width * float64(i)), Width: tidy(width), Label: label}
		for _, s := range l.Series {
			if math.IsNaN(s.Values[i]) {
				column.Values = append(column.Values, "–")
			} else {
				column.Values = append(column.Values, l.Format(s.Values[i]))
			}
		}
		p.Columns = append(p.Columns, column)
		if i%every == (every-1)/2 {
			p.Labels = append(p.Labels, Tick{column.X, label, len(label) > shortLabel && len(l.Labels) > 3 && len(p.Labels)%2 == 1})
		}
	}
	for _, s := range l.Series {
		p.Lines = append(p.Lines, l.line(s, p.Columns, step*float64(levels)))
	}
	return p
}

// labelEvery is how many columns share one label on the axis.
func (l Lines) labelEvery() int {
	room := 2 * maxLabels
	if slices.ContainsFunc(l.Labels, func(label string) bool { return len(label) > shortLabel }) {
		room = maxLabels
	}
	return (len(l.Labels) + room - 1) / room
}

// scale finds a round step, and how many of them reach the largest value.
func (l Lines) scale() (step float64, levels int) {
	largest := 0.0
	for _, s := range l.Series {
		for _, v := range s.Values {
			if v > largest {
				largest = v
			}
		}
	}
	if largest == 0 {
		return 1, 1
	}
	power := math.Pow(10, math.Floor(math.Log10(largest/maxLevels)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step = factor * power; step*maxLevels >= largest {
			break
		}
	}
	if l.Counts {
		step = max(step, 1)
	}
	return step, int(math.Ceil(largest / step))
}

func (l Lines) line(s Series, columns []Column, top float64) Line {
	line := Line{Name: s.Name}
	var path strings.Builder
	pen := 'M'
	for i, v := range s.Values {
		if math.IsNaN(v) {
			pen = 'M'
			continue
		}
		dot := Dot{columns[i].X, tidy(100 - 100*v/top), s.Ring == i+1}
		fmt.Fprintf(&path, "%c%g %g", pen, dot.X, dot.Y)
		if pen = 'L'; len(columns) <= maxDotted || dot.Ring {
			line.Dots = append(line.Dots, dot)
		}
	}
	if line.Path = path.String(); l.Counts && len(columns) > 1 {
		line.Area = fmt.Sprintf("%sV100H%gZ", line.Path, columns[0].X)
	}
	return line
}

// tidy keeps two decimals, which is finer than a pixel.
func tidy(x float64) float64 { return math.Round(100*x) / 100 }

// Width is the length of a bar for a value, where the largest fills the room.
func Width(value, largest float64) float64 {
	if largest <= 0 {
		return 0
	}
	return tidy(100 * min(value/largest, 1))
}
