// Command release writes a release's archives and their checksums. Run it from the root:
//
//	go run ./internal/release [-targets linux/amd64,windows/amd64] [-out dist] v1.0.0
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

const versionVariable = "github.com/reframe/reframe/internal/commands.version"

var (
	allTargets = []string{"linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64", "darwin/amd64", "darwin/arm64"}
	programs   = []string{"reframe", "bot"}
	// shipped are the files and folders that an archive has at the same path as the repository.
	shipped = []string{"README.md", "Config.xlsx", "testdata/invoices.xlsx", "docs"}
	// completions gives each shell's file name for a program.
	completions = [][2]string{{"bash", "%s.bash"}, {"zsh", "_%s"}, {"fish", "%s.fish"}, {"powershell", "%s.ps1"}}
	versionForm = regexp.MustCompile(`^v\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?$`)
)

func main() {
	log.SetFlags(0)
	targets := flag.String("targets", strings.Join(allTargets, ","), "the systems to build for, separated by commas")
	out := flag.String("out", "dist", "the `folder` to write to")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: go run ./internal/release [-targets OS/ARCH,...] [-out FOLDER] VERSION")
	}
	r := release{root: ".", out: *out, version: flag.Arg(0), targets: strings.Split(strings.ReplaceAll(*targets, " ", ""), ",")}
	if err := r.write(); err != nil {
		log.Fatal(err)
	}
}

type release struct {
	root, out, version string
	targets            []string
}

func (r release) write() error {
	if !versionForm.MatchString(r.version) {
		return fmt.Errorf("%q is not a version; write it like v1.2.3 or v1.2.3-rc.1", r.version)
	}
	for _, target := range r.targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("%q is not a target; choose from %s", target, strings.Join(allTargets, ", "))
		}
	}
	common, err := r.shippedFiles()
	if err != nil {
		return fmt.Errorf("%w; run this from the root of the repository", err)
	}
	work, err := os.MkdirTemp("", "reframe-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	scripts, err := r.completionFiles(work)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.out, 0o755); err != nil {
		return err
	}
	var sums []byte
	for _, target := range slices.Compact(slices.Sorted(slices.Values(r.targets))) {
		name, content, err := r.archive(work, target, slices.Concat(common, scripts))
		if err == nil {
			err = r.save(name, content)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), name)
	}
	return r.save("reframe_"+r.version+"_checksums.txt", sums)
}

func (r release) save(name string, content []byte) error {
	path := filepath.Join(r.out, name)
	log.Println(path)
	return os.WriteFile(path, content, 0o644)
}

func (r release) shippedFiles() (files []file, err error) {
	root := os.DirFS(r.root)
	for _, top := range shipped {
		err := fs.WalkDir(root, top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(root, path)
			files = append(files, file{path, 0o644, content})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// goFor runs a go command on the programs' packages, as they are compiled for a target.
func (r release) goFor(target string, args ...string) ([]byte, error) {
	system, arch, _ := strings.Cut(target, "/")
	cmd := exec.Command("go", args...)
	for _, program := range programs {
		cmd.Args = append(cmd.Args, "./cmd/"+program)
	}
	cmd.Dir, cmd.Env, cmd.Stderr = r.root, append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s for %s: %w", args[0], target, err)
	}
	return out, nil
}

// build compiles the programs for a target, and returns their paths.
func (r release) build(work, target string) (paths []string, err error) {
	dir := filepath.Join(work, filepath.FromSlash(target)) + string(filepath.Separator)
	for _, program := range programs {
		if strings.HasPrefix(target, "windows/") {
			program += ".exe"
		}
		paths = append(paths, dir+program)
	}
	_, err = r.goFor(target, "build", "-trimpath", "-ldflags", "-s -w -X "+versionVariable+"="+r.version, "-o", dir)
	return paths, err
}

// completionFiles asks this machine's build for the scripts, which are the same on every system.
func (r release) completionFiles(work string) (files []file, err error) {
	paths, err := r.build(work, runtime.GOOS+"/"+runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	for i, path := range paths {
		for _, c := range completions {
			script, err := exec.Command(path, "completion", c[0]).Output()
			if err != nil {
				return nil, fmt.Errorf("%s completion %s: %w", programs[i], c[0], err)
			}
			files = append(files, file{"completions/" + fmt.Sprintf(c[1], programs[i]), 0o644, script})
		}
	}
	return files, nil
}

func (r release) archive(work, target string, files []file) (name string, content []byte, err error) {
	paths, err := r.build(work, target)
	if err != nil {
		return "", nil, err
	}
	notices, err := r.notices(target)
	if err != nil {
		return "", nil, err
	}
	files = append(files, file{noticesFile, 0o644, notices})
	for _, path := range paths {
		program, err := os.ReadFile(path)
		if err != nil {
			return "", nil, err
		}
		files = append(files, file{filepath.Base(path), 0o755, program})
	}
	folder := "reframe_" + r.version + "_" + strings.ReplaceAll(target, "/", "_")
	if strings.HasPrefix(target, "windows/") {
		content, err = zipOf(folder, files)
		return folder + ".zip", content, err
	}
	content, err = tarOf(folder, files)
	return folder + ".tar.gz", content, err
}
