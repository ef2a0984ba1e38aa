package retry

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func at(t *testing.T, text string) time.Time {
	t.Helper()
	v, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return v
}

func TestWaits(t *testing.T) {
	now := at(t, "2026-03-04T10:00:00Z")
	waits := func(p Policy) (out []time.Duration) {
		p.Active, p.RetryAfter, p.MaxRetries = true, time.Second, 4
		last := now
		for _, due := range p.Preview(now) {
			out, last = append(out, due.Sub(last)/time.Second), due
		}
		return out
	}
	assert.Equal(t, []time.Duration{1, 1, 1, 1}, waits(Policy{Multiplier: 3}))
	assert.Equal(t, []time.Duration{1, 2, 4, 8}, waits(Policy{Exponential: true}))
	assert.Equal(t, []time.Duration{1, 3, 9, 10}, waits(Policy{Exponential: true, Multiplier: 3, MaxDelay: 10 * time.Second}))
	assert.Empty(t, Policy{MaxRetries: 3}.Preview(now))

	huge := Policy{Exponential: true, RetryAfter: time.Hour, Multiplier: 1e300}
	assert.Equal(t, now.Add(longestWait), huge.Due(math.MaxInt, now))
	huge.RetryAfter = 0
	assert.Equal(t, now, huge.Due(math.MaxInt, now))
}

func TestActiveHours(t *testing.T) {
	for _, c := range []struct{ name, days, hours, now, want string }{
		{"inside", "Mon-Fri", "08:00-18:00", "2026-03-04T10:00:00+01:00", "2026-03-04T10:00:00+01:00"},
		{"Friday night", "Mon-Fri", "08:00-18:00", "2026-03-06T22:00:00+01:00", "2026-03-09T08:00:00+01:00"},
		{"the end is outside", "", "8am to 6pm", "2026-03-04T18:00:00+01:00", "2026-03-05T08:00:00+01:00"},
		{"Friday's night shift reaches Saturday", "weekdays", "22:00-06:00", "2026-03-07T05:00:00+01:00", "2026-03-07T05:00:00+01:00"},
		{"Sunday has no night shift", "Mon-Fri", "22:00-06:00", "2026-03-09T05:00:00+01:00", "2026-03-09T22:00:00+01:00"},
		{"lunch", "", "08:00–12:00, 13.30-17.00", "2026-03-04T12:15:00+01:00", "2026-03-04T13:30:00+01:00"},
		{"days alone", "saturday & SUN", "", "2026-03-04T12:00:00+01:00", "2026-03-07T00:00:00+01:00"},
		{"days that wrap", "Fri - Mon", "", "2026-03-03T12:00:00+01:00", "2026-03-06T00:00:00+01:00"},
		{"over the spring change", "Mon-Fri", "08:00-18:00", "2026-03-27T19:00:00+01:00", "2026-03-30T08:00:00+02:00"},
		{"a start that is skipped", "", "02:30-05:00", "2026-03-29T00:00:00+01:00", "2026-03-29T03:00:00+02:00"},
		{"hours that are skipped whole", "Sun", "02:10-02:50", "2026-03-29T00:00:00+01:00", "2026-04-05T02:10:00+02:00"},
		{"a start that comes twice", "", "02:30-05:00", "2026-10-25T00:00:00+02:00", "2026-10-25T02:30:00+02:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := Policy{Days: c.days, Hours: c.hours, TimeZone: "Europe/Berlin"}
			require.NoError(t, p.Validate())
			assert.Equal(t, at(t, c.want).UTC(), p.Due(1, at(t, c.now).UTC()))
		})
	}
}

