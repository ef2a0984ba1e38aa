// Package testenv finds and builds the other programs that some tests need, and says which tests a run leaves out.
package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Need returns the path of the first of names that is on PATH, or calls Missing. It skips as Slow does.
func Need(t testing.TB, names ...string) string {
	t.Helper()
	Slow(t, "needs "+names[0])
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "needs "+strings.Join(names, " or ")+" on PATH")
	return ""
}

// Missing skips the test, or fails it where REFRAME_TEST_NO_SKIP is set.
func Missing(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("REFRAME_TEST_NO_SKIP") != "" {
		t.Fatal(why)
	}
	t.Skip(why)
}

// Slow skips the test under -short, even where REFRAME_TEST_NO_SKIP is set.
func Slow(t testing.TB, why string) {
	t.Helper()
	if testing.Short() {
		t.Skip("left out by -short: it " + why)
	}
}

// Size is how many rows, seeds or rounds a test tries: full, or short under -short.
func Size(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// Outside is Slow for a test that spends its time on other programs, and so shows the race detector little.
// It skips under -race too.
func Outside(t testing.TB, why string) {
	t.Helper()
	Slow(t, why)
	if raceDetector {
		t.Skip("left out by -race: it " + why)
	}
}

// LeaveToCI is Outside for a test that is too slow for every day: it runs only where REFRAME_TEST_NO_SKIP is set.
func LeaveToCI(t testing.TB, why string) {
	t.Helper()
	Outside(t, why)
	if os.Getenv("REFRAME_TEST_NO_SKIP") == "" {
		t.Skip("it " + why + "; set REFRAME_TEST_NO_SKIP to run it")
	}
}
