package framework_test

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
)

func exception(t *testing.T, err error) *framework.Exception {
	t.Helper()
	e, ok := errors.AsType[*framework.Exception](err)
	require.True(t, ok, "%v is no Exception", err)
	return e
}

func TestOutermostExceptionDecides(t *testing.T) {
	business := framework.Business("B", "row %d: %w", 2, fs.ErrNotExist)
	system := framework.System("S", "%w", business)
	for name, c := range map[string]struct {
		err      error
		code     string
		business bool
	}{
		"bare":                   {business, "B", true},
		"wrapped twice":          {fmt.Errorf("a: %w", fmt.Errorf("b: %w", business)), "B", true},
		"joined":                 {errors.Join(errors.New("other"), business), "B", true},
		"system around business": {system, "S", false},
		"business around system": {framework.Business("B2", "%w", system), "B2", true},
		"not done":               {framework.NotDone(system), "S", false},
	} {
		t.Run(name, func(t *testing.T) {
			e := exception(t, c.err)
			assert.Equal(t, c.code, e.Code)
			assert.Equal(t, c.business, e.Business)
			assert.ErrorIs(t, c.err, fs.ErrNotExist)
			assert.ErrorContains(t, c.err, "row 2: file does not exist")
		})
	}
	assert.EqualError(t, &framework.Exception{Code: "ALONE"}, "ALONE")
}

func TestNotDone(t *testing.T) {
	require.NoError(t, framework.NotDone(nil))
	cause := errors.New("refused")
	marked := framework.NotDone(cause)
	assert.EqualError(t, marked, "refused")
	for _, err := range []error{marked, fmt.Errorf("paying: %w", marked), framework.System("DOWN", "%w", marked)} {
		assert.ErrorIs(t, err, framework.ErrNotDone)
		assert.ErrorIs(t, err, cause)
	}
	assert.NotErrorIs(t, framework.System("DOWN", "%w", cause), framework.ErrNotDone)
	assert.NotErrorIs(t, marked, framework.ErrLost)
}

func TestPostponeSurvivesWrapping(t *testing.T) {
	until := time.Date(2027, 3, 4, 9, 0, 0, 0, time.UTC)
	later, ok := errors.AsType[*framework.Postponement](fmt.Errorf("closed: %w", framework.Postpone(until)))
	require.True(t, ok)
	assert.Equal(t, until, later.Until)
	assert.EqualError(t, later, "postponed until 2027-03-04T09:00:00Z")
}
