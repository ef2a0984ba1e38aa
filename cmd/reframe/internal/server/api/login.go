package api

import (
	"errors"
	"net/http"
	"net/url"

	"go.uber.org/zap"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store/accounts"
)

// token is OAuth's client credentials grant. The role decides what a token may do, not its scope.
func (r *request) token() (any, error) {
	refuse := func(code, why string) (any, error) {
		r.status = http.StatusBadRequest
		return map[string]string{"error": code, "error_description": why}, nil
	}
	if r.ParseForm() != nil {
		return refuse("invalid_request", "send a small form, as application/x-www-form-urlencoded")
	}
	if r.PostForm.Get("grant_type") != "client_credentials" {
		return refuse("unsupported_grant_type", "send a form with grant_type=client_credentials")
	}
	id, secret := r.PostForm.Get("client_id"), r.PostForm.Get("client_secret")
	if name, password, ok := r.BasicAuth(); ok && secret == "" {
		id, _ = url.QueryUnescape(name) // what cannot be read is then denied
		secret, _ = url.QueryUnescape(password)
	}
	token, err := r.issueToken(r.guard.LoginWithKey(r.ctx, id, secret, r.RemoteAddr))
	if errors.Is(err, access.ErrDenied) {
		return refuse("invalid_client", err.Error())
	}
	return map[string]any{"access_token": token, "token_type": "Bearer", "expires_in": int(access.TokenLife.Seconds())}, err
}

// authenticate is the login of older clients. The password may be one of the user's API keys.
func (r *request) authenticate() (any, error) {
	var body struct{ UsernameOrEmailAddress, Password string }
	if err := r.decode(&body); err != nil {
		return nil, invalid("send TenancyName, UsernameOrEmailAddress and Password as a small JSON object") // the cause could quote the password
	}
	login := r.guard.Login
	if accounts.APIKey.Is(body.Password) {
		login = r.guard.LoginWithKey
	}
	token, err := r.issueToken(login(r.ctx, body.UsernameOrEmailAddress, body.Password, r.RemoteAddr))
	return map[string]any{"result": token, "success": true, "error": nil, "unAuthorizedRequest": false}, err
}

func (r *request) issueToken(p *access.Principal, err error) (string, error) {
	if errors.Is(err, access.ErrDenied) {
		// The name is left out, since people type passwords there.
		r.log.Warn("A login failed.", zap.String("from", r.RemoteAddr))
	}
	if err != nil {
		return "", err
	}
	return r.guard.IssueToken(r.ctx, p)
}
