package drop

import (
	"testing"

	"github.com/reframe/reframe/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }
