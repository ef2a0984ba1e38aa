package console

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store"
)

// visit is one request. Its exported fields and methods are what every template sees.
type visit struct {
	*console
	w    http.ResponseWriter
	r    *http.Request
	ctx  context.Context
	code int

	Me *access.Principal
	// Form is the query of a GET, or what a POST sent. A form is drawn from it, so input is kept.
	Form                  url.Values
	Title, Flash, Problem string
	// Stale is true when Problem is that someone else saved first.
	Stale bool
	// D is the page's own data.
	D vars
}

type vars map[string]any

// A failure is an error with a page of its own.
type failure struct {
	code        int
	title, text string
}

func (f *failure) Error() string { return f.text }

var (
	// errMissing is also the answer for what is in a foreign folder, so that its existence is not told.
	errMissing   = &failure{http.StatusNotFound, "Nothing here", "This page does not exist. What it showed may have been deleted, or may be in a folder that you cannot see."}
	errForbidden = &failure{http.StatusForbidden, "Not allowed", "Your role does not allow this. An admin can change your role or folders."}
	errCrossSite = &failure{http.StatusForbidden, "Refused", "This form was sent from another site, so nothing was changed."}
	errTooLarge  = &failure{http.StatusRequestEntityTooLarge, "Too large", "This form holds more than the server takes, so nothing was changed. Go back and send less."}
	errBadForm   = &failure{http.StatusBadRequest, "Refused", "This form could not be read, so nothing was changed. Go back, load the page again and try once more."}
)

func invalid(format string, args ...any) error {
	return &store.Refusal{Kind: store.ErrInvalid, Message: fmt.Sprintf(format, args...)}
}

func (c *console) serve(to route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r, ctx: r.Context(), code: http.StatusOK}
		if err := v.run(to); err != nil {
			v.fail(err)
		}
	})
}

func (v *visit) run(to route) error {
	limit := int64(maxLogin)
	if to.right != anyone {
		var err error
		if v.Me, err = v.guard.Session(v.ctx, v.cookie(sessionCookie)); errors.Is(err, access.ErrDenied) {
			return v.toLogin()
		} else if err != nil {
			return err
		}
		if to.right != loggedIn && !v.Me.Has(to.right) {
			return errForbidden
		}
		limit = maxForm
	}
	if v.Form = v.r.URL.Query(); !v.posted() {
		return to.handle(v)
	}
	if strings.HasPrefix(v.r.Header.Get("Content-Type"), "multipart/") && to.right == store.CreateItems {
		limit = maxUpload + maxLogin
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	if err := v.r.ParseForm(); isTooLarge(err) {
		return errTooLarge
	} else if err != nil {
		return errBadForm
	}
	v.Form = v.r.PostForm
	return to.handle(v)
}

func isTooLarge(err error) bool {
	_, ok := errors.AsType[*http.MaxBytesError](err)
	return ok
}

func (v *visit) posted() bool { return v.r.Method == http.MethodPost }

func (v *visit) fail(err error) {
	f, known := errors.AsType[*failure](err)
	refusal, refused := errors.AsType[*store.Refusal](err)
	switch {
	case known:
	case errors.Is(err, store.ErrNotFound):
		f = errMissing
	case refused:
		f = &failure{http.StatusUnprocessableEntity, "That did not work", sentence(refusal.Message)}
	case v.ctx.Err() != nil:
		return
	default:
		v.log.Error("a console page failed", zap.String("path", v.r.URL.Path), zap.Error(err))
		f = &failure{http.StatusInternalServerError, "Something went wrong", "The server could not finish this. Its log says why. Check whether your change was made before you try again."}
	}
	v.code, v.Problem = f.code, ""
	if err := v.show("failure", f.title, vars{"Text": f.text}); err != nil {
		http.Error(v.w, f.text, f.code)
	}
}

// refused says whether err is for the person to mend, and if so puts it above their form.
func (v *visit) refused(err error) bool {
	refusal, ok := errors.AsType[*store.Refusal](err)
	if ok {
		v.Problem, v.code = sentence(refusal.Message), http.StatusUnprocessableEntity
		if v.Stale = errors.Is(err, store.ErrStale); v.Stale {
			v.code = http.StatusConflict
		}
	}
	return ok
}

// version is the one that the form was drawn from. It is never 0, which the store takes for "any".
func (v *visit) version() int64 { return cmp.Or(number(v.Form.Get("version")), -1) }

// stamp gives a form the current version: when it is first drawn, and once its owner has been told
// that it was stale, so that saving again is a choice.
func (v *visit) stamp(version int64) {
	if !v.posted() || v.Stale {
		v.Form.Set("version", strconv.FormatInt(version, 10))
	}
}

func (v *visit) show(name, title string, data vars) error {
	v.Title, v.D = title, data
	if flash := v.cookie(flashCookie); flash != "" && v.r.Header.Get("X-Refresh") == "" {
		text, _ := base64.RawURLEncoding.DecodeString(flash)
		v.Flash = string(text)
		v.setCookie(flashCookie, "", -time.Second)
	}
	var page bytes.Buffer
	if err := pages()[name].Execute(&page, v); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.code)
	_, _ = page.WriteTo(v.w)
	return nil
}

