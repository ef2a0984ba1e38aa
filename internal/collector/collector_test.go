package collector

import (
	"os"
	"runtime"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAHeapTheSizeOfALargeSheetIsKeptTight(t *testing.T) {
	for megabytes, want := range map[uint64]int{0: 100, 40: 100, 80: 50, 320: 12, 560: 50, 2800: 90} {
		assert.Equal(t, want, percent(megabytes<<20), megabytes)
	}
}

func TestThePaceFollowsTheHeap(t *testing.T) {
	collectUntil := func(reached func(percent uint64) bool) {
		gogc := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		for metrics.Read(gogc); !reached(gogc[0].Value.Uint64()); metrics.Read(gogc) {
			runtime.GC()
		}
	}
	if os.Getenv("GOGC") != "" {
		t.Skip("GOGC is set, which turns the pacing off")
	}
	Pace()
	held := make([]byte, 4*room)
	collectUntil(func(percent uint64) bool { return percent <= 25 })
	runtime.KeepAlive(held)
	collectUntil(func(percent uint64) bool { return percent == 100 })
}
