package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/sources/queue"
	"github.com/reframe/reframe/sources/uipath"
)

// The elements of framework.Data have internal types, which apidiff does not look into. An outside program
// cannot name them, but it can do all that this file does. So this file imports no internal package, and
// what is in it is never changed.

func newData(t *testing.T, v any) framework.Data {
	data, err := framework.NewData(v)
	require.NoError(t, err)
	return data
}

func TestDataIsASliceOfNamedValues(t *testing.T) {
	var none framework.Data
	assert.True(t, none == nil)

	data := newData(t, struct{ Invoice, Vendor string }{"A-1", "ACME"})
	var pairs []string
	for i, field := range data {
		pairs = append(pairs, fmt.Sprint(i, " "+field.Name+"="+field.Value.Text))
	}
	assert.Equal(t, []string{"0 Invoice=A-1", "1 Vendor=ACME"}, pairs)

	built := make(framework.Data, 1, 2)
	built[0].Name, built[0].Value.Kind, built[0].Value.Text = "Invoice", data[0].Value.Kind, "A-1"
	built = append(built, data[1:]...)
	assert.True(t, len(built) == 2 && built[0] == data[0] && built[0].Value != data[1].Value)
	assert.True(t, slices.Equal(data, built))

	literal := framework.Data{{Name: "Payee", Value: data[1].Value}, {Name: "Note"}, data[0]}
	assert.Equal(t, map[string]any{"Payee": "ACME", "Note": nil, "Invoice": "A-1"}, literal.Map())
}

func TestKindsKeepTheirNumbersAndNames(t *testing.T) {
	data := framework.Data{{Name: "A"}}
	var names []string
	for ; data[0].Value.Kind <= 8; data[0].Value.Kind++ {
		names = append(names, data[0].Value.Kind.String())
	}
	assert.Equal(t, []string{"empty", "text", "number", "bool", "date", "datetime", "time", "error", "json"}, names)
	assert.Equal(t, uint8(2), uint8(newData(t, map[string]int{"A": 1})[0].Value.Kind))
}

func TestValuesKeepTheirMethods(t *testing.T) {
	due := time.Date(2026, 3, 4, 0, 0, 0, 0, time.UTC)
	data := newData(t, struct {
		Count int
		Due   time.Time
		Took  time.Duration
	}{7, due, time.Hour})
	var count interface {
		fmt.Stringer
		json.Marshaler
		Blank() bool
		Decode(target any) error
		Duration() (time.Duration, bool)
		Plain() any
		Time() (time.Time, bool)
	} = data[0].Value

	assert.Equal(t, "7", count.String())
	assert.Equal(t, json.Number("7"), count.Plain())
	assert.False(t, count.Blank())
	var n int
	require.NoError(t, count.Decode(&n))
	assert.Equal(t, 7, n)
	when, ok := data[1].Value.Time()
	assert.True(t, ok && when.Equal(due))
	took, ok := data[2].Value.Duration()
	assert.True(t, ok && took == time.Hour)

	require.NoError(t, data[0].Value.UnmarshalJSON([]byte("12.5")))
	text, err := json.Marshal(data[0])
	require.NoError(t, err)
	assert.JSONEq(t, `{"Name":"Count","Value":12.5}`, string(text))
}

// A variable of an internal type is had by inference, and it may be a map's key.
func TestFieldsWorkWithGenericCode(t *testing.T) {
	data := newData(t, struct{ A, B string }{"x", "x"})
	assert.Len(t, distinct(data[0], data[1]), 2)
	assert.Len(t, distinct(data[0].Value, data[1].Value), 1)
}

func distinct[T comparable](values ...T) []T {
	set := map[T]bool{}
	for _, v := range values {
		set[v] = true
	}
	return slices.Collect(maps.Keys(set))
}

// These variables take their values from an internal package.
func TestSourcesShareTheirErrors(t *testing.T) {
	assert.ErrorIs(t, uipath.ErrDuplicate, queue.ErrDuplicate)
	assert.False(t, errors.Is(queue.ErrNotFound, queue.ErrDuplicate))
}
