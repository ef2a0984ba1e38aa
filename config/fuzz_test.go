package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
)

// Whatever is typed after --set is refused, or gives settings that a job can run with.
func FuzzOverride(f *testing.F) {
	for _, pair := range []string{"max retry number=2", "RetryInterval=1h 30m", "RetryBackoffMultiplier=1,5", `LogFolder=a\b`, "Db=x://a:b%40c@d?pwd={e}", "no sign"} {
		f.Add(pair, "HookTimeout=none")
	}
	f.Fuzz(func(t *testing.T, pair, variable string) {
		c, err := config.Load("", config.Overrides{Set: []string{pair}, Environ: []string{"REFRAME_CONFIG_" + variable}})
		if err != nil {
			return
		}
		s := c.Framework()
		require.GreaterOrEqual(t, min(s.MaxRetryNumber, s.MaxInitRetryNumber, s.MaxConsecutiveSystemExceptions), 0)
		require.GreaterOrEqual(t, min(s.RetryInterval, s.RetryMaxDelay, s.MaxRetryWait, s.TransactionTimeout, s.HookTimeout).Seconds(), 0.0)
		require.Positive(t, min(s.RetryNumberGetTransactionItem, s.RetryNumberSetTransactionStatus))
		require.Positive(t, s.HeartbeatInterval)
		_, err = config.New(c.FrameworkValues())
		require.NoError(t, err, "`report` reads a job's settings back")
	})
}

func FuzzRedact(f *testing.F) {
	f.Add("hunter 2&", "login failed for ", ": denied")
	f.Add("ababab", "ab", "ab")
	f.Fuzz(func(t *testing.T, secret, before, after string) {
		if len([]rune(strings.TrimSpace(secret))) < 6 || strings.Contains(secret, "*") {
			t.Skip()
		}
		c, err := config.Load("", config.Overrides{Set: []string{"Password=" + secret}})
		require.NoError(t, err)
		require.NotContains(t, c.Redact(before+secret+after), secret)
	})
}
