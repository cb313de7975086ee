package tastes

import "math"

// A Mean is that of some numbers, one from each person.
type Mean struct{ Count, Sum, Squares float64 }

// Add takes in one more number.
func (m *Mean) Add(x float64) { *m = Mean{m.Count + 1, m.Sum + x, m.Squares + x*x} }

// Value is 0 if there are no numbers.
func (m Mean) Value() float64 { return m.Sum / max(m.Count, 1) }

// Deviation is the numbers' standard deviation.
func (m Mean) Deviation() float64 {
	return math.Sqrt(max(0, m.Squares/max(m.Count, 1)-m.Value()*m.Value()))
}

// Error is the standard error of Value.
func (m Mean) Error() float64 { return m.Deviation() / math.Sqrt(max(m.Count-1, 1)) }

// With returns the mean of both sets of numbers.
func (m Mean) With(more Mean) Mean {
	return Mean{m.Count + more.Count, m.Sum + more.Sum, m.Squares + more.Squares}
}

// Without returns the mean of the numbers that are not in a part of them.
func (m Mean) Without(part Mean) Mean {
	return Mean{m.Count - part.Count, m.Sum - part.Sum, m.Squares - part.Squares}
}

// A Score says how much better a person's class predicts their held-out requests
// than everyone's habits at the time do, in nats a request. Each person counts once.
type Score struct {
	All     Mean
	ByClass []Mean
}

// Score estimates the classes from the people's earlier requests, and tests them on the later ones of those who have any.
// Weak tastes are best predicted with much doubt, so it tries several degrees of it.
func (c *Corpus) Score(earlier, later []Person, classOf []int, classes int) (best Score) {
	members := Wholly(classOf, classes)
	for doubt := float32(Doubt); doubt <= 64*Doubt; doubt *= 8 {
		m, score := c.Estimate(earlier, members, doubt), Score{ByClass: make([]Mean, classes)}
		for i, p := range later {
			if len(p.Requests) == 0 {
				continue
			}
			gain := 0.0
			if class := classOf[i]; class >= 0 {
				gain = m.evidence(p.Requests, class)/float64(len(p.Requests)) + c.spent(m, earlier[i].Requests, class)
				score.ByClass[class].Add(gain)
			}
			score.All.Add(gain)
		}
		if best.ByClass != nil && score.All.Sum <= best.All.Sum {
			break
		}
		best = score
	}
	return best
}

// spent allows for the items that someone has asked for, and so can't ask for again. Without it, a
// class that is known by one page would be marked down for expecting that page a second time.
func (c *Corpus) spent(m *Mixture, earlier []Request, class int) float64 {
	const most = 0.9
	var ofAll, ofClass float64
	for i, r := range earlier {
		ofAll += float64(c.popular[r.Item])
		ofClass += float64(c.popular[r.Item]) * math.Exp(m.evidence(earlier[i:i+1], class))
	}
	return math.Log((1 - min(ofAll, most)) / (1 - min(ofClass, most)))
}

// evidence is the logarithm of how much likelier some requests are from a class than from just anyone.
func (m *Mixture) evidence(requests []Request, class int) (sum float64) {
	for _, r := range requests {
		sum += float64(m.Items.Row(int(r.Item))[class] - m.Periods.Row(int(r.Period))[class])
	}
	return sum
}
