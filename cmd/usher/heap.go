package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Go lets the heap double between collections. That is too often for a small
// site's server, and too much memory for a large site's training, whose
// arrays hold few pointers and are cheap to collect.
const (
	leastHeadroom = 48 << 20
	leastPercent  = 20
	smallestHeap  = 4 << 20 // the runtime takes any heap as at least this large
)

// paceCollector sets the heap's headroom, now and after every collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(headroomPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func headroomPercent(live uint64) int {
	return int(max(leastPercent, 100*leastHeadroom/max(live, smallestHeap)))
}
