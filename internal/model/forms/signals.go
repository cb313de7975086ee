package forms

import "slices"

// A guess is a value that a field may get, with the evidence for and against it.
type guess struct {
	column *column
	id     valueID
	// ties are the typed values that it must have been submitted with.
	ties    []typedValue
	prior   float32 // the built-in confidence
	signals []float32
}

func (g *guess) text() string { return g.column.texts[g.id] }

// heldBy reports whether the guess may be taken from a row.
func (g *guess) heldBy(row int) bool { return g.column.cells[row] == g.id && agrees(g.ties, row) }

// unknown is a signal's value where there is nothing to go by.
const unknown = -1

// guesses returns the few values of a field that lead in some respect.
func (s *situation) guesses(c *column, profile fieldProfile) []guess {
	sums, habit := s.study(c)
	var list []guess
	for _, id := range s.leaders(c, sums) {
		g := guess{column: c, id: id}
		var ok bool
		if g.ties, ok = s.ties(c, id); ok {
			g.prior = s.prior(&sums[id], habit)
			g.signals = s.signals(&g, sums, habit, profile)
			list = append(list, g)
		}
	}
	return list
}

// study returns the weight of each of a field's values, and the user's habit in it.
func (s *situation) study(c *column) ([]lenses, habit) {
	sums := make([]lenses, slices.Max(c.cells)+1)
	if only := slices.Min(c.cells); int(only) == len(sums)-1 {
		// Fields that never change are the bulk of a long form, and all alike.
		if s.unchanging == nil {
			s.unchanging = new(s.habitOf(c))
		}
		sums[only] = s.totals
		return sums, *s.unchanging
	}
	for row, id := range c.cells {
		sums[id].add(&s.weights[row])
	}
	return sums, s.habitOf(c)
}

func (s *situation) leaders(c *column, sums []lenses) (ids []valueID) {
	lead := func(weight func(id valueID) float32) {
		best, most := empty, float32(0)
		for id := empty + 1; int(id) < len(sums); id++ {
			if w := weight(id); w > most {
				best, most = id, w
			}
		}
		if best != empty && !slices.Contains(ids, best) {
			ids = append(ids, best)
		}
	}
	for _, lens := range [...]int{lensMatchLatest, lensMatchSettled, lensRecent, lensEver, lensKin} {
		lead(func(id valueID) float32 { return sums[id][lens] })
	}
	// A value leads by the calendar or by its turn only with most of several rows.
	majority := func(weight, total float32) float32 { return weight * one(weight > 1 && 2*weight > total) }
	for _, lens := range [...]int{lensWeekday, lensMonthDay} {
		lead(func(id valueID) float32 { return majority(sums[id][lens], s.totals[lens]) })
	}
	followers, total := make([]float32, len(sums)), float32(0)
	for i := max(len(s.matching)-runLength, 1); i < len(s.matching); i++ {
		if c.cells[s.matching[i-1]] == c.cells[s.matching[len(s.matching)-1]] {
			followers[c.cells[s.matching[i]]]++
			total++
		}
	}
	lead(func(id valueID) float32 { return majority(followers[id], total) })
	return ids
}

// A ratio counts hits among trials.
type ratio struct{ hits, trials float32 }

func (r *ratio) add(weight float32, hit bool) {
	r.hits, r.trials = r.hits+weight*one(hit), r.trials+weight
}

// toward is the ratio after one more trial whose result is the given rate.
func (r ratio) toward(rate float32) float32 { return (r.hits + rate) / (r.trials + 1) }

func (r ratio) value() float32 {
	if r.trials == 0 {
		return unknown
	}
	return r.hits / r.trials
}

// A habit is how steady one user's field has been: how often it held what it held...
type habit struct {
	lately, ever ratio // in the entry before
	atThisPace   ratio // likewise, among entries at the present pace
	byPrecedent  ratio // when the typed fields were last the same
	inMatching   ratio // likewise, among matching rows
	whenNovel    ratio // in the entry before, when the typed fields were new
}