// done ends a change, unless err says that it failed: it leads on to a page that says what happened.
func (v *visit) done(err error, to, format string, args ...any) error {
	if err != nil {
		return err
	}
	v.setCookie(flashCookie, base64.RawURLEncoding.EncodeToString([]byte(clip(400, fmt.Sprintf(format, args...)))), time.Minute)
	return v.redirect(to)
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// local returns a path of this site that came from a form, or else fallback.
func local(path, fallback string) string {
	u, err := url.Parse(path)
	if err != nil || u.Host != "" || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(u.Path, `\`) {
		return fallback
	}
	return path
}

const (
	sessionCookie = "reframe_session"
	flashCookie   = "reframe_notice"
)

func (v *visit) cookie(name string) string {
	if c, err := v.r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

func (v *visit) setCookie(name, value string, life time.Duration) {
	http.SetCookie(v.w, &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.r.TLS != nil || v.r.Header.Get("X-Forwarded-Proto") == "https",
	})
}

func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}

// queue loads a queue or batch that is in the visitor's folders.
func (v *visit) queue(id int64) (*store.Queue, error) {
	q, err := v.store.QueueByID(v.ctx, id)
	if err == nil && !v.Me.Reaches(q.Folder) {
		return nil, errMissing
	}
	return q, err
}

// item loads an item that the visitor may see, with its queue.
func (v *visit) item(id int64) (*store.Item, *store.Queue, error) {
	if !v.Me.Has(store.ReadItems) {
		return nil, nil, errForbidden
	}
	it, err := v.store.Item(v.ctx, id)
	if err != nil {
		return nil, nil, err
	}
	q, err := v.queue(it.QueueID)
	return it, q, err
}

func (v *visit) id() int64 { return number(v.r.PathValue("id")) }

// reach is the queues and batches in a visitor's folders.
type reach struct {
	Queues, Batches []*store.Queue
	ByID            map[int64]*store.Queue
}

func (v *visit) reach() (reach, error) {
	r := reach{ByID: map[int64]*store.Queue{}}
	queues, err := v.store.Queues(v.ctx)
	if err != nil {
		return r, err
	}
	batches, err := v.store.Batches(v.ctx)
	for _, q := range append(queues, batches...) {
		switch {
		case !v.Me.Reaches(q.Folder):
		case q.IsBatch():
			r.Batches, r.ByID[q.ID] = append(r.Batches, q), q
		default:
			r.Queues, r.ByID[q.ID] = append(r.Queues, q), q
		}
	}
	return r, err
}

// Can says whether the visitor's role has a right. Whatever a page shows is in their folders.
func (v *visit) Can(right store.Right) bool { return v.Me != nil && v.Me.Has(right) }

// CanEditRules is for those who may change every queue, since rules hold in all folders.
func (v *visit) CanEditRules() bool { return v.Can(store.UpdateQueues) && len(v.Me.Folders) == 0 }

// Section is the first part of the path, which the menu marks.
func (v *visit) Section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}

// Here is this page's address.
func (v *visit) Here() string { return v.r.URL.RequestURI() }

// With is this page's address with some parameters changed, from the list's first page.
func (v *visit) With(pairs ...any) string {
	query := v.r.URL.Query()
	for _, name := range []string{"after", "before", "key"} {
		query.Del(name)
	}
	return address(v.r.URL.Path, query, pairs...)
}

func address(path string, query url.Values, pairs ...any) string {
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}

func link(path string, pairs ...any) string { return address(path, url.Values{}, pairs...) }

func queuePath(q *store.Queue) string { return fmt.Sprintf("/queues/%d", q.ID) }
func itemPath(it *store.Item) string  { return fmt.Sprintf("/items/%d", it.ID) }
