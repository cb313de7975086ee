// Package fingerprint recognizes the lines of earlier files in a new one: the same
// file, that file grown since, or several of them joined. Blank lines, line endings
// and byte order marks make no difference. Binary files are cut into lines all the same.
package fingerprint

import (
	"bytes"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
)

const (
	longestLine = 1 << 20 // a longer one counts as several
	sampleSize  = 64
	// shortestSampled keeps out of the sample what unrelated files have too, such as "},".
	shortestSampled = 24
	// mostCandidates bounds the memory that a file takes whose first line comes again and again.
	mostCandidates = 1 << 16
)

// A Print stands for some lines, and holds none of them.
type Print struct {
	Lines int64  `json:"lines"`
	First uint64 `json:"first"` // the first line's hash
	Sum   uint64 `json:"sum"`   // of all their hashes
	// The tail follows the last line ending. A log that is being written may stop in the middle of a line.
	TailBytes int    `json:"tail_bytes"`
	Tail      uint64 `json:"tail"`
	// Sample holds the smallest hashes, in order: a MinHash sketch.
	Sample []uint64 `json:"sample"`
}

// Overlaps reports whether two files are seen to have a line in common, other than a
// header. It is likely to miss an overlap of less than a fiftieth of their lines.
func (p *Print) Overlaps(other *Print) bool {
	return slices.ContainsFunc(p.Sample, func(hash uint64) bool {
		_, found := slices.BinarySearch(other.Sample, hash)
		return found
	})
}

// A Matcher is written a file's bytes. It is safe for concurrent use.
type Matcher struct {
	mu      sync.Mutex
	seed    uint64
	print   Print
	partial []byte // since the last line ending

	earlier []Print
	byFirst map[uint64][]int      // indexes into earlier
	ending  map[int64][]candidate // by the count of lines at which they would be complete
	tails   []int                 // that lack only their tail
	found   map[int]bool
}

// A candidate is an earlier file whose first line has come.
type candidate struct {
	index     int
	sumBefore uint64
}

// NewMatcher looks for the earlier files, whose prints were made with the same seed.
func NewMatcher(seed uint64, earlier []Print) *Matcher {
	m := &Matcher{seed: seed, earlier: earlier, byFirst: map[uint64][]int{}, ending: map[int64][]candidate{}, found: map[int]bool{}}
	for i, p := range earlier {
		if p.Lines > 0 {
			m.byFirst[p.First] = append(m.byFirst[p.First], i)
		} else if p.TailBytes > 0 {
			m.tails = append(m.tails, i)
		}
	}
	return m
}

func (m *Matcher) Write(data []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for rest := data; len(rest) > 0; {
		room := longestLine - len(m.partial)
		line := rest[:min(len(rest), room)]
		end := bytes.IndexByte(line, '\n')
		ended := end >= 0
		if ended {
			line, rest = line[:end], rest[end+1:]
		} else {
			rest = rest[len(line):]
		}
		if len(m.partial) > 0 || !ended {
			m.partial = append(m.partial, line...)
			line = m.partial
		}
		if ended || len(line) == longestLine {
			m.add(trim(line))
			m.partial = m.partial[:0]
		}
	}
	return len(data), nil
}

func trim(line []byte) []byte {
	if n := len(line); n > 0 && line[n-1] == '\r' {
		line = line[:n-1]
	}
	return bytes.TrimPrefix(line, []byte("\uFEFF"))
}

func (m *Matcher) hash(text []byte) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(m.seed)
	d.Write(text)
	return d.Sum64()
}

func (m *Matcher) add(line []byte) {
	if len(line) == 0 {
		return
	}
	m.matchTails(line)
	m.tails = m.tails[:0]

	p, hash := &m.print, m.hash(line)
	if len(m.ending) < mostCandidates {
		for _, i := range m.byFirst[hash] {
			end := p.Lines + m.earlier[i].Lines
			m.ending[end] = append(m.ending[end], candidate{i, p.Sum})
		}
	}
	if p.Lines == 0 {
		p.First = hash
	} else if len(line) >= shortestSampled && line[0] != '#' {
		p.sample(hash)
	}
	p.Lines, p.Sum = p.Lines+1, p.Sum+hash

	candidates, ok := m.ending[p.Lines]
	if !ok {
		return
	}
	delete(m.ending, p.Lines)
	for _, c := range candidates {
		switch earlier := &m.earlier[c.index]; {
		case p.Sum-c.sumBefore != earlier.Sum:
		case earlier.TailBytes == 0:
			m.found[c.index] = true
		default:
			m.tails = append(m.tails, c.index)
		}
	}
}

func (m *Matcher) matchTails(line []byte) {
	for _, i := range m.tails {
		if p := &m.earlier[i]; len(line) >= p.TailBytes && m.hash(line[:p.TailBytes]) == p.Tail {
			m.found[i] = true
		}
	}
}

func (p *Print) sample(hash uint64) {
	if len(p.Sample) == sampleSize && hash > p.Sample[sampleSize-1] {
		return
	}
	if at, found := slices.BinarySearch(p.Sample, hash); !found {
		p.Sample = slices.Insert(p.Sample, at, hash)
		p.Sample = p.Sample[:min(len(p.Sample), sampleSize)]
	}
}

// Print stands for all that has been written so far.
func (m *Matcher) Print() Print {
	m.mu.Lock()
	defer m.mu.Unlock()
	p, tail := m.print, trim(m.partial)
	p.Sample, p.TailBytes, p.Tail = slices.Clone(p.Sample), len(tail), m.hash(tail)
	return p
}

// Contains reports whether all the lines of the earlier file of that index have been written, in a row.
func (m *Matcher) Contains(index int) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.matchTails(trim(m.partial))
	return m.found[index]
}
