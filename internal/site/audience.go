package site

import "slices"

// An Audience remembers who viewed a page, until enough people have for its
// address to be nobody's secret: 3, or 5 where they are a log's visitors.
type Audience struct {
	Wide   bool
	Named  uint8       // people that a table or the back end named
	Logged uint8       // visitors made from a log
	Keys   []PersonKey // dropped once Wide
	// Signed holds the first users whose own browsers reported a view. A token
	// can't be forged, so they show that a page is personal, though never that it is public.
	Signed []PersonKey
}

const enoughNamed, enoughLogged = 3, 5

// Add counts a view by a person who goes by the given keys, their owner's first.
// An anonymous browser's word counts for nothing, since anyone can send it.
func (a *Audience) Add(source Source, keys ...PersonKey) {
	if a.Wide {
		return
	}
	if source == FromBrowser {
		if keys[0].IsUser() && len(a.Signed) < enoughNamed && !slices.Contains(a.Signed, keys[0]) {
			a.Signed = append(a.Signed, keys[0])
		}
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
	if a.Named >= enoughNamed || a.Named+a.Logged >= enoughLogged {
		*a = Audience{Wide: true}
	}
}

// Excludes reports whether the page is known to only a few people, of whom this is not one.
func (a *Audience) Excludes(person PersonKey) bool {
	few := !a.Wide && len(a.Signed) < enoughNamed && len(a.Keys)+len(a.Signed) > 0
	return few && !slices.Contains(a.Keys, person) && !slices.Contains(a.Signed, person)
}
