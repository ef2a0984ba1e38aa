package remote

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/orchestrator"
)

// FuzzMessages shows that a message that was read can be written, and is then read the same.
func FuzzMessages(f *testing.F) {
	f.Add(`{"Id":1,"Reference":7,"DueDate":"2030-01-02T03:04:05.1234567+01:00","DeferDate":"","SpecificContent":{"A@odata.type":"#String","A":1.10,"B":[{}]}}`)
	f.Add(`{"report":{"item":1,"token":"2","status":"Successful","output":"{\"A\":1}","checkpoints":[{"step":"pay","data":"{}"}]},"take":{"token":"3"}}`)
	f.Add(`{"DueDate":"9999-12-31T23:59:59.9999999-05:00","DeferDate":"0001-01-01T00:00:00+01:00"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		roundTrips[orchestrator.Item](t, text)
		roundTrips[Exchange](t, text)
	})
}

func roundTrips[T any](t *testing.T, text string) {
	var first, second T
	if json.Unmarshal([]byte(text), &first) != nil {
		return
	}
	written, err := json.Marshal(first)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(written, &second))
	again, err := json.Marshal(second)
	require.NoError(t, err)
	require.Equal(t, string(written), string(again))
}
