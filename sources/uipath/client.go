package uipath

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.uber.org/zap"

	"github.com/reframe/reframe/internal/orchestrator"
)

const (
	// timeout bounds one request.
	timeout = time.Minute
	// outage is how long a call is tried while the server fails, and firstOutage the same for a
	// server that has never answered, whose address may simply be wrong.
	outage, firstOutage = 2 * time.Minute, 3 * time.Second
	// maxRetryAfter is how long a call waits in all when the server asks it to.
	maxRetryAfter = 10 * time.Minute
	maxReply      = 256 << 20
)

// client makes calls, and repeats those that may be repeated.
type client struct {
	base   string
	http   *http.Client
	login  *login
	folder string
	log    *zap.Logger

	answered, offers atomic.Bool
	// ahead is how far the server's clock is ahead of ours, to within a second or two.
	ahead atomic.Int64
}

func newClient(o Options, scope string, log *zap.Logger) (*client, error) {
	base, err := parseBase(o.URL)
	if err != nil {
		return nil, err
	}
	l, err := newLogin(base, scope)
	if err != nil {
		return nil, err
	}
	if name := base.Hostname(); base.Scheme == "http" && name != "localhost" && !net.ParseIP(name).IsLoopback() {
		log.Warn("The address " + base.String() + " is not https, so credentials and items cross the network unencrypted.")
	}
	return &client{base: base.String(), login: l, folder: o.Folder, log: log, http: &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 15 * time.Second}).DialContext,
			ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 64, IdleConnTimeout: 30 * time.Second,
		},
		Timeout: timeout,
		// A redirect would take the credentials elsewhere, or turn a POST into a GET.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// now is the server's time.
func (c *client) now() time.Time { return time.Now().Add(time.Duration(c.ahead.Load())) }

// A call is a request and the place for its reply.
type call struct {
	method, path string
	// body is a value, or a func() any that is asked anew at each try.
	body, into any
	// once is for a call that could take or add an item twice. It is repeated only when it
	// certainly had no effect, and otherwise fails with an *unanswered.
	once              bool
	requestID, folder string
}

// refusal is an answer that is not a success.
type refusal struct {
	status, code int
	message      string
	wait         time.Duration
}

func (r *refusal) Error() string { return fmt.Sprintf("%s (HTTP %d)", r.message, r.status) }

func (r *refusal) passing() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout || r.status >= 500 && r.status != http.StatusNotImplemented
}

// unanswered is a call that may or may not have had its effect.
type unanswered struct{ error }

func (u *unanswered) Unwrap() error { return u.error }

func isUnanswered(err error) bool {
	_, ok := errors.AsType[*unanswered](err)
	return ok
}

