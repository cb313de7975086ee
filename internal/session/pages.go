package session

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/maphash"
	"strings"

	"example.com/usher/internal/site"
)

// A pageTable numbers a period's addresses by their hashes. Anyone can make up referrers
// and long addresses, so it holds the text only of those that a model may keep.
type pageTable struct {
	seed  maphash.Seed
	ids   map[uint64]site.PageID
	pages []tabledPage
	views []uint8 // counted until the address is kept; apart from pages, to stay in the processor's cache
}

type tabledPage struct {
	Digest  uint64
	Address string // may be empty
}

// An address longer than plainAddressBytes is kept from its third view on.
const plainAddressBytes, viewsOfLongAddress = 256, 3

func newPageTable() *pageTable {
	return &pageTable{seed: maphash.MakeSeed(), ids: map[uint64]site.PageID{}}
}

// digestOf stands for an address from one process to the next. Nobody can make up another address that has it.
func digestOf(address string) uint64 {
	sum := sha256.Sum256([]byte(address))
	return binary.LittleEndian.Uint64(sum[:])
}

func (t *pageTable) number(address string) site.PageID {
	if address == "" {
		return site.NoPage
	}
	hash := maphash.String(t.seed, address)
	id, ok := t.ids[hash]
	if !ok {
		id = site.PageID(len(t.pages))
		t.ids[hash], t.pages = id, append(t.pages, tabledPage{Digest: digestOf(address)})
		t.views = append(t.views, 0)
	}
	return id
}

func (t *pageTable) viewed(id site.PageID, address string) {
	if t.views[id] == viewsOfLongAddress {
		return
	}
	if t.views[id]++; len(address) <= plainAddressBytes || t.views[id] == viewsOfLongAddress {
		t.pages[id].Address, t.views[id] = strings.Clone(address), viewsOfLongAddress
	}
}
