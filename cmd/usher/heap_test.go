package main

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestHeadroomFollowsTheHeap(t *testing.T) {
	await := func(what string, ok func(percent uint64) bool) {
		t.Helper()
		percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for range 1000 {
			runtime.GC()
			time.Sleep(10 * time.Millisecond)
			if metrics.Read(percent); ok(percent[0].Value.Uint64()) {
				return
			}
		}
		t.Fatalf("%s may grow by %d%%", what, percent[0].Value.Uint64())
	}
	paceCollector()
	large := make([]byte, 300<<20)
	await("a large heap", func(percent uint64) bool { return percent == leastPercent })
	runtime.KeepAlive(large)
	await("a small heap", func(percent uint64) bool { return percent > 100 })
}
