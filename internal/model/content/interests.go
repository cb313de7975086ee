package content

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/kprototypes"
	"example.com/usher/internal/mining/refine"
	"example.com/usher/internal/site"
)

const (
	maxTastes      = 12
	maxTasteSample = 10_000
	// minTasteSize keeps one person's answers from being lent to another.
	minTasteSize = 3
	// tickCost is k-prototypes' gamma. Huang advises a third to two thirds of the
	// numbers' standard deviation, which for answers from 0 to 1 is at most 0.5.
	tickCost = 0.2
)

// clusterTastes finds the preference clusters among the users who answered the questionnaire.
func (t *trainer) clusterTastes() {
	var points []kprototypes.Point
	for _, user := range t.Users {
		if answers, _ := t.formula.answersOf(user.Interests); answers != nil {
			points = append(points, tasteOf(answers))
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	random.Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	points = points[:min(len(points), maxTasteSample)]
	// With as many clusters as there are ways to answer, nobody would have anything to borrow.
	k := min(int(math.Sqrt(float64(len(points))/5)), (len(t.groups)+1)/2, maxTastes)
	found := kprototypes.Fit(points, max(k, 1), tickCost, random)
	t.formula.tastes = kprototypes.Clustering{Gamma: found.Gamma}
	for i, size := range found.Sizes {
		if size >= minTasteSize {
			t.formula.tastes.Prototypes, t.formula.tastes.Sizes = append(t.formula.tastes.Prototypes, found.Prototypes[i]), append(t.formula.tastes.Sizes, size)
		}
	}
}

// answersOf orders a questionnaire by category, with nil for one that shows no
// interest in any. given tells an answer of 0 from none.
func (m *Formula) answersOf(interests site.Interests) (answers []float64, given []bool) {
	if len(interests) == 0 || len(m.categories.groups) == 0 {
		return nil, nil
	}
	answers, given = make([]float64, len(m.categories.groups)), make([]bool, len(m.categories.groups))
	for name, interest := range interests {
		if c, ok := m.categories.Named(name); ok && interest >= 0 {
			answers[c], given[c] = max(answers[c], min(interest, 1)), true
		}
	}
	if slices.Max(answers) == 0 {
		return nil, nil
	}
	return answers, given
}

// tasteOf describes answers by their strengths, and by which are ticked at all.
func tasteOf(answers []float64) kprototypes.Point {
	ticked := make([]int, len(answers))
	for c, answer := range answers {
		ticked[c] = int(math.Ceil(answer))
	}
	return kprototypes.Point{Numbers: answers, Labels: ticked}
}

// refinedAnswers is answersOf with the gaps filled from the nearest preference cluster.
func (m *Formula) refinedAnswers(interests site.Interests) (refined []float64, given []bool) {
	answers, given := m.answersOf(interests)
	if answers == nil || len(m.tastes.Prototypes) == 0 {
		return answers, given
	}
	refined = slices.Clone(answers)
	trained := len(m.tastes.Prototypes[0].Numbers) // Put may have added categories since
	cluster, _ := m.tastes.Nearest(tasteOf(answers[:trained]))
	refine.Refine(refined[:trained], m.tastes.Prototypes[cluster].Numbers)
	for c := range refined {
		if given[c] {
			refined[c] = answers[c] // someone who said "not interested" meant it
		}
	}
	return refined, given
}

const (
	readingPages = 8   // how many of the latest pages show a person's interests
	readingDecay = 0.8 // the weight of each, against the one after it
)

// reading appends the latest pages of a trail that have text, but for the current
// one, with their weights. A directory resembles all that it lists, and not just
// what the person chose there, so directories count only until they reach an article.
func (m *Formula) reading(trail site.Trail, current site.PageID, pages []site.ScoredPage) []site.ScoredPage {
	weight, choseArticle := float32(1), m.texts.document(current).isArticle()
	for _, step := range slices.Backward(trail) {
		d := m.texts.document(step.Page)
		again := slices.ContainsFunc(pages, func(p site.ScoredPage) bool { return p.Page == step.Page })
		if choseArticle = choseArticle || d.isArticle(); again || step.Page == current || len(d.Terms) == 0 || d.Directory && choseArticle {
			continue
		}
		if pages = append(pages, site.ScoredPage{Page: step.Page, Score: weight}); len(pages) == readingPages {
			break
		}
		weight *= readingDecay
	}
	return pages
}
