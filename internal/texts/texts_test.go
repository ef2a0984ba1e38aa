package texts

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnIndexAgreesWithASlice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	x := NewIndex()
	var all []string
	for range 3000 {
		text := strconv.Itoa(random.IntN(20_000))[1:] // some are empty, and many come again
		first, found := x.Find(text)
		require.Equal(t, slices.Index(all, text), first, text)
		require.Equal(t, slices.Contains(all, text), found, text)
		all = append(all, text)
		require.Equal(t, slices.Index(all, text), x.Add(text), text)
	}
	require.Equal(t, len(all), x.List().Len())
	for i, text := range all {
		require.Equal(t, text, x.List().At(i))
	}
}
