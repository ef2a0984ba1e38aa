package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

const module = "github.com/reframe/reframe"

var moduleLine = regexp.MustCompile(`(?m)^module ` + regexp.QuoteMeta(module) + `\r?$`)

// goModule returns a project's go.mod and go.sum. They hold all of the checkout's requirements, so
// that the project builds with no `go mod tidy`.
func goModule(name, checkout string) (mod, sum []byte, err error) {
	dir, err := filepath.Abs(checkout)
	if err != nil {
		return nil, nil, err
	}
	for ; ; dir = filepath.Dir(dir) {
		mod, _ = os.ReadFile(filepath.Join(dir, "go.mod"))
		if moduleLine.Match(mod) {
			break
		}
		if checkout != "" {
			return nil, nil, fmt.Errorf("--framework %s is not a checkout of reframe: "+
				"name the folder whose go.mod has the module %s", checkout, module)
		}
		if dir == filepath.Dir(dir) {
			return nil, nil, errors.New("a Go bot builds against a checkout of reframe, " +
				"since the module is not published: add --framework PATH, or use --lang python")
		}
	}
	if sum, err = os.ReadFile(filepath.Join(dir, "go.sum")); err != nil {
		return nil, nil, err
	}
	mod = moduleLine.ReplaceAllLiteral(mod, []byte("module example.com/"+name))
	return fmt.Appendf(mod, "\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", module, filepath.ToSlash(dir)), sum, nil
}
