package explore

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/replay"
	"github.com/reframe/reframe/internal/replay/format"
)

// Exploration must be able to fail: here Verify denies a payment that was made.
func TestExplorationFindsALyingVerify(t *testing.T) {
	for says, want := range map[string]string{"not_done": `Once step "pay"`, "done": `the step "pay" never had its effect`} {
		f, err := format.Parse("s.yaml", []byte("steps: [{name: pay, once: true, verify: true}]\nrows: 1\nresults: [{at: verify, do: "+says+"}]"))
		require.NoError(t, err)
		e, err := Search{Base: f}.Run(t.Context())
		require.NoError(t, err)
		assert.ErrorContains(t, e.Broken, want)
		found, err := format.Parse("s.yaml", e.Scenario)
		require.NoError(t, err)
		_, err = replay.Verify(t.Context(), found, replay.Options{}, false)
		assert.NoError(t, err)
	}
}