// The model steps through the clock a quarter of an hour at a time.
func TestActiveHoursAgainstAModel(t *testing.T) {
	const step = 15 * time.Minute
	changes := []time.Time{at(t, "2026-03-07T00:00:00Z"), at(t, "2026-03-27T00:00:00Z"), at(t, "2026-10-01T00:00:00Z"), at(t, "2026-10-23T00:00:00Z"), at(t, "2040-12-28T00:00:00Z")}
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"Europe/Berlin", "America/New_York", "Australia/Lord_Howe", "America/Havana"}).Draw(t, "zone")
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		weekday := time.Weekday(rapid.IntRange(0, 6).Draw(t, "day"))
		from := rapid.IntRange(0, 95).Draw(t, "from")
		to := from + rapid.IntRange(1, 95).Draw(t, "length")
		hhmm := func(n int) string { return time.Time{}.Add(time.Duration(n) * step).Format("15:04") }
		now := rapid.SampledFrom(changes).Draw(t, "near").Add(time.Duration(rapid.IntRange(0, 400).Draw(t, "now")) * step)

		want := now
		for ; ; want = want.Add(step) {
			local := want.In(zone)
			n := (int(local.Weekday()-weekday)+7)%7*96 + local.Hour()*4 + local.Minute()/15
			if from <= n && n < to {
				break
			}
		}
		assert.Equal(t, want, Policy{Days: weekday.String(), Hours: hhmm(from) + "-" + hhmm(to), TimeZone: name}.Due(1, now))
	})
}

func TestPolicyValidate(t *testing.T) {
	for want, p := range map[string]Policy{
		"from 0 to 50":           {MaxRetries: 51},
		"cannot be negative":     {RetryAfter: -1},
		"1 or more":              {Multiplier: 0.5},
		`"Mon-Fry"`:              {Days: "Mon-Fry"},
		`","`:                    {Days: ","},
		`"08:00"`:                {Hours: "08:00"},
		`"08:00-25:00"`:          {Hours: "08:00-25:00"},
		"start and end together": {Hours: "8-8"},
		"or the next morning":    {Hours: "9-5"},
		"or the afternoon":       {Hours: "1-5pm"},
		`"Berlin"`:               {TimeZone: "Berlin"},
	} {
		assert.ErrorContains(t, p.Validate(), want)
	}
	for _, hours := range []string{"22-6", "9-5pm", "00:00-24:00", "0800-1700", "18:00-00:00"} {
		assert.NoError(t, Policy{Hours: hours}.Validate())
	}
}

func TestDescribe(t *testing.T) {
	for want, p := range map[string]Policy{
		"switched off, so no retries":                   {MaxRetries: 2},
		"no retries":                                    {Active: true},
		"up to 1 retry, at once":                        {Active: true, MaxRetries: 1},
		"up to 3 retries, after 1 hour 30 minutes each": {Active: true, MaxRetries: 3, RetryAfter: 90 * time.Minute},
		"up to 5 retries, after 30 seconds and then 2 times as long each time, at most 4 minutes; only Mon-Fri 08:00-18:00 (UTC); for business errors": {
			Active: true, MaxRetries: 5, Exponential: true, RetryAfter: 30 * time.Second, MaxDelay: 4 * time.Minute,
			Days: "Mon-Fri", Hours: "08:00-18:00", TimeZone: "UTC", Eligible: []string{"business"},
		},
	} {
		assert.Equal(t, want, p.Describe())
	}
}

func TestPolicyJSON(t *testing.T) {
	p := Policy{Name: "slow", Active: true, RetryAfter: 90 * time.Second, MaxRetries: 2, Days: "Mon"}
	data, err := json.Marshal(p)
	require.NoError(t, err)
	assert.JSONEq(t, `{"name":"slow","active":true,"exponential":false,"retry_after":"1m30s","max_delay":"0s","multiplier":0,"max_retries":2,"days":"Mon"}`, string(data))
	var back Policy
	require.NoError(t, json.Unmarshal(data, &back))
	assert.Equal(t, p, back)

	require.NoError(t, json.Unmarshal([]byte(`{"retry_after":1.5}`), &back))
	assert.Equal(t, 1500*time.Millisecond, back.RetryAfter)
	assert.ErrorContains(t, json.Unmarshal([]byte(`{"retry_after":"soon"}`), &back), "not a duration")
}
