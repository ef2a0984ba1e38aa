package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/refusal"
)

// failure is a refusal in the protocol's terms.
type failure struct {
	status, code int
	message      string
}

func (f *failure) Error() string { return f.message }

func fail(status, code int, format string, args ...any) error {
	return &failure{status, code, fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) error {
	return fail(http.StatusBadRequest, 0, format, args...)
}

func notFound(format string, args ...any) error {
	return fail(http.StatusNotFound, orchestrator.CodeNotFound, format, args...)
}

// errorBody sets the status for an error, and returns the body. A fault's details go only to the log.
func (r *request) errorBody(err error) orchestrator.Error {
	f, trace := failure{status: http.StatusBadRequest, message: err.Error()}, uuid.NewString()
	is := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	own, _ := errors.AsType[*failure](err)
	large, _ := errors.AsType[*http.MaxBytesError](err)
	throttled, _ := errors.AsType[*access.Throttled](err)
	switch {
	case own != nil:
		f = *own
	case large != nil:
		f.status, f.message = http.StatusRequestEntityTooLarge, fmt.Sprintf("a request may have at most %d bytes", large.Limit)
	case throttled != nil:
		f.status = http.StatusTooManyRequests
		r.w.Header().Set("Retry-After", strconv.Itoa(int(throttled.RetryAfter.Seconds())))
	case is(access.ErrDenied):
		f.status = http.StatusUnauthorized
	case is(refusal.ErrNotFound):
		f = failure{http.StatusNotFound, orchestrator.CodeNotFound, strings.ReplaceAll(f.message, " "+r.store.String(), "")}
	case is(refusal.ErrDuplicate):
		f = failure{http.StatusConflict, orchestrator.CodeDuplicate, orchestrator.DuplicateMessage}
	case is(refusal.ErrExists):
		f.status, f.code = http.StatusConflict, orchestrator.CodeNameTaken
	case is(refusal.ErrState, refusal.ErrStale):
		f.status = http.StatusConflict
	case is(refusal.ErrInvalid):
	default:
		f.status, f.message = http.StatusServiceUnavailable,
			"the store failed; the server's log has the cause under the trace ID "+trace
		if !is(context.Canceled) {
			r.log.Error("A request failed.", zap.String("trace", trace), zap.Error(err))
		}
	}
	r.status = f.status
	if f.status == http.StatusUnauthorized {
		r.w.Header().Set("WWW-Authenticate", "Bearer")
	}
	return orchestrator.Error{Message: f.message, ErrorCode: f.code, TraceID: trace}
}
