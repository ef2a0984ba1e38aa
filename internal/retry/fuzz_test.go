package retry

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/duration"
)

// FuzzActiveHours shows that any days and hours that are accepted come round, and stay put once they have.
func FuzzActiveHours(f *testing.F) {
	f.Add("Mon-Fri", "08:00-18:00", uint32(0))
	f.Add("weekends and Wed.", "10pm to 6am; 12-13h", uint32(123456))
	f.Add("Sun", "02:00-02:30", uint32(87*24*60)) // an hour that the clocks skip
	f.Fuzz(func(t *testing.T, days, hours string, minutes uint32) {
		p := Policy{Days: days, Hours: hours, TimeZone: "Europe/Berlin"}
		if p.Validate() != nil {
			return
		}
		now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(minutes%(1<<24)) * time.Minute)
		due := p.Due(1, now)
		require.WithinRange(t, due, now, now.Add(15*duration.Day))
		require.True(t, p.Due(1, due).Equal(due))
	})
}

// FuzzPolicyJSON shows that a policy that was read is stored and read again unchanged.
func FuzzPolicyJSON(f *testing.F) {
	f.Add(`{"name":"a","active":true,"exponential":true,"retry_after":"5m","max_delay":90.5,"multiplier":1e300,"max_retries":50}`)
	f.Fuzz(func(t *testing.T, text string) {
		var p, again Policy
		if json.Unmarshal([]byte(text), &p) != nil || p.Validate() != nil {
			return
		}
		stored, err := json.Marshal(p)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(stored, &again))
		require.Equal(t, []any{p.RetryAfter, p.MaxDelay, p.Describe()}, []any{again.RetryAfter, again.MaxDelay, again.Describe()})
		require.GreaterOrEqual(t, p.wait(MaxRetries), p.wait(1))
	})
}
