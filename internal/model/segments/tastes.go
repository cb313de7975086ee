package segments

import (
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/site"
)

const (
	// With fewer than leastPages different pages nobody is placed by their reading, and with
	// fewer than enoughPages only if one class is likelier than all the others together.
	leastPages, enoughPages = 2, 5
	// tellingViews is how many of a visitor's latest views they are judged by.
	tellingViews = 50
)

// Tastes place people by what they read. Their items are the content categories, and then pages.
type Tastes struct {
	Mixture    tastes.Mixture
	Categories int
	Items      []int32     // by page; 0 where it has none
	Ends       []site.Time // of the periods but the last
	Segments   []int       // by class; None for one that is no segment
}

// ofTrail returns the segment that a trail points to, or None, and how many of its pages say anything.
func (t *Tastes) ofTrail(initial int, trail site.Trail, topics Topics) (segment, pages int) {
	if len(t.Segments) == 0 {
		return None, 0
	}
	var room [maxClasses]float64
	var seen [tellingViews]site.PageID
	evidence := room[:len(t.Segments)]
	for _, step := range trail[max(0, len(trail)-tellingViews):] {
		if step.Page != site.NoPage && !slices.Contains(seen[:pages], step.Page) && t.add(evidence, step, topics) {
			seen[pages] = step.Page
			pages++
		}
	}
	if class := t.classOf(initial, evidence, pages); class != None {
		return t.Segments[class], pages
	}
	return None, pages
}

// add goes by the categories of a page that training did not know.
func (t *Tastes) add(evidence []float64, step site.Step, topics Topics) (known bool) {
	period := int32(periodOf(t.Ends, step.Time))
	if int(step.Page) < len(t.Items) && t.Items[step.Page] != 0 {
		t.Mixture.Add(evidence, tastes.Request{Item: t.Items[step.Page], Period: period}, 1)
		return true
	}
	categories := topics.of(step.Page)
	for _, category := range categories {
		if category < t.Categories && !topics.isGuessed(category) {
			t.Mixture.Add(evidence, tastes.Request{Item: categoryItem(category), Period: period}, 1/float64(len(categories)))
			known = true
		}
	}
	return known
}

// classOf returns the class that the evidence of so many pages points to, or None.
func (t *Tastes) classOf(initial int, evidence []float64, pages int) int {
	if pages < leastPages {
		return None
	}
	var room [maxClasses]float64
	posterior := t.Mixture.Prior(room[:0], groupOf(initial))
	for class, e := range evidence {
		posterior[class] += t.Mixture.Evidence * e
	}
	best := softmax.Best(posterior)
	if pages < enoughPages {
		if softmax.Normalize(posterior); posterior[best] < 0.5 || evidence[best] <= 0 {
			return None
		}
	}
	return best
}

// groupOf numbers people by their initial class, and those who have none first.
func groupOf(initial int) int { return initial + 1 }
