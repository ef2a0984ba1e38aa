package console

import (
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
)

// toLogin leads to the login, and from there back to the page that was asked for or that held the form.
func (v *visit) toLogin() error {
	next := v.Here()
	if from, err := url.Parse(v.r.Referer()); v.posted() && err == nil {
		next = from.RequestURI()
	}
	if next == "/" {
		return v.redirect("/login")
	}
	return v.redirect(link("/login", "next", next))
}

func (v *visit) login() error {
	if v.posted() {
		err := v.startSession(v.text("name"), v.Form.Get("password"))
		if err == nil {
			return v.redirect(local(v.Form.Get("next"), "/"))
		}
		if !v.denied(err, "The name or the password is wrong.") {
			return err
		}
	}
	users, err := v.store.Users(v.ctx)
	if err != nil {
		return err
	}
	return v.show("login", "Log in", vars{"NoUsers": len(users) == 0})
}

func (v *visit) startSession(name, password string) error {
	p, err := v.guard.Login(v.ctx, name, password, v.r.RemoteAddr)
	if err != nil {
		return err
	}
	secret, err := v.guard.StartSession(v.ctx, p)
	if err == nil {
		v.setCookie(sessionCookie, secret, access.SessionLife)
	}
	return err
}

// denied is refused for the errors of a login.
func (v *visit) denied(err error, wrong string) bool {
	if t, ok := errors.AsType[*access.Throttled](err); ok {
		v.w.Header().Set("Retry-After", strconv.Itoa(int(t.RetryAfter.Seconds())))
		v.Problem, v.code = sentence(t.Error()), http.StatusTooManyRequests
	} else if errors.Is(err, access.ErrDenied) {
		v.Problem, v.code = wrong, http.StatusForbidden
	}
	return v.Problem != ""
}

func (v *visit) logout() error {
	if secret := v.cookie(sessionCookie); secret != "" {
		if err := v.guard.EndSession(v.ctx, secret); err != nil {
			return err
		}
	}
	v.setCookie(sessionCookie, "", -time.Second)
	return v.redirect("/login")
}

func (v *visit) account() error {
	if v.posted() {
		if err := v.changePassword(); !v.denied(err, "The current password is wrong.") && !v.refused(err) {
			return v.done(err, "/", "Your password is changed, and your other browsers are logged out.")
		}
	}
	return v.show("account", "Your account", nil)
}

func (v *visit) changePassword() error {
	password := v.Form.Get("password")
	if password != v.Form.Get("again") {
		return invalid("the two new passwords differ")
	}
	p, err := v.guard.Login(v.ctx, v.Me.Name, v.Form.Get("current"), v.r.RemoteAddr)
	if err != nil {
		return err
	}
	if p.PasswordHash, err = access.HashPassword(password); err != nil {
		return err
	}
	if err := v.store.UpdateUser(v.ctx, p.Name, p.User); err != nil {
		return err
	}
	return v.startSession(p.Name, password)
}
