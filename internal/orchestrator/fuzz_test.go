package orchestrator

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
)

// FuzzEnvelope shows that no text hides or forges checkpoints, and that those read can be passed on.
func FuzzEnvelope(f *testing.F) {
	data := amount("1")
	own := Envelope{Item: 7, Checkpoints: []framework.Checkpoint{{Step: "pay", Done: true, Data: framework.Data(data)}}}
	for _, seed := range []string{"half way", own.Encode("text", data), own.Encode("", nil), `[[reframe:1 {"same":[-1]}]]`, "[[[[reframe:reframe:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, progress string) {
		_, got, err := ParseProgress(own.Encode(progress, data), data)
		require.NoError(t, err)
		require.Equal(t, &own, got)

		if _, read, _ := ParseProgress(progress, data); read != nil {
			_, again, err := ParseProgress(read.Encode("", data), data)
			require.NoError(t, err)
			require.Equal(t, item.EncodeCheckpoints(read.Checkpoints), item.EncodeCheckpoints(again.Checkpoints))
		}
	})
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
