package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/reframe/reframe/internal/replay/yamlnode"
)

// Read reads and checks a scenario. Its errors begin with the path and the line.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

var linePrefix = regexp.MustCompile(`^(?:yaml: )?(?:unmarshal errors:\s*)?line (\d+): `)

// Parse is Read for text that is not on disk yet.
func Parse(path string, text []byte) (*File, error) {
	f := &File{path: path, text: text}
	err := f.parse()
	if err == nil {
		return f, nil
	}
	if m := linePrefix.FindStringSubmatch(err.Error()); m != nil {
		return nil, fmt.Errorf("%s:%s: %s", path, m[1], err.Error()[len(m[0]):])
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

func (f *File) parse() error {
	var doc, more yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(f.text))
	if err := decoder.Decode(&doc); errors.Is(err, io.EOF) {
		return errors.New("the file is empty")
	} else if err != nil {
		return withRemedy(err)
	}
	if err := decoder.Decode(&more); err == nil {
		return errorAt(&more, "a file holds one scenario; put what follows --- in a file of its own")
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	f.root = doc.Content[0]
	if n := yamlnode.Child(f.root, "version"); n != nil {
		switch v, err := strconv.Atoi(n.Value); {
		case err != nil || v < 1:
			return errorAt(n, "the version is a whole number from 1")
		case v > CurrentVersion:
			return errorAt(n, "this scenario is of version %d, "+
				"and this release of reframe reads up to version %d; use a newer release", v, CurrentVersion)
		}
	}
	// The library refuses aliases that hold themselves or multiply without end, but only in a full decoding.
	if hasAlias(f.root) {
		if err := f.root.Decode(new(any)); err != nil {
			return err
		}
	}
	if err := checkShape(f.root, reflect.TypeFor[File](), "a scenario"); err != nil {
		return err
	}
	if err := f.root.Decode(f); err != nil {
		return err
	}
	return f.validate()
}

// withRemedy adds the remedy to the library's words for what editors do to a file.
func withRemedy(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "UTF-8"):
		return fmt.Errorf("%w; save the file as UTF-8", err)
	case strings.Contains(text, "cannot start any token"), strings.Contains(text, "tab character"):
		return fmt.Errorf("%w; indent with spaces and not tabs, and quote text that begins with a sign such as @", err)
	}
	return err
}

func hasAlias(n *yaml.Node) bool {
	return n.Kind == yaml.AliasNode || slices.ContainsFunc(n.Content, hasAlias)
}

// Node finds the node that keys and indexes lead to, or the nearest one above it.
func (f *File) Node(path ...any) *yaml.Node {
	n := cmp.Or(f.root, &yaml.Node{})
	for _, part := range path {
		if i, ok := part.(int); ok && i < len(yamlnode.AsList(n)) {
			n = yamlnode.AsList(n)[i]
		} else if name, ok := part.(string); ok {
			n = cmp.Or(yamlnode.Child(n, name), n)
		}
	}
	return n
}

// Errorf returns an error that begins with the file's path and the line of n, which may be nil.
func (f *File) Errorf(n *yaml.Node, format string, args ...any) error {
	if n == nil || n.Line == 0 {
		return fmt.Errorf("%s: %w", f.path, fmt.Errorf(format, args...))
	}
	return fmt.Errorf("%s:%d: %w", f.path, n.Line, fmt.Errorf(format, args...))
}

// Find lists the scenarios that some paths name: each itself, or the YAML files in it and below it.
func Find(paths ...string) (files []string, err error) {
	for _, path := range paths {
		found, err := find(path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	return files, nil
}

func find(path string) (files []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	err = fs.WalkDir(os.DirFS(path), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		hidden := name != "." && strings.HasPrefix(d.Name(), ".")
		if ext := strings.ToLower(filepath.Ext(name)); !hidden && !d.IsDir() && (ext == ".yaml" || ext == ".yml") {
			files = append(files, filepath.Join(path, name))
		} else if hidden && d.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s holds no scenario; their names end in .yaml", path)
	}
	return files, err
}

// errorAt is an error about a node of the file.
func errorAt(n *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
}
