package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

func TestArchiveRunsOutsideTheRepository(t *testing.T) {
	testenv.LeaveToCI(t, "compiles everything anew, with a release's flags")
	host := runtime.GOOS + "/" + runtime.GOARCH
	if !slices.Contains(allTargets, host) {
		t.Skip("no archive is made for " + host)
	}
	tar := testenv.Need(t, "tar") // Windows' own also reads zip
	out := t.TempDir()
	require.NoError(t, release{root: "../..", out: out, version: "v1.2.3-test", targets: []string{host}}.write())

	folder := "reframe_v1.2.3-test_" + runtime.GOOS + "_" + runtime.GOARCH
	name, suffix := folder+".tar.gz", ""
	if runtime.GOOS == "windows" {
		name, suffix = folder+".zip", ".exe"
	}
	read := func(path ...string) []byte {
		content, err := os.ReadFile(filepath.Join(out, filepath.Join(path...)))
		require.NoError(t, err)
		return content
	}
	run := func(dir, program string, args ...string) []byte {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Stderr = dir, &stderr
		stdout, err := cmd.Output()
		require.NoError(t, err, stderr.String())
		return stdout
	}
	assert.Equal(t, fmt.Sprintf("%x  %s\n", sha256.Sum256(read(name)), name), string(read("reframe_v1.2.3-test_checksums.txt")))

	run(out, tar, "-xf", name)
	dir := filepath.Join(out, folder)
	for _, program := range programs {
		assert.Equal(t, program+" version v1.2.3-test\n", string(run(dir, filepath.Join(dir, program), "--version")))
		for shell, file := range map[string]string{"bash": program + ".bash", "zsh": "_" + program, "fish": program + ".fish", "powershell": program + ".ps1"} {
			script := run(dir, filepath.Join(dir, program), "completion", shell)
			assert.True(t, len(script) > 0 && bytes.Equal(script, read(folder, "completions", file)), file)
		}
	}
	notices := string(read(folder, noticesFile))
	info, err := buildinfo.ReadFile(filepath.Join(dir, "reframe"+suffix))
	require.NoError(t, err)
	require.NotEmpty(t, info.Deps)
	for _, module := range info.Deps {
		assert.True(t, strings.Contains(notices, "\n"+module.Path+" "+module.Version+": "), module.Path)
	}
	assert.True(t, strings.Contains(notices, "Copyright 2009 The Go Authors"))
	assert.FileExists(t, filepath.Join(dir, "README.md"))
	assert.FileExists(t, filepath.Join(dir, "docs", "install.md"))

	var job struct {
		Counts struct{ Success, Business int }
	}
	require.NoError(t, json.Unmarshal(run(dir, filepath.Join(dir, "bot"), "--json"), &job))
	assert.Equal(t, 10, job.Counts.Success)
	assert.Equal(t, 2, job.Counts.Business)
	assert.FileExists(t, filepath.Join(dir, "testdata", "invoices.results.xlsx"))
}

func TestZip(t *testing.T) {
	content, err := zipOf("top", []file{{"docs/a.md", 0o644, []byte("text")}})
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	text, err := fs.ReadFile(archive, "top/docs/a.md")
	require.NoError(t, err)
	assert.Equal(t, "text", string(text))
}

func TestNotices(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{
		"LICENSE":              {Data: []byte("outside")},
		"a/License.txt":        {Data: []byte("first")},
		"a/notice.go":          {Data: []byte("code")},
		"a/used/LICENSE-THEIR": {Data: []byte("second")},
		"a/unused/LICENSE":     {Data: []byte("third")},
		"b/b.go":               {},
	}))
	line := func(module, pkg string) string {
		return module + " v1\t" + filepath.Join(dir, module) + "\t" + filepath.Join(dir, module, pkg) + "\n"
	}
	text, err := noticesOf(line("a", "") + "\n" + line("a", "used"))
	require.NoError(t, err)
	assert.Regexp(t, `^The programs.*\n.*\s+=+\na v1: License.txt\n=+\s+first\s+=+\na v1: used/LICENSE-THEIR\n=+\s+second\n$`, string(text))
	_, err = noticesOf(line("a", "") + line("b", ""))
	assert.ErrorContains(t, err, "b v1 has no licence file")
}

func TestRefusals(t *testing.T) {
	for want, r := range map[string]release{
		"is not a version": {root: "../..", version: "1.0 -X other", targets: allTargets},
		"is not a target":  {root: "../..", version: "v1.0.0", targets: []string{"linux/amd64", "mac"}},
		"from the root":    {root: ".", version: "v1.0.0", targets: allTargets},
	} {
		r.out = filepath.Join(t.TempDir(), "dist")
		assert.ErrorContains(t, r.write(), want)
		assert.NoDirExists(t, r.out)
	}
}
