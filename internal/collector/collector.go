// Package collector paces Go's garbage collector for a command. Left alone, it lets a heap grow to twice what is
// in use, which for a large sheet is hundreds of megabytes of garbage.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// room is the garbage that may gather beside a heap of up to largestSheet.
	room = 40 << 20
	// largestSheet is about what a million rows take. Beyond it, room grows again, since each collection costs more.
	largestSheet = 320 << 20
)

// Pace sets the pace anew after each collection, for the rest of the process. GOGC in the environment turns it off.
var Pace = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		watch(100)
	}
})

// watch waits for the next collection. It stops once the program has chosen a pace of its own, other than current.
func watch(current int) {
	runtime.AddCleanup(new(*int), func(struct{}) {
		samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
		metrics.Read(samples)
		if samples[1].Value.Uint64() != uint64(current) {
			return
		}
		next := percent(samples[0].Value.Uint64())
		if next != current {
			debug.SetGCPercent(next)
		}
		watch(next)
	}, struct{}{})
}

// percent is the GOGC for a heap with so many bytes in use.
func percent(live uint64) int {
	garbage := room + live - min(live, largestSheet)
	return int(min(100, 100*garbage/max(live, 1)))
}
