package retry

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var sample = Rules{
	Errors: []Definition{
		{Code: "DOWN", Type: "network", Pattern: "connection (refused|reset)"},
		{Code: "LATER", Pattern: "connection"},
		{Code: "NO_VENDOR", Type: "Business exception", Pattern: "no such vendor"},
	},
	Rules: []Rule{
		{Active: true, Code: "DOWN", Policy: "five"},
		{Active: true, Bot: "pay", Step: "post", Code: "down", Policy: "ONE"},
		{Active: false, Step: "read", Code: "DOWN", Policy: "one"},
		{Active: true, Code: "OFF", Policy: "off"},
		{Active: true, Code: "HOLD", Policy: "business"},
		{Active: true, Code: "LIMIT", Policy: "five"},
		{Active: true, Bot: "mail", Code: "*", Policy: "network"},
	},
	Policies: []Policy{
		{Name: "five", Active: true, MaxRetries: 5, RetryAfter: time.Minute, Exponential: true},
		{Name: "one", Active: true, MaxRetries: 1, Eligible: []string{"network"}},
		{Name: "off", MaxRetries: 9},
		{Name: "business", Active: true, MaxRetries: 1, Eligible: []string{"Business"}},
		{Name: "network", Active: true, MaxRetries: 9, Eligible: []string{"network"}},
	},
}

func TestName(t *testing.T) {
	assert.Equal(t, "DOWN", sample.Name(Failure{Message: "dial:\nConnection Refused"}))
	assert.Equal(t, "LATER", sample.Name(Failure{Message: "connection lost"}))
	assert.Equal(t, "OWN", sample.Name(Failure{Code: "OWN", Message: "connection refused"}))
	assert.Empty(t, sample.Name(Failure{Message: "other"}))
}

func TestDecide(t *testing.T) {
	require.NoError(t, sample.Validate())
	now := at(t, "2026-03-04T10:00:00Z")
	for _, c := range []struct {
		name             string
		f                Failure
		spent            int
		retry, exhausted bool
		wait             time.Duration
		why              string
	}{
		{"the default", Failure{}, 1, true, false, 0, "retry 2 of 2 under the default"},
		{"the default runs out", Failure{}, 2, false, true, 0, "no retry left: the default allows 2"},
		{"business", Failure{Code: "X", Business: true}, 0, false, false, 0, "does not retry business errors"},
		{"business by definition", Failure{Message: "no such vendor"}, 0, false, false, 0, "does not retry business errors"},
		{"a rule gives more", Failure{Message: "connection reset"}, 2, true, false, 4 * time.Minute, `retry 3 of 5 under policy "five" (by the rule for DOWN), in 4 minutes`},
		{"a rule never adds", Failure{Code: "DOWN"}, 5, false, true, 0, "allows 5"},
		{"the narrower rule gives less", Failure{Bot: "Pay", Step: "post", Code: "DOWN"}, 1, false, true, 0, "in step post of bot pay"},
		{"another bot", Failure{Bot: "mail", Step: "post", Code: "DOWN"}, 0, true, false, time.Minute, `"five"`},
		{"an inactive rule", Failure{Step: "read", Code: "DOWN"}, 0, true, false, time.Minute, `"five"`},
		{"an inactive policy", Failure{Code: "OFF"}, 0, false, false, 0, "switched off"},
		{"business opts in", Failure{Code: "HOLD", Business: true}, 0, true, false, 0, "retry 1 of 1"},
		{"system is not eligible", Failure{Code: "HOLD"}, 0, false, false, 0, "does not retry system errors"},
		{"a rule alone does not opt in", Failure{Code: "LIMIT", Business: true}, 0, false, false, 0, "business errors"},
		{"any code", Failure{Bot: "mail"}, 0, false, false, 0, "the rule for any error of bot mail"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := sample.Decide(c.f, c.spent, Policy{Active: true, MaxRetries: 2}, now)
			assert.Equal(t, c.retry, d.Retry)
			assert.Equal(t, c.exhausted, d.Exhausted)
			assert.Contains(t, d.Why, c.why)
			if c.retry {
				assert.Equal(t, now.Add(c.wait), d.At)
			}
		})
	}
}

func TestFallback(t *testing.T) {
	none := Rules{}.Decide(Failure{}, 0, Policy{Active: true}, time.Time{})
	assert.Equal(t, Decision{Why: "no retry: the default allows none"}, none)

	both := Policy{Active: true, MaxRetries: 1, Eligible: []string{"application", "business"}}
	assert.True(t, Rules{}.Decide(Failure{}, 0, both, time.Time{}).Retry)
	assert.True(t, Rules{}.Decide(Failure{Business: true}, 0, both, time.Time{}).Retry)
}

func TestValidateReportsEverything(t *testing.T) {
	err := Rules{
		Errors:   []Definition{{Code: "A", Pattern: "(open"}, {Code: "a"}, {}},
		Policies: []Policy{{Name: "p", MaxRetries: 51, Eligible: []string{"weather"}}, {Name: "P"}},
		Rules:    []Rule{{Active: true, Code: "A", Policy: "q"}, {Active: true, Bot: "*", Code: "a", Policy: "p"}, {Policy: "p"}},
	}.Validate()
	for _, want := range []string{
		`pattern "(open" of error A`, "error a is defined twice", "definition 3 has no code", `policy "p": max retries is 51`,
		`type "weather"`, `policy "P" is defined twice`, `unknown policy "q"; the policies are p`, "is given twice", "rule 3 has no error code",
	} {
		assert.ErrorContains(t, err, want)
	}
}
