package accounts

import (
	"context"
	"crypto/rand"
	"math"
	"strings"
	"time"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// Key is an API key, without its secret. It acts as its user.
type Key struct {
	ID      string    `json:"id"`
	User    string    `json:"user"`
	Note    string    `json:"note"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
	// UserDisabled is true while the key is refused because its user is.
	UserDisabled bool `json:"user_disabled,omitempty"`
}

// Problem says why the key does not work at now. It is empty for one that does.
func (k Key) Problem(now time.Time) string {
	switch {
	case !k.Expires.IsZero() && !k.Expires.After(now):
		return "expired"
	case k.UserDisabled:
		return "user disabled"
	}
	return ""
}

// KeyExpiry is the end of a key that is made at now and lasts some days.
func KeyExpiry(now time.Time, days int) (time.Time, error) {
	if days < 1 || days > math.MaxUint16 {
		return time.Time{}, refusal.New(refusal.ErrInvalid,
			"a key lasts from 1 to %d days; give no number of days for one that never expires", math.MaxUint16)
	}
	return now.AddDate(0, 0, days), nil
}

// TokenKind says where a secret may be used.
type TokenKind string

// The kinds of secret. Each secret begins with its kind and an underscore.
const (
	APIKey  TokenKind = "rfk"
	Bearer  TokenKind = "rft"
	Session TokenKind = "rfs"
)

// Is says whether a secret claims to be of this kind.
func (k TokenKind) Is(secret string) bool { return strings.HasPrefix(secret, string(k)+"_") }

func (k TokenKind) newSecret() string { return string(k) + "_" + rand.Text() + rand.Text() }

// CreateKey gives a user a key, and returns its secret, which cannot be had again. A zero expires is never.
func CreateKey(ctx context.Context, s *store.Store, who, user, note string, expires time.Time) (Key, string, error) {
	k, secret := Key{ID: strings.ToLower(rand.Text()[:12]), Note: sqldb.Clean(note), Expires: expires}, APIKey.newSecret()
	if len(note) > 200 {
		return Key{}, "", refusal.New(refusal.ErrInvalid, "a key's note may have at most 200 bytes")
	}
	err := changeAccess(ctx, s, who, "create key", k.ID+" for "+user, func(t *store.Tx) error {
		u, err := findUser(t, user)
		if err != nil {
			return err
		}
		k.User, k.Created = u.Name, t.Now
		return t.Do(`INSERT INTO api_keys (id, user_id, hash, note, created, expires) VALUES (`+sqldb.Marks(6)+`)`,
			k.ID, u.ID, store.Digest(secret), k.Note, sqldb.Millis(t.Now), sqldb.Millis(expires))
	})
	if err != nil {
		return Key{}, "", err
	}
	return k, secret, nil
}

// Keys lists all users' keys, by user and age.
func Keys(ctx context.Context, s *store.Store) ([]Key, error) {
	return store.Reading(ctx, s, func(t *store.Tx) ([]Key, error) {
		return sqldb.All(t, func(r sqldb.Row) (k Key, err error) {
			err = r.Scan(&k.ID, &k.User, &k.Note, sqldb.Time(&k.Created), sqldb.Time(&k.Expires), &k.UserDisabled)
			return k, err
		}, `SELECT k.id, u.name, k.note, k.created, k.expires, u.disabled
			FROM api_keys k JOIN users u ON u.id = k.user_id ORDER BY u.name_key, k.created, k.id`)
	})
}

// DeleteKey revokes a key, and so the tokens that were had with it.
func DeleteKey(ctx context.Context, s *store.Store, who, id string) error {
	return changeAccess(ctx, s, who, "delete key", id, func(t *store.Tx) error {
		n, err := t.Change(`DELETE FROM api_keys WHERE id = ?`, sqldb.Clean(id))
		if err == nil && n == 0 {
			return refusal.New(refusal.ErrNotFound, "there is no key with that ID; `reframe users keys list` shows them")
		}
		return err
	})
}

// Holder is the user whom a secret stands for.
type Holder struct {
	User
	Rights []Right
	// KeyID is the API key that it rests on, if any.
	KeyID string
}

// FindHolder finds whose a key, token or session is. It is refusal.ErrNotFound if that has expired or was
// revoked, or its user is disabled.
func FindHolder(ctx context.Context, s *store.Store, secret string) (*Holder, error) {
	const fields = `SELECT ` + userFields + `, COALESCE(r.rights, ''), COALESCE(k.id, '') FROM `
	const user = ` LEFT JOIN roles r ON r.name = u.role WHERE NOT u.disabled AND `
	return store.LookingUp(ctx, s, func(t *store.Tx) (*Holder, error) {
		query, args := fields+`api_keys k JOIN users u ON u.id = k.user_id`+user+
			`k.hash = ? AND (k.expires = 0 OR k.expires > ?)`, []any{store.Digest(secret), sqldb.Millis(t.Now)}
		if !APIKey.Is(secret) {
			query = fields + `tokens t JOIN users u ON u.id = t.user_id LEFT JOIN api_keys k ON k.id = t.key_id` + user +
				`t.hash = ? AND t.expires > ? AND (t.key_id = '' OR k.expires = 0 OR k.expires > ?)`
			args = append(args, sqldb.Millis(t.Now))
		}
		h, err := sqldb.First(t, func(r sqldb.Row) (*Holder, error) {
			h := &Holder{}
			var rights string
			u, err := scanUserAnd(r, &rights, &h.KeyID)
			if err != nil {
				return nil, err
			}
			role, _ := builtInRole(u.Role)
			h.User, h.Rights = *u, role.Rights
			return h, sqldb.FromJSON(&h.Rights).Scan(rights)
		}, query, args...)
		return h, sqldb.NotFound(err, "the key or token is unknown, has expired or was revoked")
	})
}

// CreateToken returns a new token or session for h, unless the user has changed since it was read.
func CreateToken(ctx context.Context, s *store.Store, h *Holder, kind TokenKind, life time.Duration) (string, error) {
	secret := kind.newSecret()
	return store.Writing(ctx, s, func(t *store.Tx) (string, error) {
		if err := t.Do(`DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens WHERE expires < ?`+t.SkipLocked()+`)`,
			sqldb.Millis(t.Now)); err != nil {
			return "", err
		}
		if err := t.One(`SELECT id FROM users WHERE id = ? AND version = ?`+t.ForUpdate(), []any{h.ID, h.Version},
			new(int64)); err != nil {
			return "", sqldb.NotFound(err, "the user has just changed; log in again")
		}
		return secret, t.Do(`INSERT INTO tokens (hash, kind, user_id, key_id, expires) VALUES (`+sqldb.Marks(5)+`)`,
			store.Digest(secret), string(kind), h.ID, h.KeyID, sqldb.Millis(t.Now.Add(life)))
	})
}

// DeleteToken ends a token or session, if there is one.
func DeleteToken(ctx context.Context, s *store.Store, secret string) error {
	return s.Write(ctx, func(t *store.Tx) error { return t.Do(`DELETE FROM tokens WHERE hash = ?`, store.Digest(secret)) })
}
