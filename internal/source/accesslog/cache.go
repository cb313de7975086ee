package accesslog

import "hash/maphash"

// A cache remembers what was worked out for a text. It goes by the text's hash
// alone, which halves the memory that a look-up touches. The seed is random, so
// nobody can aim at a collision, and chance gives one in 10^14 look-ups.
// It starts afresh when full, since a log's usual values come back at once.
type cache[V any] struct {
	values map[uint64]V
	seed   maphash.Seed
	bytes  int
}

const (
	cacheBytes = 8 << 20 // counting a value as the size of the text it came from
	entryBytes = 80
)

// get returns what work returns for key, without allocating if it is known.
func (c *cache[V]) get(key []byte, work func(key string) V) V {
	if c.values == nil {
		c.values, c.seed = map[uint64]V{}, maphash.MakeSeed()
	}
	hash := maphash.Bytes(c.seed, key)
	value, ok := c.values[hash]
	if !ok {
		if c.bytes += len(key) + entryBytes; c.bytes > cacheBytes {
			clear(c.values)
			c.bytes = 0
		}
		value = work(string(key))
		c.values[hash] = value
	}
	return value
}
