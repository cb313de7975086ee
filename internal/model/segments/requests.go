package segments

import (
	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func (t *Topics) of(page site.PageID) []int {
	if t.OfPage == nil || page == site.NoPage {
		return nil
	}
	return t.OfPage(page)
}

// isGuessed reports whether a category was made from addresses or readers, without reading any page.
// Such a category says no more than the pages' own features do, and may be another in the next training.
func (t *Topics) isGuessed(category int) bool {
	return t.Origins != nil && (t.Origins[category] == content.FromAddress || t.Origins[category] == content.FromReaders)
}

func (t *Topics) isFromText(category int) bool {
	return t.Origins != nil && t.Origins[category] == content.FromText
}

// wanted reports each page that a person viewed, and then each that they bought, liked, rated or put in a cart.
// With mute, it leaves out what is no evidence for other people.
func wanted(p *session.Person, mute bool, each func(site.Time, site.PageID)) {
	for _, step := range p.Trail {
		if step.Page != site.NoPage && !(mute && step.Muted) {
			each(step.Time, step.Page)
		}
	}
	for _, f := range p.Feedback {
		if f.Page != site.NoPage && !(mute && f.Muted) && f.Type != site.Dislike && f.Quantity >= 0 {
			each(f.Time, f.Page)
		}
	}
}

// searched reports the categories of each of a person's queries.
func (t *Topics) searched(p *session.Person, each func(at site.Time, category int)) {
	for _, action := range p.Actions {
		if action.Type == site.Query && t.OfQuery != nil {
			for _, category := range t.OfQuery(action.Name) {
				each(action.Time, category)
			}
		}
	}
}

// requests reports all that a person asked for as the paper counts it: once for each of its categories.
func (t *Topics) requests(p *session.Person, each func(site.Time, reclassify.Topic)) {
	wanted(p, false, func(at site.Time, page site.PageID) {
		resource := reclassify.Article
		if t.Kind != nil && t.Kind(page) == site.Directory {
			resource = reclassify.Directory
		}
		for _, category := range t.of(page) {
			each(at, reclassify.TopicOf(category, resource))
		}
	})
	t.searched(p, func(at site.Time, category int) { each(at, reclassify.TopicOf(category, reclassify.Query)) })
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
