package orchestrator

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/value"
)

func amount(text string) value.Data {
	return value.Data{{Name: "Amount", Value: value.TextValue(text)}}
}

func TestEnvelope(t *testing.T) {
	data := amount(strings.Repeat("9", 5000))
	want := Envelope{Item: 7, Final: true, Checkpoints: []framework.Checkpoint{
		{Step: "pay]]", Done: true, Data: framework.Data(data), Output: framework.Data(amount(envelopeStart))},
		{Step: "send", Accepted: true, Data: framework.Data(amount("earlier"))},
	}}
	for _, text := range []string{"", "half way", Envelope{}.Encode("an author's copy of one", nil)} {
		progress := want.Encode(text, data)
		assert.Less(t, len(progress), 500, "the item's own data is not repeated")
		gotText, got, err := ParseProgress(progress, data)
		require.NoError(t, err)
		assert.Equal(t, []any{EscapeProgress(text), want}, []any{gotText, *got})
	}

	progress := want.Encode("", data)
	_, got, err := ParseProgress(progress, amount("edited"))
	require.NoError(t, err)
	assert.NotEqual(t, amount("edited").Hash(), value.Data(got.Checkpoints[0].Data).Hash())
	for n := len(envelopeMark); n < len(progress); n++ {
		_, _, err := ParseProgress(progress[:n], data)
		require.Error(t, err, "cut at %d", n)
	}
}

func TestReleasedForms(t *testing.T) {
	text, e, err := ParseProgress(`posting [[reframe:1 {"item":7,"checkpoints":[{"step":"pay","done":true,"output":"{\"Amount\":\"1\"}"}]}]]`, nil)
	require.NoError(t, err)
	assert.Equal(t, "posting", text)
	assert.Equal(t, &Envelope{Item: 7, Checkpoints: []framework.Checkpoint{{Step: "pay", Done: true, Output: framework.Data(amount("1"))}}}, e)
	assert.Equal(t, "QQAvANwA", EncodeFolder("A/Ü"))
}
