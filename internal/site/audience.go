package site

import "slices"

// An Audience remembers who viewed a page, until enough people have for its
// address to be nobody's secret: 3, or 5 where they are a log's visitors.
type Audience struct {
	Wide   bool
	Named  uint8       // people that a table or the back end named
	Logged uint8       // visitors made from a log
	Keys   []PersonKey // dropped once Wide
}

// Add counts a view by a person who goes by the given keys. A browser's word
// counts for nothing, since anyone can send it.
func (a *Audience) Add(source Source, keys ...PersonKey) {
	if a.Wide || source == FromBrowser {
		return
	}
	known := false
	for _, key := range keys {
		if slices.Contains(a.Keys, key) {
			known = true
		} else {
			a.Keys = append(a.Keys, key)
		}
	}
	switch {
	case known:
	case source == FromLog:
		a.Logged++
	default:
		a.Named++
	}
	if a.Named >= 3 || a.Named+a.Logged >= 5 {
		*a = Audience{Wide: true}
	}
}
