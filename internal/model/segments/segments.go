// Package segments sorts a site's audience into classes that start from
// registration data and then follow behaviour. docs/methods/segments.md
// describes the method.
package segments

import (
	"slices"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is what training reads. Any of it but Settings may be empty.
type Input struct {
	Users      []site.User
	History    *session.History
	Topics     Topics
	Navigation Navigation
	Lineage    []byte // the last model's, or nil
	Settings   site.SegmentSettings
	RoundNow   bool // close the running period too, and hold its round
}

// Topics say what pages and queries are about, by index into Names.
type Topics struct {
	Names   []string
	OfPage  func(site.PageID) []int
	Kind    func(site.PageID) site.PageKind
	OfQuery func(string) []int
}

// Navigation sorts trails into clusters, numbered from 0.
type Navigation struct {
	Clusters  int
	ClusterOf func(site.Trail) int
}

// A Segment is a class of people.
type Segment struct {
	ID         string        `json:"id"`
	Name       string        `json:"name"` // generated; fit to show anyone
	Size       int           `json:"size"`
	Share      float64       `json:"share"`
	Traits     []string      `json:"traits"` // what sets it apart, in words
	Categories []int         `json:"-"`      // its own, best first
	Pages      []site.PageID `json:"-"`      // typical, best first; several members viewed each
}

// A Model is a site's segments. It is immutable, and the zero Model has none.
type Model struct {
	Segments []Segment // largest first
	Report   Report

	Classifier Classifier
	ByClass    []int              // the segment of each initial class
	ByCluster  []int              // the segment of each navigation cluster
	Tastes     reclassify.Mixture // by segment; empty where the clusters are the segments

	// Users, in order, are those whom training placed; never visitors.
	Users            []site.PersonKey
	Initial, Current []uint8 // each one's segments
	Ancestry         []byte
}

// Lineage lets the next training keep the segments' ids. It is JSON that
// describes the classes, and names none of their members.
func (m *Model) Lineage() []byte { return m.Ancestry }

// OfUser returns the segment that a user started in and the one that they are
// in now, as indexes into Segments. A new registration is classified at once,
// and so is one whose edit changes its class. ok is false if neither their
// attributes nor their past say anything.
func (m *Model) OfUser(u site.User) (initial, current int, ok bool) {
	i, placed := slices.BinarySearch(m.Users, site.Person{User: u.ID}.Key())
	if class, ok := m.Classifier.ofAttributes(u.Attributes); ok {
		if initial = m.ByClass[class]; !placed || initial != int(m.Initial[i]) {
			return initial, initial, true
		}
	}
	if placed {
		return int(m.Initial[i]), int(m.Current[i]), true
	}
	return 0, 0, false
}

// OfCluster returns the segment whose members navigate most like a cluster.
// Where the segments are tastes, that is the largest.
func (m *Model) OfCluster(navigationCluster int) (segment int, ok bool) {
	if navigationCluster < 0 || navigationCluster >= len(m.ByCluster) {
		return 0, false
	}
	return m.ByCluster[navigationCluster], true
}

// OfCategories returns the segment likeliest to read what the trail's latest
// pages are about. Unlike OfCluster, it tells segments apart that share a
// cluster. Use OfCluster when ok is false: where the segments are the clusters,
// or none of the pages has a category.
func (m *Model) OfCategories(trail site.Trail, topics Topics) (segment int, ok bool) {
	return topics.likeliest(m.Tastes, latest(trail))
}
