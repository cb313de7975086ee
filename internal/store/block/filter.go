package block

// A Filter tells which hashes a block cannot hold. It is a split-block Bloom
// filter (Putze, Sanders and Singler, 2007): a hash sets one bit in each 32-bit
// lane of one bucket, so a test reads one cache line. It is wrong about one
// absent hash in 5,000.
type Filter []byte

const (
	bytesPerHash = 3
	lanes        = 8
	bucketBytes  = 4 * lanes
)

// NewFilter returns a filter that holds the given hashes.
func NewFilter(hashes []uint64) Filter {
	f := make(Filter, (len(hashes)*bytesPerHash/bucketBytes+1)*bucketBytes)
	for _, hash := range hashes {
		bucket, bits := f.locate(hash)
		for lane := range lanes {
			bucket[4*lane+int(bits>>3&3)] |= 1 << (bits & 7)
			bits >>= 5
		}
	}
	return f
}

// MayHold is false only for a hash that the filter was not made with.
func (f Filter) MayHold(hash uint64) bool {
	if len(f) < bucketBytes {
		return true
	}
	bucket, bits := f.locate(hash)
	all := byte(1)
	for lane := range lanes {
		all &= bucket[4*lane+int(bits>>3&3)] >> (bits & 7)
		if lane == 3 && all == 0 { // one branch, and nearly always taken
			return false
		}
		bits >>= 5
	}
	return all == 1
}

// locate mixes the hash first, because the hashes of one shard start alike.
func (f Filter) locate(hash uint64) (bucket *[bucketBytes]byte, bits uint64) {
	const goldenRatio = 0x9e3779b97f4a7c15
	hash *= goldenRatio
	start := (hash >> 32 * uint64(len(f)/bucketBytes)) >> 32 * bucketBytes
	return (*[bucketBytes]byte)(f[start:]), (hash ^ hash>>32) * goldenRatio >> (64 - 5*lanes)
}
