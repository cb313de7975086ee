package segments_test

import (
	"fmt"
	"testing"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/simulate"
)

func TestThePapersExperiment(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			a := simulate.New(simulate.Paper(seed))
			m := train(t, a.Input)
			r, foundSeven := m.Report, 0
			for _, c := range r.Candidates {
				if c.Best && c.Found == simulate.Classes {
					foundSeven++
				}
			}
			if foundSeven != 2 || len(m.Segments) != simulate.Classes {
				t.Errorf("%d segments, from %+v", len(m.Segments), r.Candidates)
			}
			if len(r.Rounds) != 4 {
				t.Fatalf("%d rounds", len(r.Rounds))
			}
			for i, round := range r.Rounds[1:] {
				if round.Moved >= r.Rounds[i].Moved {
					t.Errorf("round %d moved %v, after %v", i+2, round.Moved, r.Rounds[i].Moved)
				}
			}
			initial, current := a.Placed(m)
			if first, last := simulate.Right(a.Truth, initial), simulate.Right(a.Truth, current); first > 0.8 || last < 0.95 {
				t.Errorf("%.3f are right at first, and %.3f at last", first, last)
			}
			if first, last := r.Sweep[0], r.Sweep[len(r.Sweep)-1]; first.InitialWeight != 0 || first.Moved[0] < 0.25 ||
				last.InitialWeight != 3 || last.Outcome != reclassify.Frozen {
				t.Errorf("the sweep is %+v", r.Sweep)
			}
		})
	}
}

func TestOverlappingTastesNeitherCollapseNorFreeze(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			a := simulate.New(simulate.Overlapping(seed))
			a.Settings = small(0, 0).Settings
			m := train(t, a.Input)
			_, current := a.Placed(m)
			if o := m.Report.Outcome; o == reclassify.Collapsed || o == reclassify.Frozen ||
				len(m.Segments) != simulate.Classes || simulate.Right(a.Truth, current) < 0.85 {
				t.Errorf("%s, with %d segments and %.3f right", o, len(m.Segments), simulate.Right(a.Truth, current))
			}
			if published := m.Report.Trials[len(m.Report.Trials)-1]; published.Outcome != reclassify.Frozen {
				t.Errorf("the published rule no longer freezes here, so the test is too easy: %+v", published)
			}
		})
	}
}
