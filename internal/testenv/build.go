package testenv

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Root is the folder of the repository.
func Root(t testing.TB) string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
}

// Build compiles a program of the repository, such as "./cmd/bot", and returns its path. The package's tests
// share the file, so none may change it. It skips as Slow does.
func Build(t testing.TB, pkg string) string {
	t.Helper()
	Slow(t, "builds "+pkg)
	return Shared(t, "program "+pkg, func() (string, func() error) {
		folder, err := os.MkdirTemp("", "reframe-program-")
		if err != nil {
			t.Fatal(err)
		}
		remove := func() error { return os.RemoveAll(folder) }
		program := filepath.Join(folder, path.Base(pkg))
		if runtime.GOOS == "windows" {
			program += ".exe"
		}
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, pkg)
		build.Dir = Root(t)
		if out, err := build.CombinedOutput(); err != nil {
			_ = remove()
			t.Fatalf("building %s: %v\n%s", pkg, err, out)
		}
		return program, remove
	})
}

// Self returns the path of the test binary, for a test that starts it as a bot. It skips as Slow does.
func Self(t testing.TB) string {
	t.Helper()
	Slow(t, "starts a bot")
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return program
}
