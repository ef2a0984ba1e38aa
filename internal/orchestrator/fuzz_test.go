package orchestrator

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/store"
)

// FuzzEnvelope shows that no text hides or forges checkpoints, and that those read can be passed on.
func FuzzEnvelope(f *testing.F) {
	data := amount("1")
	own := Envelope{Item: 7, Checkpoints: []framework.Checkpoint{{Step: "pay", Done: true, Data: framework.Data(data)}}}
	for _, seed := range []string{"half way", own.Seal("text", data), own.Seal("", nil), `[[reframe:1 {"same":[-1]}]]`, "[[[[reframe:reframe:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, progress string) {
		_, got, err := Open(own.Seal(progress, data), data)
		require.NoError(t, err)
		require.Equal(t, &own, got)

		if _, read, _ := Open(progress, data); read != nil {
			_, again, err := Open(read.Seal("", data), data)
			require.NoError(t, err)
			require.Equal(t, store.EncodeCheckpoints(read.Checkpoints), store.EncodeCheckpoints(again.Checkpoints))
		}
	})
}

// FuzzMessages shows that a message that was read can be written, and is then read the same.
func FuzzMessages(f *testing.F) {
	f.Add(`{"Id":1,"Reference":7,"DueDate":"2030-01-02T03:04:05.1234567+01:00","DeferDate":"","SpecificContent":{"A@odata.type":"#String","A":1.10,"B":[{}]}}`)
	f.Add(`{"report":{"item":1,"token":"2","status":"Successful","output":"{\"A\":1}","checkpoints":[{"step":"pay","data":"{}"}]},"take":{"token":"3"}}`)
	f.Add(`{"DueDate":"9999-12-31T23:59:59.9999999-05:00","DeferDate":"0001-01-01T00:00:00+01:00"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		settles[Item](t, text)
		settles[Exchange](t, text)
	})
}

func settles[T any](t *testing.T, text string) {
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

func FuzzFolder(f *testing.F) {
	f.Add("Finance/Ünï 😀")
	f.Add("QQAvANwA")
	f.Fuzz(func(t *testing.T, text string) {
		if path, err := DecodeFolder(text); err == nil {
			require.True(t, utf8.ValidString(path))
		}
		path, err := DecodeFolder(EncodeFolder(text))
		require.NoError(t, err)
		require.Equal(t, string([]rune(text)), path)
	})
}
