// Package docs checks the Markdown pages of the repository.
package docs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan    = regexp.MustCompile("`[^`\n]*`")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ +(.*\S)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	root := os.DirFS("../..")
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md", "examples/*/README.md"} {
		pages, err := fs.Glob(root, pattern)
		require.NoError(t, err)
		require.NotEmpty(t, pages, pattern)
		for _, page := range pages {
			assert.Empty(t, brokenLinks(t, root, page), page)
		}
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	root := fstest.MapFS{
		"docs/a.md": {Data: []byte("# A\n[1](#a) [2](../b.md#the-offices---only) [3](../b.md#twice-1) [4](../docs/)\n" +
			"[5](https://example.com/x) `f[6](x)`\n```go\nf[7](x)\n```\n" +
			"[8](b.md) [9](../b.md#a-comment) [`10`](#b)\n")},
		"b.md": {Data: []byte("## The office's `--only`\n## Twice\n## Twice\n```sh\n# A comment\n```\n")},
	}
	assert.Equal(t, []string{"b.md", "../b.md#a-comment", "#b"}, brokenLinks(t, root, "docs/a.md"))
}

// brokenLinks returns a page's relative links whose file or heading does not exist.
func brokenLinks(t *testing.T, root fs.FS, page string) (broken []string) {
	for _, match := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(prose(t, root, page), ""), -1) {
		file, anchor, _ := strings.Cut(match[1], "#")
		if strings.Contains(file, ":") {
			continue
		}
		target := page
		if file != "" {
			target = path.Join(path.Dir(page), file)
		}
		if _, err := fs.Stat(root, target); err != nil || anchor != "" && !anchors(prose(t, root, target))[anchor] {
			broken = append(broken, match[1])
		}
	}
	return broken
}

// prose is a page without its code blocks.
func prose(t *testing.T, root fs.FS, page string) string {
	text, err := fs.ReadFile(root, page)
	require.NoError(t, err)
	return codeBlock.ReplaceAllString(string(text), "")
}

// anchors names the headings as GitHub does.
func anchors(text string) map[string]bool {
	names := map[string]bool{}
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		base := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
		name := base
		for n := 1; names[name]; n++ {
			name = fmt.Sprintf("%s-%d", base, n)
		}
		names[name] = true
	}
	return names
}
