package config_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
)

func TestDecodeTakesACredentialFromTwoSettings(t *testing.T) {
	c, err := config.New(map[string]any{"Erp_Username": "robot", "Erp_Password": "open sesame "})
	require.NoError(t, err)
	var settings struct{ Erp config.Credential }
	require.NoError(t, c.Decode(&settings))
	require.Equal(t, config.Credential{Username: "robot", Password: "open sesame "}, settings.Erp)
}
