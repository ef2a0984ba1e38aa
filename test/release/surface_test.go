package release

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

var update = flag.Bool("update", false, "add what is new to testdata/surface.txt; nothing is ever removed")

// A surface is what the programs were seen to offer, in the form of the lines of testdata/surface.txt.
type surface struct {
	mu    sync.Mutex
	lines map[string]bool
}

func TestNothingReleasedIsGone(t *testing.T) {
	testenv.Outside(t, "builds and runs the programs")
	s := &surface{lines: map[string]bool{}}
	reframe := testenv.Build(t, "./cmd/reframe")
	s.addHelp(t, reframe, "reframe")
	s.addHelp(t, testenv.Build(t, "./cmd/bot"), "bot")
	s.addTags(t, testenv.Root(t))
	newTour(t, s, reframe).run()

	const file = "testdata/surface.txt"
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	var gone []string
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSpace(line)
		if !s.has(line) {
			gone = append(gone, line)
		}
		s.add("%s", line)
	}
	if len(gone) > 0 {
		assert.Fail(t, "programs may rely on these lines of "+file+", so bring them back", strings.Join(gone, "\n"))
	}
	if *update {
		all := strings.Join(slices.Sorted(maps.Keys(s.lines)), "\n") + "\n"
		require.NoError(t, os.WriteFile(file, []byte(all), 0o600))
	}
}

func (s *surface) add(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines[fmt.Sprintf(format, args...)] = true
}

func (s *surface) has(line string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lines[line]
}

var flagLine = regexp.MustCompile(`^ +(?:(-\w), )?(--[\w-]+)(?: (\S+))?  `)

// addHelp adds a command, its aliases and its flags, and then its subcommands.
func (s *surface) addHelp(t *testing.T, program string, command ...string) {
	name, args := strings.Join(command, " "), command[1:]
	help := output(t, exec.Command(program, slices.Concat(args, []string{"--help"})...))
	s.add("command %s", name)
	section := ""
	for line := range strings.Lines(help) {
		switch {
		case !strings.HasPrefix(line, " "):
			section = strings.TrimSpace(line)
		case section == "Available Commands:":
			s.addHelp(t, program, slices.Concat(command, strings.Fields(line)[:1])...)
		case section == "Aliases:":
			for _, alias := range strings.Split(strings.TrimSpace(line), ", ") {
				s.add("command %s %s", strings.Join(command[:len(command)-1], " "), alias)
			}
		case strings.HasSuffix(section, "Flags:") && flagLine.MatchString(line):
			match := flagLine.FindStringSubmatch(line)
			short, long, word := match[1], match[2], match[3]
			s.add("flag %s %s %s", name, long, flagType(program, args, long, word))
			if short != "" {
				s.add("flag %s %s is %s", name, short, long)
			}
		}
	}
}

// flagType takes the type from the word after a flag in the help. Where that is a placeholder, such as FILE
// or N, the program is asked whether it takes text.
func flagType(program string, args []string, flag, word string) string {
	switch word {
	case "":
		return "bool"
	case "string", "stringArray":
		return "string" // a placeholder would hide the difference
	case "strings", "int", "uint", "float", "duration":
		return word
	}
	if exec.Command(program, slices.Concat(args, []string{flag + "=x", "--help"})...).Run() != nil {
		return "int"
	}
	return "string"
}

var jsonTag = regexp.MustCompile("[` ]json:\"(\\w[^\",]*)")

// addTags adds the name in every JSON tag of the product's source, in whatever package. This covers, more
// loosely than the tour, the keys that the product only reads and those that it seldom writes.
func (s *surface) addTags(t *testing.T, root string) {
	require.NoError(t, fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains([]string{"bench", "cmd/bot", "examples", "test"}, path) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(filepath.Join(root, path))
		for _, match := range jsonTag.FindAllSubmatch(source, -1) {
			s.add("tag %s", match[1])
		}
		return err
	}))
}

// addJSON adds the path and type of every value in a stream of JSON documents.
func (s *surface) addJSON(where string, text []byte) error {
	for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
		var document any
		if err := decoder.Decode(&document); err != nil {
			return err
		}
		s.addValue("json "+where+": ", document)
	}
	return nil
}

func (s *surface) addValue(path string, value any) {
	switch value := value.(type) {
	case map[string]any:
		s.add("%s object", path)
		for key, member := range value {
			s.addValue(path+"."+key, member)
		}
	case []any:
		s.add("%s array", path)
		for _, element := range value {
			s.addValue(path+"[]", element)
		}
	case float64:
		s.add("%s number", path)
	case nil:
		s.add("%s null", path)
	default:
		s.add("%s %T", path, value)
	}
}
