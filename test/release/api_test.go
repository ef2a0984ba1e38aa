// Package release checks that a program written against a release keeps working: its Go API, commands,
// flags, JSON keys and routes. The tests know nothing of the product's internal packages.
package release

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

const module = "github.com/reframe/reframe"

var baseline = flag.String("baseline", "", "keep today's Go API as that of the release with this `name`")

// testdata/api has a folder for each release, with apidiff's export data for each public package.
func TestGoAPIIsCompatibleWithEveryRelease(t *testing.T) {
	testenv.Outside(t, "has apidiff load every public package")
	apidiff := testenv.Need(t, "apidiff")
	if *baseline != "" {
		writeBaseline(t, apidiff, filepath.Join("testdata", "api", *baseline))
	}
	files, err := filepath.Glob("testdata/api/*/*.export")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		pkg, _, _ := strings.Cut(string(content), "\n") // apidiff begins the file with the import path

		// apidiff exits with 0 whatever it finds.
		for change := range strings.Lines(output(t, exec.Command(apidiff, "-incompatible", file, pkg))) {
			excused := isInternalMove(change) || isInsideOption(pkg, change)
			assert.True(t, excused, "%s breaks %s:\n%s", pkg, filepath.Dir(file), change)
		}
	}
}

var (
	changedType     = regexp.MustCompile(`^- \S+: changed from (.+) to (.+)\n$`)
	internalPackage = regexp.MustCompile(regexp.QuoteMeta(module) + `/internal/[\w/]+\.`)
)

// isInternalMove reports whether a line from apidiff says only that a type went from one internal package to
// another. No outside program can name either package, and shape_test.go holds what it can do with the type.
func isInternalMove(change string) bool {
	types := changedType.FindStringSubmatch(change)
	if types == nil || types[1] == types[2] {
		return false
	}
	return internalPackage.ReplaceAllString(types[1], "internal.") == internalPackage.ReplaceAllString(types[2], "internal.")
}

// isInsideOption reports whether a change is to a member of the unexported struct that a scenario.Option
// fills in. A program passes options on, and is never handed that struct.
func isInsideOption(pkg, change string) bool {
	return pkg == module+"/scenario" && strings.HasPrefix(change, "- options.")
}

func TestOnlyAMoveBetweenInternalPackagesIsExcused(t *testing.T) {
	const from = "- Data: changed from []" + module + "/internal/table.Field to "
	assert.True(t, isInternalMove(from+"[]"+module+"/internal/value.Field\n"))
	assert.False(t, isInternalMove(from+"[]*"+module+"/internal/value.Field\n"))
	assert.False(t, isInternalMove(from+"[]"+module+"/internal/value.Value\n"))
	assert.False(t, isInternalMove("- Data.Text: removed\n"))
}

func writeBaseline(t *testing.T, apidiff, folder string) {
	require.NoError(t, os.Mkdir(folder, 0o750), "a release's baseline is never rewritten")
	const libraries = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`
	for _, pkg := range strings.Fields(output(t, exec.Command("go", "list", "-f", libraries, module+"/..."))) {
		if strings.Contains(pkg, "/internal/") {
			continue
		}
		name := strings.ReplaceAll(strings.TrimPrefix(pkg, module+"/"), "/", "-") + ".export"
		cmd := exec.Command(apidiff, "-w", filepath.Join(folder, name), pkg)
		cmd.Env = append(os.Environ(), "GOFLAGS=-trimpath") // keeps the machine's paths out of the file
		output(t, cmd)
	}
}

// output runs a command that must succeed.
func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s\n%s", cmd, &stderr)
	return string(out)
}
