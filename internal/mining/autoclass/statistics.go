package autoclass

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/mixed"
)

// statistics are all that the model needs to know of the points, by class.
type statistics struct {
	sizes   []float64
	moments [][]moments   // by class, then number
	levels  [][][]float64 // by class, category, then level
}

type moments struct{ present, missing, sum, squares float64 }

func newStatistics(t mixed.Table, classes int) *statistics {
	s := &statistics{sizes: make([]float64, classes)}
	for range classes {
		var levels [][]float64
		for _, n := range t.Levels {
			levels = append(levels, make([]float64, n))
		}
		s.moments, s.levels = append(s.moments, make([]moments, t.Numbers)), append(s.levels, levels)
	}
	return s
}

func (s *statistics) add(p mixed.Point, class int, weight float64) {
	s.sizes[class] += weight
	moments, levels := s.moments[class], s.levels[class]
	for i, x := range p.Numbers {
		m := &moments[i]
		if math.IsNaN(x) {
			m.missing += weight
			continue
		}
		m.present += weight
		m.sum += weight * x
		m.squares += weight * x * x
	}
	for i, code := range p.Codes {
		levels[i][code] += weight
	}
}

// The priors are conjugate. Every choice among n outcomes has a Dirichlet of
// 1/n each, as in AutoClass. A standardized number has a normal-inverse-gamma.
const (
	meanWeight    = 0.1 // points' worth of belief that a class's mean is 0
	varianceShape = 1.0
	varianceScale = 0.25
)

// A prior adds what depends on the data: a number that is given in steps, as
// an age is, must not let a class gain without end by shrinking onto one value.
type prior struct {
	leastVariance []float64
}

func newPrior(t mixed.Table) *prior {
	const leastDeviation = 0.05
	p := &prior{}
	for i := range t.Numbers {
		var values []float64
		for _, point := range t.Points {
			if x := point.Numbers[i]; !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		slices.Sort(values)
		values = slices.Compact(values)
		deviation := leastDeviation
		if n := len(values); n > 1 {
			step := (values[n-1] - values[0]) / float64(n-1)
			deviation = max(deviation, step/2)
		}
		p.leastVariance = append(p.leastVariance, deviation*deviation)
	}
	return p
}

// posterior updates the normal-inverse-gamma.
func (m moments) posterior() (mean, shape, scale float64) {
	mean = m.sum / (m.present + meanWeight)
	return mean, varianceShape + m.present/2, varianceScale + max(0, m.squares-mean*m.sum)/2
}

// estimate returns the most probable parameters: in log odds for the choices,
// which keeps every outcome possible.
func (p *prior) estimate(s *statistics) *Model {
	classes := len(s.sizes)
	m := &Model{LogWeights: logShares(s.sizes), Normals: make([][]Normal, len(s.moments[0]))}
	for _, counts := range s.levels[0] {
		m.LogLevels = append(m.LogLevels, make([]float64, len(counts)*classes))
	}
	for c := range classes {
		for i, moments := range s.moments[c] {
			mean, shape, scale := moments.posterior()
			variance := max(scale/(shape+1.5), p.leastVariance[i])
			logs := logShares([]float64{moments.present, moments.missing})
			m.Normals[i] = append(m.Normals[i], Normal{
				Mean: mean, Sharpness: 1 / (2 * variance),
				LogPeak: logs[0] - math.Log(2*math.Pi*variance)/2, LogMissing: logs[1],
			})
		}
		for i, counts := range s.levels[c] {
			for level, l := range logShares(counts) {
				m.LogLevels[i][level*classes+c] = l
			}
		}
	}
	return m
}

func logShares(counts []float64) []float64 {
	total, logs := 1.0, make([]float64, len(counts))
	for _, n := range counts {
		total += n
	}
	for i, n := range counts {
		logs[i] = math.Log((n + 1/float64(len(counts))) / total)
	}
	return logs
}

// logComplete is the log likelihood of points whose classes are as s has them.
func (m *Model) logComplete(s *statistics) (sum float64) {
	for c, size := range s.sizes {
		sum += size * m.LogWeights[c]
		for i, x := range s.moments[c] {
			n := m.Normals[i][c]
			spread := x.squares - 2*n.Mean*x.sum + n.Mean*n.Mean*x.present
			sum += x.missing*n.LogMissing + x.present*n.LogPeak - spread*n.Sharpness
		}
		for i, counts := range s.levels[c] {
			for level, count := range counts {
				sum += count * m.LogLevels[i][level*len(s.sizes)+c]
			}
		}
	}
	return sum
}

// logMarginal is logComplete with the parameters integrated out.
func (s *statistics) logMarginal() float64 {
	sum := logDirichlet(s.sizes)
	for c := range s.sizes {
		for _, x := range s.moments[c] {
			_, shape, scale := x.posterior()
			sum += logDirichlet([]float64{x.present, x.missing}) +
				logGamma(shape) - logGamma(varianceShape) +
				varianceShape*math.Log(varianceScale) - shape*math.Log(scale) +
				(math.Log(meanWeight/(meanWeight+x.present))-x.present*math.Log(2*math.Pi))/2
		}
		for _, counts := range s.levels[c] {
			sum += logDirichlet(counts)
		}
	}
	return sum
}

// logDirichlet is the log probability of one sequence with these counts.
func logDirichlet(counts []float64) (sum float64) {
	each, total := 1/float64(len(counts)), 1.0
	for _, n := range counts {
		sum += logGamma(n+each) - logGamma(each)
		total += n
	}
	return sum - logGamma(total)
}

func logGamma(x float64) float64 {
	l, _ := math.Lgamma(x)
	return l
}
