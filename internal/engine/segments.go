package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model"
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

// Segments names them all, for the owner.
func (e *Engine) Segments() (all []Segment) {
	for i := range e.Model.Segments.Segments {
		all = append(all, *e.Segment(i, Owner))
	}
	return all
}

func (e *Engine) segmentIndex(id string) int {
	return slices.IndexFunc(e.Model.Segments.Segments, func(s segments.Segment) bool { return s.ID == id })
}

// segmentIndex is that of the segment that the request names, or else of the person's own, or None. The trail must be complete.
func (q *query) segmentIndex() int {
	if e := q.engine; !q.placed {
		if q.placed, q.segment = true, e.segmentIndex(q.request.Segment); q.request.Segment == "" {
			q.segment = e.Model.Segments.Of(*q.user, q.trail, e.topics)
		}
	}
	return q.segment
}

// peer is the person as the rankers know them. Their segment says nothing unless some users' views were counted by it.
func (q *query) peer() features.Person {
	if len(q.engine.Model.Live.Counts.People) == 0 {
		return q.person
	}
	return model.InSegment(q.person, q.segmentIndex())
}

// clusterOf finds the navigation cluster that moves most like a segment's members,
// counted from 1. It is 0 where no segment was asked for.
func (e *Engine) clusterOf(segmentID string) (int, error) {
	if segmentID == "" {
		return 0, nil
	}
	wanted := e.segmentIndex(segmentID)
	if wanted < 0 {
		return 0, site.Errorf(site.ErrInvalid, "the site has no segment %q", segmentID)
	}
	var steps []site.Step
	for _, move := range e.Model.Segments.Segments[wanted].Moves {
		steps = append(steps, slices.Repeat([]site.Step{{From: move.From, Page: move.To}}, int(move.Count))...)
	}
	return min(e.Model.Navigation.ClusterOf(steps)+1, e.Model.Navigation.Mixture.Clusters()), nil
}

// SegmentOf is the segment of the person whose profile this is, or nil.
func (e *Engine) SegmentOf(p *Profile) *Segment {
	q := e.begin(&Request{Access: Owner}, p)
	defer q.end()
	return e.Segment(q.segmentIndex(), Owner)
}
