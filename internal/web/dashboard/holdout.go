package dashboard

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/dashboard/chart"
)

type holdoutView struct {
	Share    float64 // 0 while it is off
	Since    site.Time
	Effect   *traffic.Effect // nil until a model has measured this very hold-out
	Measures []measureRow
}

type measureRow struct {
	Name, With, Without, Change, Bounds string
	Finding                             traffic.Finding
	Span                                *chart.Span
}

func newHoldoutView(e *engine.Engine) holdoutView {
	since, _ := time.Parse(time.RFC3339, e.Settings.Holdout.Since)
	v := holdoutView{Share: e.Settings.Holdout.Share, Since: site.TimeOf(since)}
	effect := &e.Model.Traffic.Effect
	if v.Share == 0 || effect.Share != v.Share || effect.Since != v.Since {
		return v
	}
	v.Effect = effect
	reach := 0.01 // of the axis: the widest interval, up to a doubling
	for _, m := range effect.Measures {
		if m.Lift != nil {
			reach = min(max(reach, math.Abs(m.Lift.Low), math.Abs(m.Lift.High)), 1)
		}
	}
	for _, m := range effect.Measures {
		row := measureRow{Name: m.Name, With: fmt.Sprintf("%.2f", m.Personalized), Without: fmt.Sprintf("%.2f", m.Plain), Finding: m.Finding}
		if m.Rate {
			row.With, row.Without = percent(m.Personalized), percent(m.Plain)
		}
		if lift := m.Lift; lift != nil {
			row.Change, row.Bounds = fmt.Sprintf("%+.1f%%", 100*lift.Estimate), fmt.Sprintf("%+.1f%% to %+.1f%%", 100*lift.Low, 100*lift.High)
			row.Span = chart.NewSpan(lift.Low, lift.Estimate, lift.High, reach)
		}
		v.Measures = append(v.Measures, row)
	}
	return v
}

func startHoldout(c *call) (string, error) {
	held, err := strconv.Atoi(c.Posted("percent"))
	if err != nil || held < 1 || held > 50 {
		return "", site.Errorf(site.ErrInvalid, "the hold-out must be from 1 to 50 percent")
	}
	return "overview?done=started#holdout", c.set(func(s *site.Settings) { s.Holdout.Share = float64(held) / 100 })
}

func stopHoldout(c *call) (string, error) {
	return "overview?done=stopped#holdout", c.set(func(s *site.Settings) { s.Holdout.Share = 0 })
}
