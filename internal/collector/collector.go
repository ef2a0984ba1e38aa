// Package collector paces Go's garbage collector for a command. Left alone, it lets a heap grow to twice what is
// in use, which for a large sheet is hundreds of megabytes of garbage, and for a small job is a collection for every
// few hundred items.
package collector

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// room is the garbage that may gather beside a heap of up to largeSheet, which 100,000 rows stay within.
	room       = 40e6
	largeSheet = 100e6
	// smallHeap is that of a job with few rows. A smaller one gets less room, in proportion.
	smallHeap = 10e6
	// largestSheet is about what a million rows take. Beyond it, room grows, since each collection costs more.
	largestSheet = 280e6
)

// pace is a GOGC and a GOMEMLIMIT. The limit also has freed pages given back before a large slice takes new ones.
type pace struct{ percent, limit uint64 }

// Pace sets the pace anew after each collection, for the rest of the process. GOGC or GOMEMLIMIT in the environment
// turns it off.
var Pace = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		watch(pace{100, math.MaxInt64})
	}
})

// watch waits for the next collection. It stops once the program has chosen a pace of its own, other than ours.
func watch(ours pace) {
	runtime.AddCleanup(new(*int), func(struct{}) {
		live, current := measure()
		if current != ours {
			if current.limit == ours.limit {
				debug.SetMemoryLimit(math.MaxInt64) // since nothing would raise it any more
			}
			return
		}
		next := paceFor(live)
		if next != ours {
			debug.SetGCPercent(int(next.percent))
			debug.SetMemoryLimit(int64(next.limit))
		}
		watch(next)
	}, struct{}{})
}

func measure() (live uint64, current pace) {
	s := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}, {Name: "/gc/gomemlimit:bytes"}}
	metrics.Read(s)
	return s[0].Value.Uint64(), pace{s[1].Value.Uint64(), s[2].Value.Uint64()}
}

// paceFor is that of a heap with so many bytes in use.
func paceFor(live uint64) pace {
	p := pace{100, largestSheet + room + 2*(live-min(live, largestSheet))}
	if live <= largeSheet {
		p.percent = 100 * room / max(live, smallHeap)
	}
	return p
}
