package access_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/storetest"
)

const password, here = "correct horse", "192.0.2.1:1000"

func addUser(t *testing.T, s *store.Store, name, role string) *accounts.User {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	require.NoError(t, err)
	u, err := accounts.CreateUser(t.Context(), s, "test", accounts.User{Name: name, Role: role, PasswordHash: string(hash)})
	require.NoError(t, err)
	return u
}

func withClock(t *testing.T) (*store.Store, *access.Guard, *time.Time) {
	now := time.Now()
	s, err := store.OpenMemory(func() time.Time { return now })
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	addUser(t, s, "clerk", "viewer")
	return s, access.New(s), &now
}

func TestThrottling(t *testing.T) {
	_, g, now := withClock(t)
	for port := range 5 {
		_, err := g.Login(t.Context(), "Clerk ", "wrong", fmt.Sprint("192.0.2.1:", port))
		require.ErrorIs(t, err, access.ErrDenied)
	}
	_, err := g.Login(t.Context(), "clerk", password, here)
	require.Equal(t, &access.Throttled{RetryAfter: time.Minute}, err)
	_, err = g.Login(t.Context(), "clerk", password, "192.0.2.2:1")
	require.NoError(t, err, "no one can lock a user out from elsewhere")
	*now = now.Add(time.Minute)
	_, err = g.Login(t.Context(), "clerk", password, here)
	require.NoError(t, err)

	for i := range 30 {
		_, err = g.LoginWithKey(t.Context(), fmt.Sprint("name", i), "rfk_wrong", fmt.Sprintf("[2001:db8::%x]:1", i))
		require.ErrorIs(t, err, access.ErrDenied)
	}
	_, err = g.LoginWithKey(t.Context(), "another", "rfk_wrong", "[2001:db8::ffff]:1")
	require.ErrorAs(t, err, new(*access.Throttled))
}

func TestExpiry(t *testing.T) {
	s, g, now := withClock(t)
	ctx := t.Context()
	_, key, err := accounts.CreateKey(ctx, s, "test", "clerk", "", now.Add(90*time.Minute))
	require.NoError(t, err)
	p, err := g.LoginWithKey(ctx, "CLERK", key, here)
	require.NoError(t, err)
	early, _ := g.IssueToken(ctx, p)
	person, err := g.Login(ctx, "clerk", password, here)
	require.NoError(t, err)
	session, _ := g.StartSession(ctx, person)
	valid := func(_ *access.Principal, err error) bool { return err == nil }
	assert.True(t, valid(g.Bearer(ctx, early)))
	assert.False(t, valid(g.Bearer(ctx, session)) || valid(g.Session(ctx, early)) || valid(g.Session(ctx, key)), "each secret has one use")

	*now = now.Add(access.TokenLife)
	assert.False(t, valid(g.Bearer(ctx, early)))
	late, _ := g.IssueToken(ctx, p)
	assert.True(t, valid(g.Bearer(ctx, late)))
	*now = now.Add(30 * time.Minute)
	assert.False(t, valid(g.Bearer(ctx, late)) || valid(g.Bearer(ctx, key)), "a token ends with its key")
	assert.True(t, valid(g.Session(ctx, session)))
	*now = now.Add(access.SessionLife)
	assert.False(t, valid(g.Session(ctx, session)))
}

