package plugin

import (
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/attachment"
	"github.com/reframe/reframe/internal/testenv"
)

type memoryFiles map[string]string

func (m memoryFiles) Put(ctx context.Context, name string, content []byte) error {
	m[name] = string(content)
	return ctx.Err()
}

func (m memoryFiles) Get(_ context.Context, name string) ([]byte, error) {
	content, ok := m[name]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return []byte(content), nil
}

func (m memoryFiles) List(context.Context) (files []framework.Attachment, _ error) {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		files = append(files, framework.Attachment{Name: name, Size: int64(len(m[name]))})
	}
	return files, nil
}

// says has the fake plugin answer a step with these fields.
func (r *rig) says(step int, fields string) (*framework.Transaction, error) {
	tx := r.tx(row{"Do": "say", "Text": `{"reply":$ID,` + fields + "}\n"})
	return tx, r.Steps[step].Run(r.t.Context(), tx)
}

const payAndCheck = `,"steps":[{"name":"pay","once":true},{"name":"check"}]`

func TestAFailingReplyKeepsItsAttachments(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "page.html")
	require.NoError(t, os.WriteFile(path, []byte("<p>"), 0o600))
	r := openFake(t, `,"attachments":true`)
	_, err := r.says(0, fmt.Sprintf(`"status":"business","code":"NO","attachments":[{"path":%q},{"name":"a.txt","content":"aGk="}]`, path))
	assert.Equal(t, "business NO", outcome(err))
	assert.Equal(t, memoryFiles{"page.html": "<p>", "a.txt": "hi"}, r.files)
	assert.Contains(t, r.mustRun(row{"Do": "echo"}).Output.Text("Request"),
		`"attachments":[{"name":"a.txt","size":2},{"name":"page.html","size":3}]`)
}

func TestABadAttachmentNeverPutsAPaymentInDoubt(t *testing.T) {
	t.Parallel()
	r := openFake(t, payAndCheck)
	for bad, want := range map[string]string{
		`"scan.pdf"`:                           "must be a list",
		`[7]`:                                  "must be an object",
		`[{"name":"a.pdf"}]`:                   "needs either",
		`[{"name":"a.pdf","content":"%%"}]`:    "base64",
		`[{"name":"../a.pdf","content":""}]`:   "cannot name an attachment",
		`[{"name":"a.pdf","path":"no.pdf"}]`:   "no.pdf",
		`[{"name":"a.pdf","path":"testdata"}]`: "is not a file",
	} {
		tx, err := r.says(0, `"status":"ok","attachments":`+bad)
		assert.NoError(t, err, bad)
		assert.Contains(t, tx.Output.Text(notAttached), want)
		assert.Positive(t, r.logs.FilterMessageSnippet(want).Len())

		_, err = r.says(1, `"status":"ok","attachments":`+bad)
		assert.Equal(t, "system ATTACHMENT", outcome(err))
		_, err = r.says(0, `"status":"ask","ask":{"name":"a","text":"See the file"},"attachments":`+bad)
		assert.Equal(t, "not done ATTACHMENT", outcome(err))
	}
	assert.Empty(t, r.files)
}

func TestHTTPAttachesContentAndNeverAPath(t *testing.T) {
	testenv.Slow(t, "sends the largest attachment")
	largest := base64.StdEncoding.EncodeToString(make([]byte, attachment.MaxSize))
	r, _, _ := serve(t, func(w http.ResponseWriter, _ *http.Request, req request) {
		fmt.Fprintf(w, `{"reply":%d,"status":"ok","attachments":[{"name":"a.go","path":"http.go"},{"name":"b.bin","content":"%s"}]}`,
			req.ID, largest)
	})
	assert.Contains(t, r.mustRun(nil).Output.Text(notAttached), `never by its "path"`)
	assert.Equal(t, 1, len(r.files))
	assert.Equal(t, attachment.MaxSize, len(r.files["b.bin"]))
}

func TestPythonHelperKeepsFiles(t *testing.T) {
	r := pythonRig(t, "calls_bot.py").open()
	r.files["scan.pdf"] = "\x00\xff"
	path := filepath.Join(t.TempDir(), "é.txt")
	tx := r.mustRun(row{"Do": "files", "Path": path})
	assert.Equal(t, memoryFiles{"scan.pdf": "\x00\xff", "é.txt": "first", "empty.txt": "", "twice.pdf": "\x00\xff\x00\xff"}, r.files)
	assert.Equal(t, "empty.txt:0 scan.pdf:2 twice.pdf:4 é.txt:5", tx.Output.Text("Files"))
	assert.Equal(t, []string{"b''", "true"}, []string{tx.Output.Text("Empty"), tx.Output.Text("Missing")})
	assert.Equal(t, []string{"twice.pdf"}, tx.FollowUps[0].Attachments)

	gone := row{"Do": "attach", "Path": path}
	assert.Contains(t, r.mustRun(gone).Output.Text(notAttached), `"é.txt" was not attached`)
	assert.Equal(t, "system ATTACHMENT", outcome(r.Steps[1].Run(t.Context(), r.tx(gone))))
}
