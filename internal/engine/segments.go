package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// Segment names the model's segment of that index, as the owner would have it.
func (e *Engine) Segment(index int) *Segment {
	s := &e.Model.Segments.Segments[index]
	return &Segment{s.ID, cmp.Or(e.Settings.Segments.Names[s.ID], s.Name)}
}

func (e *Engine) segmentIndex(id string) int {
	return slices.IndexFunc(e.Model.Segments.Segments, func(s segments.Segment) bool { return s.ID == id })
}

// segment goes by a user's registration and requests, then by what the trail
// is about, and failing that by how it moves.
func (q *query) segment(user *site.User) *Segment {
	e, segments := q.engine, q.engine.Model.Segments
	if id := q.request.Segment; id != "" {
		return e.Segment(e.segmentIndex(id))
	}
	if user.ID != "" {
		if _, current, ok := segments.OfUser(*user); ok {
			return e.Segment(current)
		}
	}
	if index, ok := segments.OfCategories(q.trail, e.topics); ok {
		return e.Segment(index)
	}
	cluster := q.ranking.Cluster
	if !q.started {
		cluster = e.Model.Navigation.ClusterOf(q.trail)
	}
	if index, ok := segments.OfCluster(cluster); ok {
		return e.Segment(index)
	}
	return nil
}

// clusterOf finds the largest navigation cluster that belongs to a segment,
// counted from 1. It is 0 where there is none, or no segment was asked for.
func (e *Engine) clusterOf(segmentID string) (int, error) {
	if segmentID == "" {
		return 0, nil
	}
	wanted := e.segmentIndex(segmentID)
	if wanted < 0 {
		return 0, site.Errorf(site.ErrInvalid, "the site has no segment %q", segmentID)
	}
	for cluster := range e.Model.Navigation.Clusters {
		if index, ok := e.Model.Segments.OfCluster(cluster); ok && index == wanted {
			return cluster + 1, nil
		}
	}
	return 0, nil
}

// SegmentOf is the segment of the person whose profile this is, or nil.
func (e *Engine) SegmentOf(p *Profile) *Segment {
	q := e.begin(&Request{}, p)
	defer q.end()
	return q.segment(&p.User)
}
