package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"

	"github.com/reframe/reframe/framework"
)

// limitingProgress is a tenant, whose Progress holds 104,857 characters.
func limitingProgress(w http.ResponseWriter, req *http.Request, next http.Handler) {
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	var sent struct {
		Progress          string
		TransactionResult struct{ Progress string }
	}
	_ = json.Unmarshal(body, &sent) // most calls have neither
	if len(utf16.Encode([]rune(sent.Progress+sent.TransactionResult.Progress))) > 104_857 {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	next.ServeHTTP(w, req)
}

func TestAOnceStepIsRecordedOnATenantWhateverItsSize(t *testing.T) {
	for name, fill := range map[string]func(context.Context, *framework.Transaction) error{
		"a large output": func(_ context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Document", strings.Repeat("x", 200_000))
			return nil
		},
		"an output that grows when it is encoded": func(_ context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Document", strings.Repeat(`"😀`, 18_000))
			return nil
		},
		"a long progress": func(ctx context.Context, tx *framework.Transaction) error {
			tx.SetOutput("Note", strings.Repeat("n", 5000))
			return tx.SetProgress(ctx, strings.Repeat("x", 104_000))
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			r.queue("work", "", retrying(1), "A")
			paid := 0
			pay := framework.Step{Name: "pay", Once: true, Run: func(ctx context.Context, tx *framework.Transaction) error {
				paid++
				tx.SetOutput("Receipt", "R-1")
				return fill(ctx, tx)
			}}
			results := r.run(r.source(r.ctx, r.listen(limitingProgress, plain)), pay, failingUntil(1))
			assert.Equal(t, []any{1, "A:Retried A:Successful"}, []any{paid, r.summary()})
			assert.Equal(t, "R-1", results[len(results)-1].Output.Text("Receipt"))
		})
	}
}
