package store

import (
	"encoding/binary"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// An index with a row for each event id would set the pace of all ingestion.
// Instead the ids of the journal are a set in memory, and sealing writes them as
// sorted runs of hashes. A new id passes the runs' filters without any read.

const (
	hashBytes = 8
	runIDs    = 32 << 10
	// Each shard keeps its latest shardIDs, which bounds the filters that every process holds.
	shardIDs = 256 << 10
)

func (s *Events) hashID(id string) uint64 {
	var d xxhash.Digest
	d.ResetWithSeed(binary.LittleEndian.Uint64(s.secret))
	d.WriteString(id)
	return d.Sum64()
}

// An idSet holds those ids of a group of batches that are taken.
type idSet struct {
	site   *scope
	events map[uint64]bool
	forms  map[int64][]site.Position
}

// newEntries lists the form entries among events whose ids are not taken.
func (set idSet) newEntries(events []site.Event) (entries []*site.Event) {
	for i := range events {
		if e := &events[i]; e.Type == site.Form {
			if _, taken := set.forms[set.site.all.Forms.postedDigest(e)]; !taken {
				entries = append(entries, e)
			}
		}
	}
	return entries
}

// repeats reports whether the event's id is taken, and takes it.
func (set idSet) repeats(e *site.Event) (taken bool) {
	switch {
	case e.ID == "":
	case e.Type == site.Form:
		digest := set.site.all.Forms.postedDigest(e)
		_, taken = set.forms[digest]
		set.forms[digest] = nil
	default:
		hash := set.site.all.Events.hashID(e.ID)
		taken = set.events[hash]
		set.events[hash] = true
	}
	return taken
}

// knownIDs finds which of a group's ids are stored, and counts its events. The
// caller is the site's writer, and has refreshed the mirror.
func (s *Events) knownIDs(c conn, group []*batch.Job[*appending]) (set idSet, size int, err error) {
	var hashes []uint64
	var digests []int64
	for _, b := range group {
		size += len(b.Value.events)
		for i := range b.Value.events {
			if e := &b.Value.events[i]; e.ID != "" && e.Type == site.Form {
				digests = append(digests, s.all.Forms.postedDigest(e))
			} else if e.ID != "" {
				hashes = append(hashes, s.hashID(e.ID))
			}
		}
	}
	set = idSet{site: s.scope, events: make(map[uint64]bool, len(hashes))}
	for run, suspects := range s.blocks.mirror.screenIDs(hashes, set.events) {
		err := s.blocks.withData(c, run, func(data []byte) error {
			for _, hash := range suspects {
				if runHolds(data, hash) {
					set.events[hash] = true
				}
			}
			return nil
		})
		if err != nil {
			return set, 0, err
		}
	}
	set.forms, err = s.all.Forms.formsByDigest(c, digests)
	return set, size, err
}

// screenIDs marks the hashes that are in the journal as taken, and returns
// those that each run may hold.
func (m *mirror) screenIDs(hashes []uint64, taken map[uint64]bool) map[*header][]uint64 {
	m.mu.RLock()
	defer m.mu.RUnlock()
	suspects := map[*header][]uint64{}
	for _, hash := range hashes {
		if _, ok := m.freshIDs[hash]; ok {
			taken[hash] = true
			continue
		}
		for _, run := range m.ids[shardOf(hash)] {
			if run.filter.MayHold(hash) {
				suspects[run] = append(suspects[run], hash)
			}
		}
	}
	return suspects
}

func runHolds(run []byte, hash uint64) bool {
	at := func(i int) uint64 { return binary.LittleEndian.Uint64(run[i*hashBytes:]) }
	n := len(run) / hashBytes
	i := sort.Search(n, func(i int) bool { return at(i) >= hash })
	return i < n && at(i) == hash
}

// draftIDs makes runs of the ids that the events have.
func (s *Events) draftIDs(events []site.Event) (drafts []draft) {
	var hashes [shards][]uint64
	var newest site.Time
	for i := range events {
		if e := &events[i]; e.ID != "" {
			hash := s.hashID(e.ID)
			hashes[shardOf(hash)] = append(hashes[shardOf(hash)], hash)
			newest = max(newest, e.Time)
		}
	}
	for shard := range shards {
		if len(hashes[shard]) > 0 {
			drafts = append(drafts, draftRun(shard, hashes[shard], newest))
		}
	}
	return drafts
}

func draftRun(shard int, hashes []uint64, newest site.Time) draft {
	slices.Sort(hashes)
	return draft{&header{kind: eventIDs, shard: shard, items: len(hashes), newest: newest, filter: block.NewFilter(hashes)}, packHashes(hashes)}
}

func packHashes(hashes []uint64) []byte {
	data := make([]byte, 0, len(hashes)*hashBytes)
	for _, hash := range hashes {
		data = binary.LittleEndian.AppendUint64(data, hash)
	}
	return data
}

// oldIDs lists the runs that their shards no longer keep.
func (v *blockIndex) oldIDs() (old []*header) {
	for _, runs := range v.ids {
		n := len(runs)
		for kept := 0; n > 0 && kept < shardIDs; kept += runs[n].items {
			n--
		}
		old = append(old, runs[:n]...)
	}
	return old
}

// mergeRuns makes one run of several of the same shard.
func (s *Events) mergeRuns(c conn, runs []*header) ([]draft, error) {
	var hashes []uint64
	var newest site.Time
	for _, run := range runs {
		newest = max(newest, run.newest)
		err := s.blocks.withData(c, run, func(data []byte) error {
			for ; len(data) >= hashBytes; data = data[hashBytes:] {
				hashes = append(hashes, binary.LittleEndian.Uint64(data))
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return []draft{draftRun(runs[0].shard, hashes, newest)}, nil
}
