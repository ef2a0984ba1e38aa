package xlsx

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseArea(t *testing.T) {
	for ref, want := range map[string]string{"B2": "B2:B2", "B2:AA7": "B2:AA7", "D7:B2": "B2:D7"} {
		area, err := ParseArea(ref)
		require.NoError(t, err)
		assert.Equal(t, want, area.String())
	}
	_, err := ParseArea("B2:")
	assert.ErrorContains(t, err, "not a range")
}

func TestTextThatLooksEscapedComesBack(t *testing.T) {
	assert.Equal(t, "A", Unescape("_x0041_"))
	for _, text := range []string{"_x0041_", "a_x0041__x0042_", "_x005F_", "plain_x"} {
		assert.Equal(t, text, Unescape(Escape(text)))
	}
}