func (s *situation) habitOf(c *column) (h habit) {
	for row := 1; row < len(c.cells); row++ {
		w, repeated := &s.weights[row], c.cells[row] == c.cells[row-1]
		h.lately.add(w[lensSettled], repeated)
		h.ever.add(w[lensEver], repeated)
		h.atThisPace.add(w[lensPace], repeated)
		if before := s.precedent[row]; before >= 0 {
			h.byPrecedent.add(w[lensEver], c.cells[row] == c.cells[before])
			h.inMatching.add(w[lensMatchSettled], c.cells[row] == c.cells[before])
		} else {
			h.whenNovel.add(w[lensNovel], repeated)
		}
	}
	return h
}

// prior is the confidence before any training: the value's share of the recent
// matching rows, with one more imagined row that repeats it as often as this user
// repeats the field. So one submission is enough to go from a payee to their
// account, while a blank form needs two that agree.
func (s *situation) prior(sum *lenses, h habit) float32 {
	recent, settled, steady := lensMatchRecent, lensMatchSettled, h.byPrecedent.toward(0.25+0.25*one(len(s.typed) > 0))
	if len(s.matching) == 0 {
		recent, settled, steady = lensRecent, lensSettled, h.whenNovel.toward(0.25)
	}
	held := ratio{(sum[recent] + sum[settled]) / 2, (s.totals[recent] + s.totals[settled]) / 2}
	return held.toward(steady * held.value())
}

// signals lists what the learner sees of a guess. None of it is a value.
func (s *situation) signals(g *guess, sums []lenses, h habit, profile fieldProfile) []float32 {
	x := make([]float32, 0, signalCount)
	sum, last := &sums[g.id], len(s.times)-1
	for lens := range sum {
		x = append(x, ratio{sum[lens], s.totals[lens]}.value())
	}
	var rival, distinct float32
	for id := range sums {
		distinct += one(sums[id][lensMatchEver] > 0)
		if valueID(id) != g.id {
			rival = max(rival, sums[id][lensMatchSettled])
		}
	}
	x = append(x, g.prior, sum[lensEver], sum[lensMatchEver], ratio{rival, s.totals[lensMatchSettled]}.value(),
		ratio{distinct, float32(len(s.matching))}.value(),
		s.totals[lensEver], s.totals[lensMatchEver], s.totals[lensToday], s.totals[lensWeeks], s.totals[lensKin],
		s.totals[lensMonthDay], s.totals[lensNovel]/s.totals[lensEver],
		h.lately.value(), h.ever.value(), h.atThisPace.value(), h.byPrecedent.value(), h.inMatching.value(), h.whenNovel.value(),
		float32(len(s.typed)), float32(len(s.typed)-len(s.given)), s.daysSince(last), profile.repeats, profile.typed)
	x = s.appendRun(x, g, len(s.times), func(i int) int { return i })
	return s.appendRun(x, g, len(s.matching), func(i int) int { return s.matching[i] })
}

const (
	runSignals  = 7
	signalCount = lensCount + 23 + 2*runSignals
	// runLength bounds the rows in which order is studied.
	runLength = 64
)

// appendRun adds how a guess stands in the order of n rows.
func (s *situation) appendRun(x []float32, g *guess, n int, row func(int) int) []float32 {
	if n == 0 {
		return append(x, slices.Repeat([]float32{unknown}, runSignals)...)
	}
	cells := g.column.cells
	latest := cells[row(n-1)]
	var followed ratio // how often the guess came after the field's latest value
	var streak, times float32
	newest, oldest := -1, -1
	for i := n - 1; i >= max(n-runLength, 0); i-- {
		held := cells[row(i)] == g.id
		if held {
			newest, oldest, times = max(newest, i), i, times+1
			streak += one(int(streak) == n-1-i)
		}
		if i > 0 && cells[row(i-1)] == latest {
			followed.add(s.weights[row(i)][lensEver], held)
		}
	}
	rowsSince, daysSince, due := float32(runLength), float32(unknown), float32(unknown)
	if newest >= 0 {
		rowsSince, daysSince = float32(n-1-newest), s.daysSince(row(newest))
		if span := s.daysSince(row(oldest)) - daysSince; span > 0 {
			due = daysSince / (span / (times - 1))
		}
	}
	return append(x, streak, rowsSince, daysSince, due, followed.value(), followed.trials, s.daysSince(row(n-1)))
}
