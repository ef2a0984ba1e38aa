package orchestrator

import (
	"errors"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// down is a server that is not running.
type down struct{}

func (down) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func TestPatienceIsSharedByTheFirstCalls(t *testing.T) {
	setLogin(t, "the-secret")
	for wait, want := range map[time.Duration]time.Duration{0: 2 * time.Minute, time.Second: time.Second, time.Hour: time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			c := clientOf(t, nil)
			c.http.Transport = down{}
			began, warnings := time.Now(), 0
			ctx := WithPatience(t.Context(), wait, func(string) { warnings++ })
			for range 3 {
				assert.True(t, IsOutage(c.Do(ctx, Call{})))
			}
			assert.Equal(t, []any{want, 1}, []any{time.Since(began), warnings})
		})
	}
}

func TestPatienceDoesNotRepeatARefusal(t *testing.T) {
	setLogin(t, "the-secret")
	c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	err := c.Do(WithPatience(t.Context(), time.Hour, func(message string) { t.Error(message) }), Call{})
	assert.ErrorContains(t, err, "403")
	assert.False(t, IsOutage(err))
}
