package features

import (
	"math"

	"example.com/usher/internal/site"
)

// decayed holds a page's views, forgotten at four rates. The rates go by the site's
// views rather than by time, so they suit a quiet site as they do a busy one.
type decayed [4]float32

// The half-lives, in views of the whole site.
const (
	momentLife = 25
	shortLife  = 200
	mediumLife = 1600
	longLife   = 12800
)

// after returns what is left of h once the site has had so many more views.
func (h decayed) after(views int64) decayed {
	n := float32(views)
	return decayed{h[0] * halve(n/momentLife), h[1] * halve(n/shortLife), h[2] * halve(n/mediumLife), h[3] * halve(n/longLife)}
}

func (h decayed) plusOne(fresh bool) decayed {
	return decayed{h[0] + flag(fresh), h[1] + flag(fresh), h[2] + 1, h[3] + 1}
}

// halve is 2 to the power of -times, to within 0.02%, at a fraction of math.Exp2's cost.
func halve(times float32) float32 {
	if times > 60 {
		return 0
	}
	whole := int32(times)
	part := times - float32(whole)
	return math.Float32frombits(uint32(127-whole)<<23) * (1 + part*(-0.69315+part*(0.23985+part*(-0.05325+part*0.00655))))
}

// decayedTotal is what so many events in a row add up to, for a half-life.
func decayedTotal(events int64, life float32) float32 {
	return 1 + life/math.Ln2*(1-halve(float32(events)/life))
}

func decayedTotals(events int64) decayed {
	return decayed{decayedTotal(events, momentLife), decayedTotal(events, shortLife), decayedTotal(events, mediumLife), decayedTotal(events, longLife)}
}

// trend is how far a page's latest events exceed what its own past would have led one to expect,
// in standard deviations, over whichever span shows it most. It is 0 where that may be chance.
func trend(d decayed, events int64) (most float32) {
	const least = 2
	totals := decayedTotals(events)
	for span := 1; span < len(d)-1; span++ {
		past := max(d[span+1]-d[span], 0) / max(totals[span+1]-totals[span], 1)
		expected := past * totals[span]
		if z := (d[span] - expected) / sqrt(expected+2); z > least && totals[span+1] > 2*totals[span] {
			most = max(most, z)
		}
	}
	return most
}

// Trend is above 0 for a page whose views are rising.
func (c *Counts) Trend(id site.PageID) float32 {
	page := c.page(id)
	return trend(page.Decayed.after(c.Recent.Total-page.Last), c.Recent.Total)
}

// Popularity is a page's share of the views, with recent ones counting for more.
func (c *Counts) Popularity(id site.PageID) float32 {
	page := c.page(id)
	idle := float32(c.Recent.Total - page.Last)
	return (page.Decayed[2]*halve(idle/mediumLife) + page.Decayed[3]*halve(idle/longLife)/4) / (decayedTotal(c.Recent.Total, mediumLife) + decayedTotal(c.Recent.Total, longLife)/4)
}
