package remote

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

func TestALinkTravelsBesideTheReleasedData(t *testing.T) {
	var sent, received Taken
	sent.SetData(framework.Data{{Name: "Scan", Value: value.WithLink(value.TextValue("Open"), "https://erp.test/a")}})
	raw, err := json.Marshal(sent)
	require.NoError(t, err)
	assert.Contains(t, string(raw), `"data":"{\"Scan\":\"Open\"}"`)
	require.NoError(t, json.Unmarshal(raw, &received))
	assert.Equal(t, "https://erp.test/a", framework.Data(received.NotedData).Link("scan"))
}
