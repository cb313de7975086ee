package segments

import (
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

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
