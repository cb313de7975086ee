package navigation

import (
	"context"
	"math"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// An Evaluation is Accuracy, with how far the stated chances can be trusted.
type Evaluation struct {
	Accuracy
	Calibration      []Bin      `json:"calibration"`       // of the likeliest next page; empty bins are left out
	CalibrationError float64    `json:"calibration_error"` // the mean gap between stated and actual
	Prefetch         []Prefetch `json:"prefetch"`
}

// A Bin holds the clicks for which the stated chance was between From and To.
type Bin struct {
	From   float64 `json:"from"`
	To     float64 `json:"to"`
	Clicks int     `json:"clicks"`
	Stated float64 `json:"stated"`
	Actual float64 `json:"actual"`
}

// Prefetch tells what fetching every page whose chance is above a threshold would have done.
type Prefetch struct {
	Threshold float64 `json:"threshold"`
	Current   bool    `json:"current"`  // it is the site's setting
	Caught    float64 `json:"caught"`   // the share of clicks whose page had been fetched
	Wasted    float64 `json:"wasted"`   // the share of fetches that were not used, those before an exit included
	PerView   float64 `json:"per_view"` // fetches for each page view
}

// Evaluate trains as Train does, and reports on the held-out clicks.
func Evaluate(ctx context.Context, h *session.History, content features.Content, s site.NavigationSettings) (Evaluation, error) {
	t, err := train(ctx, h, content, s)
	if err != nil {
		return Evaluation{}, err
	}
	e := Evaluation{Accuracy: t.model.Accuracy}
	if e.Clicks == 0 {
		return e, nil
	}
	e.calibrate(t.tests, t.model.Method)
	thresholds := []float64{0.05, 0.1, 0.2, 0.3, 0.5, s.Prefetch}
	slices.Sort(thresholds)
	for _, threshold := range slices.Compact(thresholds) {
		p := tryPrefetch(t.tests, t.model.Method, threshold)
		p.Current = threshold == s.Prefetch
		e.Prefetch = append(e.Prefetch, p)
	}
	return e, nil
}

func (e *Evaluation) calibrate(tests []test, method Method) {
	const count = 10
	var bins [count]Bin
	for i := range tests {
		if t := &tests[i]; t.clicked() {
			r := t.results[method]
			bin := &bins[min(int(r.best[0]*count), count-1)]
			bin.Clicks++
			bin.Stated += float64(r.best[0])
			bin.Actual += r.within(1)
		}
	}
	for i, bin := range bins {
		if n := float64(bin.Clicks); n > 0 {
			e.CalibrationError += math.Abs(bin.Stated-bin.Actual) / float64(e.Clicks)
			e.Calibration = append(e.Calibration, Bin{float64(i) / count, float64(i+1) / count, bin.Clicks, bin.Stated / n, bin.Actual / n})
		}
	}
}

func tryPrefetch(tests []test, method Method, threshold float64) Prefetch {
	var views, clicks, fetches, used float64
	for i := range tests {
		t := &tests[i]
		r, weight := t.results[method], float64(t.weight)
		// A step by nobody is seen only if they went on, so it stands for the views that ended there too.
		viewed := weight
		if !t.named {
			viewed /= float64(r.continues)
		}
		views += viewed
		if t.clicked() {
			clicks += weight
		}
		for place, chance := range r.best {
			if float64(chance*r.continues) > threshold {
				fetches += viewed
				if place+1 == r.place {
					used += weight
				}
			}
		}
	}
	return Prefetch{Threshold: threshold, Caught: used / clicks, Wasted: (fetches - used) / max(fetches, 1), PerView: fetches / views}
}
