package orchestrator

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
)

// The client is also tested against the server, in cmd/reframe/internal/server/api.

type inMemory http.HandlerFunc

func (serve inMemory) RoundTrip(req *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	if strings.HasSuffix(req.URL.Path, "/connect/token") && req.FormValue("client_secret") == "the-secret" {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"token-%d","expires_in":3600}`, time.Now().Unix())
	} else {
		serve(w, req)
	}
	return w.Result(), nil
}

func setLogin(t *testing.T, secret string) {
	for name, value := range map[string]string{"CLIENT_ID": "id", "CLIENT_SECRET": secret, "ACCESS_TOKEN": "", "TOKEN_URL": "", "ROBOT_KEY": ""} {
		t.Setenv("UIPATH_"+name, value)
	}
}

func clientOf(t *testing.T, serve inMemory) *Client {
	c, err := NewClient("https://orchestrator.test", "", "OR.Queues", zap.NewNop())
	require.NoError(t, err)
	c.http.Transport = serve
	return c
}

func TestAddresses(t *testing.T) {
	setLogin(t, "the-secret")
	const cloud = "https://cloud.uipath.com/org/tenant/orchestrator_ https://cloud.uipath.com/identity_/connect/token"
	for address, want := range map[string]string{
		"https://cloud.uipath.com/org/tenant/":                           cloud,
		"https://cloud.uipath.com/org/tenant/orchestrator_/queues?fid=1": cloud,
		" http://server.test:8080/odata/":                                "http://server.test:8080 http://server.test:8080/identity/connect/token",
	} {
		c, err := NewClient(address, "", "", zap.NewNop())
		require.NoError(t, err)
		assert.Equal(t, want, c.URL+" "+c.login.config.TokenURL)
	}
	for _, address := range []string{"server.test", "https://me:hunter2@server.test", "https://me:hunter2%@server.test"} {
		_, err := NewClient(address, "", "", zap.NewNop())
		require.Error(t, err)
		assert.NotContains(t, err.Error(), "hunter2")
	}
	setLogin(t, "")
	_, err := NewClient("https://server.test", "", "", zap.NewNop())
	assert.ErrorContains(t, err, "UIPATH_CLIENT_SECRET")
}

func TestWaiting(t *testing.T) {
	setLogin(t, "the-secret")
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		var at []time.Duration
		var tokens []string
		c := clientOf(t, func(w http.ResponseWriter, req *http.Request) {
			at, tokens = append(at, time.Since(began)), append(tokens, req.Header.Get("Authorization"))
			switch len(at) {
			case 1:
				w.Header().Set("Retry-After", "200")
				w.WriteHeader(http.StatusTooManyRequests)
			case 2: // from a server whose clock is a day behind
				w.Header().Set("Date", time.Now().Add(-24*time.Hour).UTC().Format(http.TimeFormat))
				w.Header().Set("Retry-After", time.Now().Add(-24*time.Hour+30*time.Second).UTC().Format(http.TimeFormat))
				w.WriteHeader(http.StatusServiceUnavailable)
			case 3:
			default:
				w.WriteHeader(http.StatusBadGateway)
			}
		})
		require.NoError(t, c.Do(t.Context(), Call{}))
		assert.Equal(t, []time.Duration{0, 200 * time.Second, 230 * time.Second}, at)
		assert.Equal(t, -24*time.Hour, time.Until(c.Now()))

		<-time.After(time.Hour)
		assert.True(t, IsUnanswered(c.Do(t.Context(), Call{Once: true})))
		require.Len(t, at, 4, "a call that may have had its effect is not repeated")
		assert.NotEqual(t, tokens[2], tokens[3], "a token is renewed before it is refused")
		assert.ErrorContains(t, c.Do(t.Context(), Call{}), "502")
		assert.InDelta(t, maxOutage, at[len(at)-1]-at[4], float64(10*time.Second))
	})
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	echo := func(w http.ResponseWriter, req *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"message":"%s %s"}`, req.Header.Get("Authorization"), req.FormValue("client_secret"))
	}
	for secret, want := range map[string]string{"the-secret": "Bearer ****", "a-wrong-secret": "check UIPATH_CLIENT_ID"} {
		setLogin(t, secret)
		err := clientOf(t, echo).Do(t.Context(), Call{})
		require.ErrorContains(t, err, want)
		assert.NotRegexp(t, `-secret|token-\d`, err.Error())
	}
}

func TestAPageOfHTMLAcknowledgesNothing(t *testing.T) {
	setLogin(t, "the-secret")
	c := clientOf(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>Sign in</html>") })
	assert.ErrorContains(t, c.Do(t.Context(), Call{}), "check the address")
}

func TestPaging(t *testing.T) {
	setLogin(t, "the-secret")
	c := clientOf(t, func(w http.ResponseWriter, req *http.Request) {
		assert.Equal(t, "Name eq 'O''Neil & Co'", req.FormValue("$filter"))
		fmt.Fprintf(w, `{"@odata.count":3,"value":[{"Id":%s}]}`, req.FormValue("$skip"))
	})
	found, err := List[Queue](t.Context(), c, "/odata/QueueDefinitions", "", "Name eq "+Literal("O'Neil & Co"), 1000)
	require.NoError(t, err)
	assert.Equal(t, []Queue{{ID: 0}, {ID: 1}, {ID: 2}}, found)
}

// FuzzAddress shows that an address that is accepted carries no password, query or fragment into messages.
func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"https://cloud.uipath.com/org/tenant/orchestrator_/queues?fid=1#x", " http://[::1]:8080/odata/", "https://me:hunter2@server.test"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		base, err := parseBase(address)
		if err != nil {
			return
		}
		call, err := url.Parse(base.String() + "/odata")
		require.NoError(t, err)
		require.Equal(t, []any{base.Host, base.Path + "/odata", "", "", ""}, []any{call.Host, call.Path, call.User.String(), call.RawQuery, call.Fragment})
	})
}
