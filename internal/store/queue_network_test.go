package store_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/claim"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/query"
	"github.com/reframe/reframe/internal/store/storetest"
)

// cuttingProxy stands between a store and the test's PostgreSQL, and breaks a connection on cue.
type cuttingProxy struct {
	URL string
	cue atomic.Pointer[cutCue]
}

// A cutCue drops the first message that holds text: a request, or else a reply.
type cutCue struct {
	text    string
	request bool
	// before, if set, runs while the client still waits for its answer.
	before func()
}

func newCuttingProxy(t *testing.T, location string) *cuttingProxy {
	config, err := pgx.ParseConfig(location)
	require.NoError(t, err)
	address, err := url.Parse(location)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	query := address.Query()
	query.Set("sslmode", "disable")
	address.Host, address.RawQuery = listener.Addr().String(), query.Encode()
	p := &cuttingProxy{URL: address.String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", net.JoinHostPort(config.Host, fmt.Sprint(config.Port)))
			if err != nil {
				_ = client.Close()
				continue
			}
			var cutting sync.Mutex
			go p.carry(client, server, true, &cutting)
			go p.carry(server, client, false, &cutting)
		}
	}()
	return p
}

func (p *cuttingProxy) carry(from, to net.Conn, request bool, cutting *sync.Mutex) {
	defer func() {
		cutting.Lock()
		defer cutting.Unlock()
		_, _ = from.Close(), to.Close()
	}()
	buffer := make([]byte, 1<<16)
	for {
		n, err := from.Read(buffer)
		if cue := p.cue.Load(); cue != nil && cue.request == request && bytes.Contains(buffer[:n], []byte(cue.text)) && p.cue.CompareAndSwap(cue, nil) {
			if cue.before != nil {
				cutting.Lock()
				defer cutting.Unlock()
				cue.before()
			}
			return
		}
		if !cutting.TryLock() {
			return
		}
		cutting.Unlock()
		if _, writeErr := io.Copy(to, bytes.NewReader(buffer[:n])); err != nil || writeErr != nil {
			return
		}
	}
}

// during runs f, in which the cue must come.
func (p *cuttingProxy) during(t testing.TB, cue cutCue, f func()) {
	t.Helper()
	p.cue.Store(&cue)
	f()
	require.Nil(t, p.cue.Load(), "the connection was never cut")
}

func TestQueueSurvivesALostConnection(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ commit, blind cutCue }{
		"before the commit": {cutCue{text: "COMMIT", request: true}, cutCue{text: "UPDATE items", request: true}},
		"after the commit":  {cutCue{text: "COMMIT"}, cutCue{text: "UPDATE 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newQueueRig(t, storetest.Postgres(t))
			letters := query.Filter{QueueIDs: []int64{r.create("letters", store.Settings{}).ID}}
			r.retries(1)
			proxy := newCuttingProxy(t, r.location)
			r.s = storetest.Open(t, proxy.URL)
			proxy.during(t, c.commit, func() { r.add("a") })
			r.add("b", "c")
			b := r.robotWith(proxy.URL, claim.Filter{}, 0)

			var held *framework.Item
			proxy.during(t, c.blind, func() { held = b.take() })
			r.expect("a InProgress", "b New", "c New")
			held.Checkpoints = []framework.Checkpoint{{Step: "pay", Done: true, Ended: true}}
			proxy.during(t, c.blind, func() { require.NoError(t, b.SaveCheckpoints(t.Context(), held)) })
			assert.Len(t, r.items()[0].Checkpoints, 1)

			proxy.during(t, c.blind, func() {
				var err error
				held, err = b.ReportAndNext(t.Context(), held, new(itemDone))
				require.NoError(t, err)
			})
			r.expect("a Successful", "b InProgress", "c New")
			assert.Equal(t, "b", held.Reference)
			proxy.during(t, c.commit, func() { assert.Equal(t, framework.RetryLater, b.report(held, erpDown).Then) })

			held = b.take()
			withLetter := framework.Result{Status: framework.Successful, FollowUps: []framework.FollowUp{{Queue: "letters"}}}
			proxy.during(t, c.commit, func() { b.report(held, withLetter) })
			assert.Len(t, r.list(letters), 1)

			b.work(erpDown)
			proxy.during(t, c.commit, func() { r.act(item.Action{Verb: item.Retry}) })
			r.expect("a Successful", "b Retried", "c Successful", "b Retried", "b New")
			for _, it := range r.items()[:4] {
				assert.Len(t, it.Attempts, 1, it.Reference)
			}
		})
	}
}

// After a crash PostgreSQL gives out again the ids of transactions that left no trace on disk.
func TestQueueLosesNoWriteWhenItsTransactionIDIsReused(t *testing.T) {
	t.Parallel()
	server := storetest.NewServer(t)
	proxy := newCuttingProxy(t, server.URL)
	r := newQueueRig(t, proxy.URL)
	crashAndCarryOn := func() {
		server.Crash(t)
		server.Start(t)
		other, err := pgx.Connect(context.Background(), server.URL)
		if assert.NoError(t, err) {
			defer other.Close(context.Background())
			for range 10 {
				_, err = other.Exec(context.Background(), `SELECT pg_current_xact_id()`)
				assert.NoError(t, err)
			}
		}
	}
	proxy.during(t, cutCue{text: "COMMIT", request: true, before: crashAndCarryOn}, func() { r.add("a") })
	r.expect("a New")
}

func TestQueueStoreNeverShowsItsPassword(t *testing.T) {
	t.Parallel()
	const password = "hunter2secret"
	address, err := url.Parse(storetest.Postgres(t))
	require.NoError(t, err)
	hangUp, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer hangUp.Close()
	go func() {
		for conn, err := hangUp.Accept(); err == nil; conn, err = hangUp.Accept() {
			_ = conn.Close()
		}
	}()
	silent := hangUp.Addr().String()
	for _, location := range []string{
		"postgres://nobody_here:" + password + "@" + address.Host + "/postgres?sslmode=disable",
		"postgres://robot:" + password + "@" + silent + "/db",
		"postgres://" + silent + "/db?password=" + password,
		"postgres://robot:" + password + "@" + silent + "/db?sslmode=nonsense",
		"postgres://robot:%zz" + password + "@" + silent + "/db",
		"postgres://robot:x/" + password + "@" + silent + "/db",
		"mysql://robot:" + password + "@" + silent + "/db",
		"host=127.0.0.1 password=" + password,
	} {
		_, err := store.Open(t.Context(), location)
		require.Error(t, err, location)
		assert.NotContains(t, fmt.Sprintf("%+v", err), password)
		assert.NotContains(t, sqldb.Name(location), password)
	}

	if _, has := address.User.Password(); !has {
		address.User = url.UserPassword(address.User.Username(), password)
	}
	s := storetest.Open(t, address.String())
	_, err = s.Queue(t.Context(), "missing")
	assert.NotContains(t, err.Error()+s.String(), "@")
	assert.NotContains(t, err.Error()+s.String(), password)
}
