package segments

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/site"
)

// publish turns the classes into the model's segments.
func (t *training) publish() {
	m := t.model
	portraits := t.newPortraits(t.classes)
	for i, u := range t.members {
		t.paint(portraits[t.current[i]], u.past)
	}
	var clusters []*portrait
	if t.report.Method == ByTastes {
		t.paintByTaste(portraits)
	} else {
		clusters = t.paintVisitors(portraits)
	}

	var living []int // the class of each segment
	for class, p := range portraits {
		if p.size > 0 {
			living = append(living, class)
		}
	}
	slices.SortStableFunc(living, func(a, b int) int { return cmp.Compare(portraits[b].size, portraits[a].size) })
	if len(living) == 0 {
		t.report.notice("There are no users or visitors to form segments from.")
		m.Ancestry = t.lineage.write()
		return
	}
	ids := t.identify(portraits, living)
	t.reportRounds(ids, portraits)
	m.Ancestry = t.lineage.write()

	// A class without members stands for the one that took its place, or else the largest.
	m.ByClass = make([]int, t.classes)
	ofSegments := make([]*portrait, len(living))
	for segment, class := range living {
		m.ByClass[class], ofSegments[segment] = segment, portraits[class]
		m.Segments = append(m.Segments, Segment{ID: ids[class], Size: portraits[class].size})
	}
	for _, change := range t.changes {
		if change.Kind != reclassify.Split {
			m.ByClass[change.Class] = m.ByClass[change.Other]
		}
	}
	switch t.report.Method {
	case ByNavigation:
		m.ByCluster = m.ByClass
	case ByTastes:
		m.ByCluster, m.Tastes = []int{0}, t.tastes.Only(living)
	default:
		m.ByCluster = likestSegments(clusters, ofSegments)
		if table := demand(ofSegments); sum(table.Values) > 0 {
			m.Tastes.Tastes = table.Tastes()
			for _, s := range m.Segments {
				m.Tastes.LogWeights = append(m.Tastes.LogWeights, math.Log1p(float64(s.Size)))
			}
		}
	}
	t.placeUsers()
	t.describe(ofSegments, living)
}

// paintVisitors returns a portrait of each navigation cluster's visitors. Where
// the clusters are the classes, the visitors join the classes' portraits.
func (t *training) paintVisitors(classes []*portrait) []*portrait {
	clusters, room := classes, len(t.History.People)
	if t.report.Method != ByNavigation {
		clusters, room = t.newPortraits(t.Navigation.Clusters), t.Navigation.Clusters*portraitPeople
	}
	for i := range t.History.People {
		if person := &t.History.People[i]; room > 0 && !person.Key.IsUser() && len(person.Trail) > 0 {
			t.paint(clusters[t.clusterOf(person)], person)
			room--
		}
	}
	return clusters
}

// likestSegments finds, for each cluster, the segment that has the greatest
// share of its members in the cluster and reads most like the cluster's visitors.
func likestSegments(clusters, segments []*portrait) []int {
	likest := make([]int, len(clusters))
	likeness := make([]float64, len(segments))
	for cluster, visitors := range clusters {
		theirs := visitors.byCategory()
		for i, segment := range segments {
			likeness[i] = share(segment.clusters[cluster], sum(segment.clusters))
			for category, own := range segment.byCategory() {
				likeness[i] += math.Sqrt(own * theirs[category])
			}
		}
		likest[cluster] = softmax.Best(likeness)
	}
	return likest
}

// placeUsers records each user's segments. One who has a past but no usable
// attributes is placed as a visitor would be.
func (t *training) placeUsers() {
	type place struct {
		key              site.PersonKey
		initial, current int
	}
	m := t.model
	places := make([]place, 0, len(t.members))
	for i, u := range t.members {
		places = append(places, place{u.key, m.ByClass[t.initial[i]], m.ByClass[t.current[i]]})
	}
	for _, u := range t.others {
		if len(u.past.Trail) > 0 {
			segment, ok := m.OfCategories(u.past.Trail, t.Topics)
			if !ok {
				segment = m.ByCluster[t.clusterOf(u.past)]
			}
			places = append(places, place{u.key, segment, segment})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.key, b.key) })
	for _, p := range places {
		m.Users = append(m.Users, p.key)
		m.Initial, m.Current = append(m.Initial, uint8(p.initial)), append(m.Current, uint8(p.current))
	}
	if n := len(t.others); n > 0 {
		t.report.notice("Users without a usable attribute (%d) are placed by what they read, as visitors are, and are not counted in the sizes.", n)
	}
}
