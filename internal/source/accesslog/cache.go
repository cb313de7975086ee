package accesslog

import "hash/maphash"

// A cache remembers what was worked out for a text. It goes by the text's hash alone, in
// an open-addressed table, so that a look-up touches memory once where a map's would three times.
// The seed is random, so nobody can aim at a collision, and chance gives one in 10^14 look-ups.
// It starts afresh when full, since a log's usual values come back at once.
type cache[V any] struct {
	slots       []slot[V] // a power of two of them, at most half in use
	seed        maphash.Seed
	used, bytes int
}

type slot[V any] struct {
	hash  uint64 // 0 if it is free
	value V
}

const (
	cacheBytes = 8 << 20 // counting a value as the size of the text it came from
	entryBytes = 80
)

// get returns what work returns for key, without allocating if it is known.
func (c *cache[V]) get(key []byte, work func(key string) V) V {
	if c.slots == nil {
		c.slots, c.seed = make([]slot[V], 256), maphash.MakeSeed()
	}
	hash := max(maphash.Bytes(c.seed, key), 1)
	if s := c.find(hash); s.hash != 0 {
		return s.value
	}
	c.makeRoom(len(key) + entryBytes)
	value := work(string(key))
	*c.find(hash) = slot[V]{hash, value}
	return value
}

// find returns the slot that has the hash, or else the free one where it belongs.
func (c *cache[V]) find(hash uint64) *slot[V] {
	for i := hash; ; i++ {
		if s := &c.slots[i&uint64(len(c.slots)-1)]; s.hash == hash || s.hash == 0 {
			return s
		}
	}
}

func (c *cache[V]) makeRoom(bytes int) {
	if c.used, c.bytes = c.used+1, c.bytes+bytes; c.bytes > cacheBytes {
		clear(c.slots)
		c.used, c.bytes = 1, bytes
	} else if old := c.slots; 2*c.used > len(old) {
		c.slots = make([]slot[V], 2*len(old))
		for _, s := range old {
			if s.hash != 0 {
				*c.find(s.hash) = s
			}
		}
	}
}
