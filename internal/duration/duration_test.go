package duration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "1h 30m": 90 * time.Minute, "1.5 hours": 90 * time.Minute, "-5m": -5 * time.Minute,
		"30d": 30 * Day, "2 d 12h": 60 * time.Hour, "250ms": 250 * time.Millisecond,
	} {
		got, ok := Parse(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"", "90", "6M", "1 2s", "14:30", "1d5", "1d-1h", "-1d", "1.5d", "99999d2000000h", "soon"} {
		_, ok := Parse(text)
		assert.False(t, ok, text)
	}
}

func TestFormats(t *testing.T) {
	assert.Equal(t, "2 min 5 s", Brief(125*time.Second))
	assert.Equal(t, "1 day 2 hours 1.5 seconds", Words(26*time.Hour+1500*time.Millisecond))
}
