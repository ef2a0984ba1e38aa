package collector

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAHeapTheSizeOfALargeSheetIsKeptTight(t *testing.T) {
	for live, want := range map[uint64]pace{
		0: {400, 320e6}, 40e6: {100, 320e6}, 80e6: {50, 320e6}, 280e6: {100, 320e6}, 2000e6: {100, 3760e6},
	} {
		assert.Equal(t, want, paceFor(live), live)
	}
}

func TestThePaceFollowsTheHeapUntilTheProgramChoosesOne(t *testing.T) {
	collectUntil := func(reached func(pace) bool) {
		for _, p := measure(); !reached(p); _, p = measure() {
			runtime.GC()
		}
	}
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		t.Skip("the environment turns the pacing off")
	}
	Pace()
	held := make([]byte, 2*room)
	collectUntil(func(p pace) bool { return p.percent <= 50 })
	runtime.KeepAlive(held)
	collectUntil(func(p pace) bool { return p == paceFor(0) })

	collectUntil(func(p pace) bool {
		debug.SetGCPercent(200)
		return p == pace{200, math.MaxInt64}
	})
}
