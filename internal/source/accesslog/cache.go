package accesslog

// A cache remembers what was worked out for a text. It starts afresh when full,
// which costs little, since a log's usual values come back at once.
type cache[V any] struct {
	values map[string]V
	bytes  int
}

const (
	cacheBytes = 4 << 20
	entryBytes = 96 // beside the key
)

// get returns what work returns for key, without allocating if it is known.
func (c *cache[V]) get(key []byte, work func(key string) V) V {
	if value, ok := c.values[string(key)]; ok {
		return value
	}
	if c.values == nil {
		c.values = map[string]V{}
	} else if c.bytes > cacheBytes {
		clear(c.values)
		c.bytes = 0
	}
	text := string(key)
	value := work(text)
	c.values[text] = value
	c.bytes += len(key) + entryBytes
	return value
}
