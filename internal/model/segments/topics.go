package segments

import (
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func (t *Topics) hasCategory(page site.PageID) bool {
	return t.OfPage != nil && page != site.NoPage && len(t.OfPage(page)) > 0
}

func (t *Topics) ofPage(page site.PageID, each func(reclassify.Topic)) {
	if t.OfPage == nil || page == site.NoPage {
		return
	}
	resource := reclassify.Article
	if t.Kind != nil && t.Kind(page) == site.Directory {
		resource = reclassify.Directory
	}
	for _, category := range t.OfPage(page) {
		each(reclassify.TopicOf(category, resource))
	}
}

// tellingViews is how many of a person's views their taste is judged by.
const tellingViews = 50

func latest(trail site.Trail) site.Trail { return trail[max(0, len(trail)-tellingViews):] }

// likeliest returns the taste that best explains a trail. ok is false if the
// tastes know none of its categories.
func (t *Topics) likeliest(m reclassify.Mixture, trail site.Trail) (taste int, ok bool) {
	if m.Tastes.Topics == 0 {
		return 0, false
	}
	var room [maxClasses]float64
	logs := append(room[:0], m.LogWeights...)
	for _, step := range trail {
		t.ofPage(step.Page, func(topic reclassify.Topic) {
			if int(topic) < m.Tastes.Topics {
				m.Tastes.AddTo(logs, topic, 1)
				ok = true
			}
		})
	}
	return softmax.Best(logs), ok
}

// requests reports all that a person asked for, once for each of its categories.
func (t *Topics) requests(p *session.Person, each func(site.Time, reclassify.Topic)) {
	for _, step := range p.Trail {
		t.ofPage(step.Page, func(topic reclassify.Topic) { each(step.Time, topic) })
	}
	for _, action := range p.Actions {
		if action.Type == site.Query && t.OfQuery != nil {
			for _, category := range t.OfQuery(action.Name) {
				each(action.Time, reclassify.TopicOf(category, reclassify.Query))
			}
		}
	}
}

// remembering returns topics that look each query up only once.
func (t Topics) remembering() Topics {
	if ofQuery := t.OfQuery; ofQuery != nil {
		known := map[string][]int{}
		t.OfQuery = func(words string) []int {
			categories, ok := known[words]
			if !ok {
				categories = ofQuery(words)
				known[words] = categories
			}
			return categories
		}
	}
	return t
}
