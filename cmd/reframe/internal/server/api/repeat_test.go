package api

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/remote"
)

// A client that gives up waiting repeats its call while the first is still being served.
func TestARepeatThatOvertakesItsRequestTakesNoSecondItem(t *testing.T) {
	const rounds, copies = 10, 4
	onBothDatabases(t, func(t *testing.T, r *rig) {
		r.queue("work", "", retrying(0), make([]string, 3*rounds*copies)...)
		job := remote.JobsPath + uuid.NewString()
		r.call(200, "PUT "+job, `{"queue":"work","bot":"payer","heartbeat_timeout_ms":3600000}`)
		taken := 0
		together := func(call, body string, path ...any) (id string) {
			t.Helper()
			replies := make([]reply, copies)
			var sending sync.WaitGroup
			for i := range replies {
				sending.Go(func() { replies[i] = r.as(r.key, call, body, orchestrator.RequestIDHeader, strconv.Itoa(taken)) })
			}
			sending.Wait()
			id = replies[0].at(path...)
			for _, got := range replies {
				assert.Equal(t, []any{200, id}, []any{got.status, got.at(path...)}, got.text)
			}
			taken++
			require.Equal(t, 3*rounds*copies-taken, strings.Count(r.summary(), ":New"), "%s %s", call, body)
			return id
		}
		for n := 1; n <= rounds; n++ {
			together(startCall, startBody, "Id")
			id := together("POST "+job+"/exchange", fmt.Sprintf(`{"take":{"token":"%d"}}`, n), "next", "item")
			together("POST "+job+"/exchange", fmt.Sprintf(`{"report":{"item":%s,"token":"%d","status":"Successful"},"take":{"token":"%d"}}`, id, n, rounds+n), "next", "item")
		}
	})
}
