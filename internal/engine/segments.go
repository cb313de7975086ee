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

// segmentOf goes by a user's registration and requests, then by what the trail
// is about, and failing that by how it moves.
func (e *Engine) segmentOf(user *site.User, trail site.Trail, cluster func() int) (index int, ok bool) {
	if user.ID != "" {
		if _, current, ok := e.Model.Segments.OfUser(*user); ok {
			return current, true
		}
	}
	if index, ok := e.Model.Segments.OfCategories(trail, e.topics); ok {
		return index, true
	}
	return e.Model.Segments.OfCluster(cluster())
}

func (v *visit) segment() *Segment {
	if id := v.request.Segment; id != "" {
		return v.Segment(v.segmentIndex(id))
	}
	if index, ok := v.segmentOf(&v.profile.User, v.trail, func() int { return v.ranking.Cluster }); ok {
		return v.Segment(index)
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
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	pages := pageNumbers{engine: e, access: Browser}
	trail := pages.appendTrail(nil, p.Views)
	if index, ok := e.segmentOf(&p.User, trail, func() int { return e.Model.Navigation.ClusterOf(trail) }); ok {
		return e.Segment(index)
	}
	return nil
}

// A SegmentCard describes a segment to the owner.
type SegmentCard struct {
	Segment
	Size       int        `json:"size"`
	Share      float64    `json:"share"`
	Traits     []string   `json:"traits"`
	Categories []string   `json:"categories"`
	Pages      []PageName `json:"pages"`
}

// SegmentCards describes every segment.
func (e *Engine) SegmentCards() []SegmentCard {
	var cards []SegmentCard
	for i, s := range e.Model.Segments.Segments {
		cards = append(cards, SegmentCard{*e.Segment(i), s.Size, s.Share, s.Traits, e.categoryNames(s.Categories), e.Names(s.Pages)})
	}
	return cards
}

func (e *Engine) categoryNames(categories []int) []string {
	names := make([]string, len(categories))
	for i, category := range categories {
		names[i] = e.Content.Categories()[category].Name
	}
	return names
}
