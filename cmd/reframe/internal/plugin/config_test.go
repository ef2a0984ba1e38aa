package plugin

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
)

func TestAnUnsetKeyOfALaterReleaseDoesNotHideAPluginsDefault(t *testing.T) {
	c, err := config.New(map[string]any{"TimeZone": "Europe/Berlin", "Own": nil})
	require.NoError(t, err)
	values := configFor(c)
	for _, name := range []string{"Inbox", "Delimiter", "Encoding"} {
		assert.NotContains(t, values, name)
	}
	for _, name := range []string{"InputFile", "MaxRetryNumber", "TimeZone", "Own"} {
		assert.Contains(t, values, name)
	}
}
