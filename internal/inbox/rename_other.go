//go:build unix && !linux && !darwin

package inbox

import "errors"

func renameExclusive(_, _ string) error { return errors.ErrUnsupported }
