package scenario_test

import (
	"testing"

	"github.com/reframe/reframe/scenario"
)

func TestReference(t *testing.T) { scenario.Run(t, "testdata/scenarios", nil) }
