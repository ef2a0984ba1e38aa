package report

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

func render(t *testing.T, r Results) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, WriteHTML(path, r))
	page := string(must(os.ReadFile(path)))
	assert.NotRegexp(t, "ZgotmplZ|NaN|%!", page)
	return page
}

func TestHTMLKeepsTextAsText(t *testing.T) {
	const markup = `"><blink>x</blink>`
	page := render(t, Results{Title: markup, Facts: [][2]string{{markup, markup}}, Rows: seq(
		Row{Status: markup},
		Row{
			Reference: markup, Status: "System exception", Step: markup, Code: markup, Message: markup,
			Data: field(markup, text(markup)), Output: field(markup, text(markup)),
			Attempts: []Attempt{{Status: markup, Code: markup, Message: markup, Screenshot: markup, Started: finished, Steps: []StepRun{{markup, markup, 0}}}},
		},
	)})
	assert.NotContains(t, page, "<blink")
	assert.Contains(t, page, "&lt;blink&gt;")
}

func TestHTMLShowsAttempts(t *testing.T) {
	dir := t.TempDir()
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "shot.png"), picture.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "notes.png"), []byte("private words"), 0o600))
	attempt := func(job int64, retry int, shot string) Attempt {
		return Attempt{
			Job: job, Retry: retry, Status: "System exception", Screenshot: filepath.Join(dir, shot), Started: finished, Ended: finished.Add(time.Second),
			Steps: []StepRun{{"post", "failed", 1500 * time.Millisecond}},
		}
	}
	page := render(t, Results{Rows: seq(
		Row{Reference: "INV-1", Status: "Successful"},
		Row{Reference: "INV-2", Status: "System exception", Code: "DOWN", Attempts: []Attempt{attempt(1, 0, "shot.png"), attempt(1, 1, "notes.png"), attempt(2, 2, "gone.png")}},
	)})
	for _, want := range []string{"Job 1: 2 attempts", "Job 2: 1 attempt ", `<a href="#item-2">INV-2</a>`, "Retry 2", "post: failed, 1.5 s", "not a picture", "not on this machine"} {
		assert.Contains(t, page, want)
	}
	assert.Equal(t, 1, strings.Count(page, `src="data:image/png;base64,`))
	assert.Less(t, strings.Index(page, `id="item-2"`), strings.Index(page, `id="item-1"`))
}

func TestHTMLOfALargeJob(t *testing.T) {
	testenv.Slow(t, "reports a large job")
	page := render(t, many(5000))
	assert.Equal(t, maxItems, strings.Count(page, "<details "))
	assert.Equal(t, 100, strings.Count(page, `data-status="System exception"`), "the last failures are listed too")
	assert.Contains(t, page, "holds 2,000 of 5,000 items. The other 3,000")
	assert.Contains(t, page, "<b>4,900</b>Successful")
	assert.LessOrEqual(t, strings.Count(page, "<rect"), 2*chartColumns)
}
