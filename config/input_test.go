package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
)

func TestInputPasswordIsASecret(t *testing.T) {
	typed, err := config.Load("", config.Overrides{Set: []string{"inputpassword=007 bond ", "Delimiter=\t"}})
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"Delimiter": "tab"}, typed.FrameworkValues())
	assert.Equal(t, "****", typed.Values(false)["InputPassword"])

	credential, err := config.New(map[string]any{"InputPassword": config.Credential{Username: "x", Password: "007 bond "}})
	require.NoError(t, err)
	assert.Empty(t, credential.FrameworkValues())
	for _, c := range []*config.Config{typed, credential} {
		assert.Equal(t, "007 bond ", c.Framework().InputPassword)
		assert.NotContains(t, c.Redact("it is 007 bond ."), "bond")
	}
}