func TestRevoking(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), storetest.Open(t, location)
		g := access.New(s)
		require.NoError(t, accounts.CreateRole(ctx, s, "test", accounts.Role{Name: "Reviewer", Rights: []accounts.Right{"ITEMS.READ"}}))
		u := addUser(t, s, "clerk", "reviewer")
		k, key, err := accounts.CreateKey(ctx, s, "test", "clerk", "", time.Time{})
		require.NoError(t, err)
		p, err := g.Login(ctx, "clerk", password, here)
		require.NoError(t, err)
		session, err := g.StartSession(ctx, p)
		require.NoError(t, err)

		require.NoError(t, accounts.UpdateRole(ctx, s, "test", accounts.Role{Name: "reviewer", Version: 1, Rights: []accounts.Right{accounts.UpdateItems}}))
		fresh, err := g.Session(ctx, session)
		require.NoError(t, err)
		assert.Equal(t, []accounts.Right{accounts.UpdateItems}, fresh.Rights)
		assert.ErrorIs(t, accounts.DeleteRole(ctx, s, "test", "reviewer", 1), refusal.ErrStale)
		assert.ErrorIs(t, accounts.DeleteRole(ctx, s, "test", "reviewer", 2), refusal.ErrState)

		u.Folders = []string{"Finance"}
		require.NoError(t, accounts.UpdateUser(ctx, s, "test", *u))
		assert.ErrorIs(t, accounts.UpdateUser(ctx, s, "test", *u), refusal.ErrStale)
		_, err = g.Session(ctx, session)
		assert.ErrorIs(t, err, access.ErrDenied)
		_, err = g.StartSession(ctx, p)
		assert.ErrorIs(t, err, access.ErrDenied, "a login from before the change")

		p, err = g.LoginWithKey(ctx, k.ID, key, here)
		require.NoError(t, err)
		for folder, want := range map[string]bool{"finance": true, `Finance\AP/`: true, "Finance2": false, "": false} {
			assert.Equal(t, want, p.Can(accounts.UpdateItems, folder), folder)
		}
		token, err := g.IssueToken(ctx, p)
		require.NoError(t, err)
		if !sqldb.IsURL(location) {
			log, err := os.ReadFile(location + "-wal")
			require.NoError(t, err)
			require.True(t, strings.Contains(string(log), k.ID))
			for _, secret := range []string{key, token, session, password} {
				assert.False(t, strings.Contains(string(log), secret))
			}
		}
		require.NoError(t, accounts.DeleteKey(ctx, s, "test", k.ID))
		_, err = g.Bearer(ctx, token)
		assert.ErrorIs(t, err, access.ErrDenied)

		u.Version, u.Disabled = 2, true
		require.NoError(t, accounts.UpdateUser(ctx, s, "test", *u))
		_, err = g.Login(ctx, "clerk", password, here)
		assert.ErrorIs(t, err, access.ErrDenied)
		u.Version, u.Folders = 3, []string{" "}
		assert.ErrorIs(t, accounts.UpdateUser(ctx, s, "test", *u), refusal.ErrInvalid, "a blank folder must not mean all")
	})
}

func TestOneAdminStays(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		ctx, s := t.Context(), storetest.Open(t, location)
		var wg sync.WaitGroup
		for _, u := range []*accounts.User{addUser(t, s, "a", "admin"), addUser(t, s, "b", "admin"), addUser(t, s, "c", "admin")} {
			wg.Go(func() { _ = accounts.DeleteUser(ctx, s, "test", u.Name, u.Version) })
		}
		wg.Wait()
		left, err := accounts.Users(ctx, s)
		require.NoError(t, err)
		require.Len(t, left, 1)
		for _, change := range []func(*accounts.User){
			func(u *accounts.User) { u.Role = "operator" }, func(u *accounts.User) { u.Disabled = true }, func(u *accounts.User) { u.PasswordHash = "" },
		} {
			u := *left[0]
			change(&u)
			assert.ErrorContains(t, accounts.UpdateUser(ctx, s, "test", u), "no admin")
		}
	})
}

func TestPasswords(t *testing.T) {
	s, g, _ := withClock(t)
	for _, bad := range []string{"", "short", strings.Repeat("x", 73)} {
		_, err := access.HashPassword(bad)
		assert.ErrorIs(t, err, refusal.ErrInvalid)
	}
	_, err := accounts.CreateUser(t.Context(), s, "test", accounts.User{Name: "program", Role: "robot"})
	require.NoError(t, err)
	for _, name := range []string{"program", "nobody"} {
		_, err = g.Login(t.Context(), name, "not anyone's password", here)
		assert.ErrorIs(t, err, access.ErrDenied)
	}
}
