// Package experiment assigns people to the groups of the hold-out and of campaigns,
// keeps sums of what each group did, and reads results from those sums. It is pure;
// docs/methods/effect.md describes the method.
package experiment

import (
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// The groups of a hold-out.
const (
	Plain        = "plain site"
	Personalized = "with Usher"
)

// evenShare of an adaptive split's people are shared evenly, whatever the results. Only they are compared.
const evenShare = 0.1

// A Design assigns people to an experiment's groups. Every node and channel makes the same one.
type Design struct {
	Groups []string // the first is the control, with which the others are compared
	shares []float64
	salt   uint64

	adaptive bool
}

// NewDesign makes an experiment's design. A campaign's control is a variant that shows nothing, or else the first by name.
func NewDesign(x site.Experiment) Design {
	switch x.Kind {
	case site.OfHoldout:
		return Design{Groups: []string{Plain, Personalized}, shares: []float64{x.Share, 1 - x.Share}, salt: xxhash.Sum64String(string(x.Since))}
	case site.OfMailing:
		return Design{Groups: []string{"readers"}, shares: []float64{1}}
	}
	names := slices.Sorted(maps.Keys(x.Variants))
	if i := slices.IndexFunc(names, func(name string) bool { return x.Variants[name] == site.Variant{} }); i > 0 {
		names = slices.Concat(names[i:i+1], names[:i], names[i+1:])
	}
	return Design{names, slices.Repeat([]float64{1 / float64(len(names))}, len(names)), xxhash.Sum64String(x.Name + " " + string(x.Since)), x.Adaptive}
}

// draw gives a person their place from 0 to 1, and says whether they are split by the fixed shares.
func (d *Design) draw(key site.PersonKey) (place float64, fixed bool) {
	var random rand.PCG
	random.Seed(uint64(key), d.salt)
	next := func() float64 { return float64(random.Uint64()>>11) / (1 << 53) }
	return next(), !d.adaptive || next() < evenShare
}

// Assign gives a person's group, as an index into Groups. An adaptive split goes by the given shares, if there are any.
func (d *Design) Assign(key site.PersonKey, adapted []float64) int {
	place, fixed := d.draw(key)
	shares := d.shares
	if !fixed && len(adapted) == len(shares) {
		shares = adapted
	}
	for group, share := range shares {
		if place -= share; place < 0 {
			return group
		}
	}
	return len(shares) - 1
}
