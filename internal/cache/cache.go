// Package cache names what Usher uses of an otter cache. A field should have this type: for one of otter's
// own, the compiler makes some 5,000 functions again in every package that can reach the field.
package cache

import (
	"context"

	"github.com/maypok86/otter/v2"
)

// A Cache is an *otter.Cache.
type Cache[K comparable, V any] interface {
	Get(ctx context.Context, key K, loader otter.Loader[K, V]) (V, error)
	GetIfPresent(key K) (V, bool)
	GetEntryQuietly(key K) (otter.Entry[K, V], bool)
	Set(key K, value V) (V, bool)
	SetIfAbsent(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
	InvalidateAll()
}
