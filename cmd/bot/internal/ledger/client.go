package ledger

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// ErrSessionExpired means that the ledger refused a request without acting on it.
var ErrSessionExpired = errors.New("the ledger's session has expired")

// Client is a session with a ledger.
type Client struct{ url, session string }

// LogIn starts a session.
func LogIn(ctx context.Context, url string) (c *Client, err error) {
	c = &Client{url: url}
	c.session, err = c.call(ctx, http.MethodPost, "/sessions", nil)
	return c, err
}

// Post books an invoice and returns its receipt.
func (c *Client) Post(ctx context.Context, e Entry) (string, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return "", err
	}
	return c.call(ctx, http.MethodPost, "/entries", body)
}

// Find returns the receipt of the entry with a key, or "".
func (c *Client) Find(ctx context.Context, key string) (string, error) {
	return c.call(ctx, http.MethodGet, "/entries?key="+url.QueryEscape(key), nil)
}

func (c *Client) call(ctx context.Context, method, path string, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Session", c.session)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	switch {
	case response.StatusCode == http.StatusUnauthorized:
		return "", ErrSessionExpired
	case response.StatusCode != http.StatusOK:
		return "", fmt.Errorf("the ledger answered %s: %s", response.Status, bytes.TrimSpace(answer))
	case err != nil:
		return "", err
	}
	return string(answer), nil
}
