package chart

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

func format(x float64) string { return fmt.Sprint(x) }

func TestALineBreaksAtAGap(t *testing.T) {
	p := Lines{Labels: []string{"a", "b", "c", "d"}, Series: []Series{{Values: []float64{0, 30, math.NaN(), 15}}}, Format: format}.Plot()
	if got, want := p.Lines[0].Path, "M12.5 100L37.5 0M87.5 50"; got != want {
		t.Errorf("the path is %s, want %s", got, want)
	}
	if got, want := fmt.Sprint(p.Levels), "[{100 0 false} {66.67 10 false} {33.33 20 false} {0 30 false}]"; got != want {
		t.Errorf("the levels are %s, want %s", got, want)
	}
}

func TestAnyValuesFitThePlot(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		unit := rapid.SampledFrom([]float64{1e-9, 0.001, 1, 1000}).Draw(t, "unit")
		var values []float64
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 1e6), 1, maxDotted).Draw(t, "values") {
			values = append(values, unit*float64(n))
		}
		p := Lines{Labels: make([]string, len(values)), Series: []Series{{Values: values}}, Format: format}.Plot()
		if len(p.Levels) < 2 || len(p.Levels) > maxLevels+2 {
			t.Fatalf("%d levels", len(p.Levels))
		}
		for _, dot := range p.Lines[0].Dots {
			if !(dot.Y >= 0 && dot.Y <= 100 && dot.X > 0 && dot.X < 100) {
				t.Fatalf("a dot is at %v", dot)
			}
		}
	})
}

func TestRibbonsLieSideBySide(t *testing.T) {
	stages := []Stage{{Nodes: []Node{{Label: "a"}}}, {Nodes: []Node{{Label: "b"}, {Label: "c"}, {Label: "d"}}, Flows: [][]float64{{3, 1, 0}}}}
	ribbons := NewFlow("", stages, format).Stages[1].Ribbons
	// The one node is in the middle of three rows, so its ribbons fill 1.14 to 1.86.
	if len(ribbons) != 2 || ribbons[0].Title != "a → b: 3" ||
		!strings.HasPrefix(ribbons[0].Path, "M0 1.140") || !strings.HasPrefix(ribbons[1].Path, "M0 1.680") || !strings.HasSuffix(ribbons[1].Path, "0 1.860Z") {
		t.Errorf("the ribbons are %v", ribbons)
	}
}
