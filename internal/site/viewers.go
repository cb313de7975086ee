package site

import "slices"

// Viewers remember who viewed a page, until enough people have for its
// address to be nobody's secret: 3, or 5 where they are a log's visitors.
type Viewers struct {
	Wide   bool
	Named  uint8       // people that a table or the back end named
	Logged uint8       // visitors made from a log
	Keys   []PersonKey // dropped once Wide
	// Shared says that many browsers reported the page. Anyone can send those
	// reports, so that lets links to it be rated, but never lets it be named.
	Shared bool
}

const enoughNamed, enoughLogged = 3, 5

// Add counts a view by a person who goes by the given keys, their owner's first.
// A browser's word counts for nothing.
func (v *Viewers) Add(source Source, keys ...PersonKey) {
	if v.Wide || source == FromBrowser {
		return
	}
	known := false
	for _, key := range keys {
		if slices.Contains(v.Keys, key) {
			known = true
		} else {
			v.Keys = append(v.Keys, key)
		}
	}
	switch {
	case known:
	case source == FromLog:
		v.Logged++
	default:
		v.Named++
	}
	if v.Named >= enoughNamed || v.Named+v.Logged >= enoughLogged {
		*v = Viewers{Wide: true}
	}
}
