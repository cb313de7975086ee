package eval

import (
	"math"

	"example.com/usher/internal/model/navigation"
)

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

// calibrate bins clicks by the chance stated for the likeliest page, and returns the mean gap between stated and actual.
func calibrate(clicks []result) (filled []Bin, gap float64) {
	const count = 10
	var bins [count]Bin
	for _, r := range clicks {
		var stated float64
		if len(r.next) > 0 {
			stated = float64(r.next[0].Score)
		}
		bin := &bins[min(int(stated*count), count-1)]
		bin.Clicks++
		bin.Stated += stated
		bin.Actual += r.within(1)
	}
	for i, bin := range bins {
		if n := float64(bin.Clicks); n > 0 {
			gap += math.Abs(bin.Stated-bin.Actual) / float64(len(clicks))
			filled = append(filled, Bin{float64(i) / count, float64(i+1) / count, bin.Clicks, bin.Stated / n, bin.Actual / n})
		}
	}
	return filled, gap
}

func tryPrefetch(tests []test, method navigation.Method, threshold float64) Prefetch {
	var views, clicks, fetches, used float64
	for i := range tests {
		t := &tests[i]
		r, weight := t.results[method], float64(t.Weight)
		// A step by nobody is seen only if they went on, so it stands for the views that ended there too.
		viewed := weight
		if t.Person < 0 {
			viewed /= float64(r.continues)
		}
		views += viewed
		if t.clicked() {
			clicks += weight
		}
		for place, next := range r.next {
			if float64(next.Score*r.continues) > threshold {
				fetches += viewed
				if place+1 == r.place {
					used += weight
				}
			}
		}
	}
	return Prefetch{Threshold: threshold, Caught: used / clicks, Wasted: (fetches - used) / max(fetches, 1), PerView: fetches / views}
}