func retryAfter(h http.Header) time.Duration {
	text := h.Get("Retry-After")
	if seconds, err := strconv.ParseInt(text, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	at, err := http.ParseTime(text)
	if err != nil {
		return 0
	}
	if now, err := http.ParseTime(h.Get("Date")); err == nil {
		return at.Sub(now)
	}
	return time.Until(at)
}

// patience paces the tries of one piece of work.
type patience struct {
	began  time.Time
	limit  time.Duration
	pauses backoff.ExponentialBackOff
}

func (c *client) patience() *patience {
	p := &patience{began: time.Now(), limit: firstOutage, pauses: backoff.ExponentialBackOff{
		InitialInterval: 10 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: 5 * time.Second,
	}}
	if c.answered.Load() {
		p.limit = outage
	}
	return p
}

// pause waits after the failure cause, or returns it if there has been waiting enough.
func (p *patience) pause(ctx context.Context, cause error) error {
	wait, limit := p.pauses.NextBackOff(), p.limit
	if r, ok := errors.AsType[*refusal](cause); ok && r.wait > 0 {
		wait, limit = max(wait, r.wait), maxRetryAfter
	} else if ok {
		limit = outage
	}
	if time.Since(p.began)+wait > limit {
		return cause
	}
	select {
	case <-ctx.Done():
		return errors.Join(ctx.Err(), cause)
	case <-time.After(wait):
		return nil
	}
}

// do makes a call. It leaves into alone when the reply has no body.
func (c *client) do(ctx context.Context, k call) error {
	p := c.patience()
	for renewals := 0; ; {
		bearer, err := c.login.bearer(ctx, c.http)
		sent := err == nil
		if sent {
			if err = c.send(ctx, k, bearer); err == nil {
				return nil
			}
		}
		r, refused := errors.AsType[*refusal](err)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		network, _ := errors.AsType[*net.OpError](err)
		switch {
		case refused && sent && r.status == http.StatusUnauthorized && renewals < 5 && c.login.forget(bearer):
			renewals++
			continue
		case refused && !r.passing(), untrusted:
			return err
		case !sent, refused && r.status == http.StatusTooManyRequests, network != nil && network.Op == "dial":
		case k.once:
			return &unanswered{err}
		}
		if err := p.pause(ctx, err); err != nil {
			return err
		}
	}
}

func (c *client) send(ctx context.Context, k call, bearer string) error {
	var body []byte
	if fresh, ok := k.body.(func() any); ok {
		k.body = fresh()
	}
	if k.body != nil {
		var err error
		if body, err = json.Marshal(k.body); err != nil {
			return &refusal{status: http.StatusBadRequest, message: "the request cannot be written: " + err.Error()}
		}
	}
	req, err := http.NewRequestWithContext(ctx, cmp.Or(k.method, http.MethodPost), c.base+k.path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+bearer)
	req.Header.Set("Accept", "application/json")
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if k.requestID != "" {
		req.Header.Set(orchestrator.RequestIDHeader, k.requestID)
	}
	setFolder(req.Header, cmp.Or(k.folder, c.folder))

	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	c.answered.Store(true)
	if at, err := http.ParseTime(resp.Header.Get("Date")); err == nil {
		c.ahead.Store(int64(time.Until(at)))
	}
	reply, err := io.ReadAll(io.LimitReader(resp.Body, maxReply))
	switch {
	case resp.StatusCode >= 300:
		return c.refusal(resp, reply, bearer)
	case err != nil:
		return fmt.Errorf("the reply from %s was cut off: %w", c.base, err)
	case slices.Contains(strings.Fields(resp.Header.Get(orchestrator.OffersHeader)), orchestrator.Version):
		c.offers.Store(true)
	}
	if resp.StatusCode == http.StatusNoContent || k.into == nil && (len(reply) == 0 || json.Valid(reply)) {
		return nil
	}
	if err := json.Unmarshal(reply, k.into); err != nil {
		// A proxy's or a portal's page must not pass for an acknowledgement.
		return &refusal{status: resp.StatusCode, message: fmt.Sprintf("%s did not answer as Orchestrator does; check the address: %v", c.base, err)}
	}
	return nil
}

func setFolder(h http.Header, path string) {
	if path = cmp.Or(path, env("UIPATH_FOLDER_PATH")); path != "" {
		h.Set(orchestrator.FolderEncodedHeader, orchestrator.EncodeFolder(path))
	} else if key := env("UIPATH_FOLDER_KEY"); key != "" {
		h.Set(orchestrator.FolderKeyHeader, key)
	} else if id := env("UIPATH_FOLDER_ID"); id != "" {
		h.Set(orchestrator.FolderIDHeader, id)
	}
}

func (c *client) refusal(resp *http.Response, reply []byte, bearer string) error {
	var e orchestrator.Error
	_ = json.Unmarshal(reply, &e) // a gateway's page has no message
	hint := ""
	switch {
	case resp.StatusCode == http.StatusUnauthorized:
		hint = "; check the credentials in the environment. A token in UIPATH_ACCESS_TOKEN is not renewed"
	case e.ErrorCode == orchestrator.CodeWrongFolder, e.ErrorCode == orchestrator.CodeNoFolder:
		hint = "; name the folder in Config (OrchestratorQueueFolder, or an asset's OrchestratorAssetFolder) or in UIPATH_FOLDER_PATH"
	case e.Message == "" && resp.StatusCode < 500 && resp.StatusCode != http.StatusTooManyRequests:
		hint = "; check the address"
	}
	message := c.login.mask(cmp.Or(e.Message, http.StatusText(resp.StatusCode)), bearer)
	return &refusal{
		status: resp.StatusCode, code: e.ErrorCode, wait: retryAfter(resp.Header),
		message: fmt.Sprintf("%s answered: %.1000s%s", c.base, strings.TrimSuffix(message, "."), hint),
	}
}

// list reads up to limit entries that meet a filter, page by page.
func list[T any](ctx context.Context, c *client, path, folder, filter string, limit int) ([]T, error) {
	var found []T
	for len(found) < limit {
		top := min(orchestrator.MaxPage, limit-len(found))
		query := url.Values{"$filter": {filter}, "$orderby": {"Id"}, "$top": {strconv.Itoa(top)}, "$skip": {strconv.Itoa(len(found))}}
		var page orchestrator.Page[T]
		err := c.do(ctx, call{method: http.MethodGet, path: path + "?" + strings.ReplaceAll(query.Encode(), "+", "%20"), into: &page, folder: folder})
		if err != nil {
			return nil, err
		}
		// A server may give less than was asked for, so its count decides where it gives one.
		found = append(found, page.Value...)
		if len(page.Value) == 0 || page.Count == nil && len(page.Value) < top || page.Count != nil && len(found) >= *page.Count {
			break
		}
	}
	return found, nil
}

// literal makes text a string of a filter.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
