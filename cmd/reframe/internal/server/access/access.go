// Package access decides who is calling the server, and what they may do. The API and the console
// share one [Guard]. Users, roles and keys are listed and changed through
// package accounts, with [HashPassword].
package access

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
)

// How long a login lasts.
const (
	SessionLife = 12 * time.Hour
	TokenLife   = time.Hour
)

// ErrDenied is any failed login, and any secret that is unknown, expired or revoked. It never says which.
var ErrDenied = errors.New("the name or the secret is wrong, or no longer valid")

// Principal is a caller who has logged in. Name, Role and Folders are the user's.
type Principal struct{ accounts.Holder }

// Has says whether the role has a right, in whichever folders. It is the check for accounts.Admin.
func (p *Principal) Has(right accounts.Right) bool { return slices.Contains(p.Rights, right) }

// Can says whether the caller has a right in a queue's or asset's folder. Batches are in the folder "".
func (p *Principal) Can(right accounts.Right, folder string) bool {
	return p.Has(right) && p.Reaches(folder)
}

// Guard checks passwords, keys, tokens and sessions. It keeps only its count of failed logins:
// a change in the store holds from the next request.
type Guard struct {
	store    *store.Store
	failures failures
	// hashing bounds the passwords being checked, so that guesses sent at once are counted too.
	hashing chan struct{}
}

// New returns the guard of a store.
func New(s *store.Store) *Guard {
	return &Guard{store: s, hashing: make(chan struct{}, min(4, max(1, runtime.NumCPU()/2)))}
}

// HashPassword checks a new password, and returns it as accounts.User.PasswordHash takes it.
func HashPassword(password string) (string, error) {
	if utf8.RuneCountInString(password) < 8 || len(password) > maxPassword {
		return "", &refusal.Error{Kind: refusal.ErrInvalid,
			Message: fmt.Sprintf("a password has at least 8 characters and at most %d bytes", maxPassword)}
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// maxPassword is all that bcrypt reads.
const maxPassword = 72

// dummyHash is compared when there is no password to compare, so that every failure takes as long.
var dummyHash = sync.OnceValue(func() string {
	hash, _ := HashPassword("not anyone's password")
	return hash
})

// Login checks a password. Its error is ErrDenied, a *Throttled, or a fault of the store.
func (g *Guard) Login(ctx context.Context, name, password, remoteAddr string) (*Principal, error) {
	select {
	case g.hashing <- struct{}{}:
		defer func() { <-g.hashing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if err := g.failures.check(name, remoteAddr, g.store.Now()); err != nil {
		return nil, err
	}
	u, err := accounts.FindUser(ctx, g.store, name)
	if err != nil && !errors.Is(err, refusal.ErrNotFound) {
		return nil, err
	}
	hash, known := dummyHash(), err == nil && u.PasswordHash != "" && !u.Disabled
	if known {
		hash = u.PasswordHash
	}
	if bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) != nil || !known || len(password) > maxPassword {
		g.failures.add(name, remoteAddr, g.store.Now())
		return nil, ErrDenied
	}
	role, err := accounts.FindRole(ctx, g.store, u.Role)
	if err != nil {
		return nil, err
	}
	return &Principal{accounts.Holder{User: *u, Rights: role.Rights}}, nil
}

// LoginWithKey checks an API key, given with its ID or its user's name. A key cannot be guessed,
// so the right one is let in even while wrong ones from its address are throttled.
func (g *Guard) LoginWithKey(ctx context.Context, name, key, remoteAddr string) (*Principal, error) {
	p, err := g.find(ctx, key, accounts.APIKey)
	if err == nil && (name == p.KeyID || strings.EqualFold(name, p.Name)) {
		return p, nil
	}
	if err != nil && !errors.Is(err, ErrDenied) {
		return nil, err
	}
	if err := g.failures.check(name, remoteAddr, g.store.Now()); err != nil {
		return nil, err
	}
	g.failures.add(name, remoteAddr, g.store.Now())
	return nil, ErrDenied
}

// StartSession returns the secret for a browser's cookie. It lasts SessionLife, or until the user changes.
func (g *Guard) StartSession(ctx context.Context, p *Principal) (string, error) {
	return g.issue(ctx, p, accounts.Session, SessionLife)
}

// Session finds whose a cookie's secret is, or returns ErrDenied.
func (g *Guard) Session(ctx context.Context, secret string) (*Principal, error) {
	return g.find(ctx, secret, accounts.Session)
}

// EndSession logs a browser out.
func (g *Guard) EndSession(ctx context.Context, secret string) error {
	return accounts.DeleteToken(ctx, g.store, secret)
}

// IssueToken returns a bearer token. It lasts TokenLife, or until the user changes.
func (g *Guard) IssueToken(ctx context.Context, p *Principal) (string, error) {
	return g.issue(ctx, p, accounts.Bearer, TokenLife)
}

// Bearer finds whose a bearer token or an API key is, or returns ErrDenied.
func (g *Guard) Bearer(ctx context.Context, secret string) (*Principal, error) {
	if accounts.APIKey.Is(secret) {
		return g.find(ctx, secret, accounts.APIKey)
	}
	return g.find(ctx, secret, accounts.Bearer)
}

func (g *Guard) issue(ctx context.Context, p *Principal, kind accounts.TokenKind, life time.Duration) (string, error) {
	secret, err := accounts.CreateToken(ctx, g.store, &p.Holder, kind, life)
	return secret, notFoundAsDenied(err)
}

func (g *Guard) find(ctx context.Context, secret string, kind accounts.TokenKind) (*Principal, error) {
	if !kind.Is(secret) {
		return nil, ErrDenied
	}
	h, err := accounts.FindHolder(ctx, g.store, secret)
	if err != nil {
		return nil, notFoundAsDenied(err)
	}
	return &Principal{*h}, nil
}

func notFoundAsDenied(err error) error {
	if errors.Is(err, refusal.ErrNotFound) {
		return ErrDenied
	}
	return err
}
