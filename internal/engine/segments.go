package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// Segment names the model's segment of that index, as the owner would have it. It is nil for segments.None.
func (e *Engine) Segment(index int, access Access) *Segment {
	if index == segments.None {
		return nil
	}
	s := &e.Model.Segments.Segments[index]
	if access == Owner {
		return &Segment{s.ID, cmp.Or(e.Settings.Segments.Names[s.ID], s.Name)}
	}
	return &Segment{s.ID, cmp.Or(e.Settings.Segments.Names[s.ID], s.PublicName)}
}

func (e *Engine) segmentIndex(id string) int {
	return slices.IndexFunc(e.Model.Segments.Segments, func(s segments.Segment) bool { return s.ID == id })
}

// segment is the one that the request names, or else the person's own, or nil.
func (q *query) segment(user *site.User) *Segment {
	e := q.engine
	if id := q.request.Segment; id != "" {
		return e.Segment(e.segmentIndex(id), q.request.Access)
	}
	return e.Segment(e.Model.Segments.Of(*user, q.trail, e.topics), q.request.Access)
}

// clusterOf finds the navigation cluster that most of a segment's members are in,
// counted from 1. It is 0 where no segment was asked for.
func (e *Engine) clusterOf(segmentID string) (int, error) {
	if segmentID == "" {
		return 0, nil
	}
	wanted := e.segmentIndex(segmentID)
	if wanted < 0 {
		return 0, site.Errorf(site.ErrInvalid, "the site has no segment %q", segmentID)
	}
	return min(e.Model.Segments.Segments[wanted].Cluster+1, len(e.Model.Navigation.Clusters)), nil
}

// SegmentOf is the segment of the person whose profile this is, or nil.
func (e *Engine) SegmentOf(p *Profile) *Segment {
	q := e.begin(&Request{Access: Owner}, p)
	defer q.end()
	return q.segment(&p.User)
}
