package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"
)

// Key is an API key, without its secret. It acts as its user.
type Key struct {
	ID      string    `json:"id"`
	User    string    `json:"user"`
	Note    string    `json:"note"`
	Created time.Time `json:"created"`
	Expires time.Time `json:"expires,omitzero"`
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

// digest needs no salt or stretching, since secrets are long and random.
func digest(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// CreateKey gives a user a key, and returns its secret, which cannot be had again. A zero expires is never.
func (s *Store) CreateKey(ctx context.Context, who, user, note string, expires time.Time) (Key, string, error) {
	k, secret := Key{ID: strings.ToLower(rand.Text()[:12]), Note: clean(note), Expires: expires}, APIKey.newSecret()
	if len(note) > 200 {
		return Key{}, "", refuse(ErrInvalid, "a key's note may have at most 200 bytes")
	}
	err := s.changeAccess(ctx, who, "create key", k.ID+" for "+user, func(t *tx) error {
		u, err := t.user(user)
		if err != nil {
			return err
		}
		k.User, k.Created = u.Name, t.now
		return t.do(`INSERT INTO api_keys (id, user_id, hash, note, created, expires) VALUES (`+marks(6)+`)`, k.ID, u.ID, digest(secret), k.Note, ms(t.now), ms(expires))
	})
	if err != nil {
		return Key{}, "", err
	}
	return k, secret, nil
}

// Keys lists all users' keys, by user and age.
func (s *Store) Keys(ctx context.Context) ([]Key, error) {
	return reading(ctx, s, func(t *tx) ([]Key, error) {
		return all(t, func(r scanner) (k Key, err error) {
			err = r.Scan(&k.ID, &k.User, &k.Note, when{&k.Created}, when{&k.Expires})
			return k, err
		}, `SELECT k.id, u.name, k.note, k.created, k.expires FROM api_keys k JOIN users u ON u.id = k.user_id ORDER BY u.name_key, k.created, k.id`)
	})
}

// DeleteKey revokes a key, and so the tokens that were had with it.
func (s *Store) DeleteKey(ctx context.Context, who, id string) error {
	return s.changeAccess(ctx, who, "delete key", id, func(t *tx) error {
		n, err := t.change(`DELETE FROM api_keys WHERE id = ?`, clean(id))
		if err == nil && n == 0 {
			return refuse(ErrNotFound, "there is no key with that ID; `reframe users keys list` shows them")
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

// Holder finds whose a key, token or session is. It is ErrNotFound if that has expired or was
// revoked, or its user is disabled.
func (s *Store) Holder(ctx context.Context, secret string) (*Holder, error) {
	const fields = `SELECT ` + userFields + `, COALESCE(r.rights, ''), COALESCE(k.id, '') FROM `
	const user = ` LEFT JOIN roles r ON r.name = u.role WHERE NOT u.disabled AND `
	return lookUp(ctx, s, func(t *tx) (*Holder, error) {
		query, args := fields+`api_keys k JOIN users u ON u.id = k.user_id`+user+`k.hash = ? AND (k.expires = 0 OR k.expires > ?)`, []any{digest(secret), ms(t.now)}
		if !APIKey.Is(secret) {
			query = fields + `tokens t JOIN users u ON u.id = t.user_id LEFT JOIN api_keys k ON k.id = t.key_id` + user +
				`t.hash = ? AND t.expires > ? AND (t.key_id = '' OR k.expires = 0 OR k.expires > ?)`
			args = append(args, ms(t.now))
		}
		h, err := first(t, func(r scanner) (*Holder, error) {
			h := &Holder{}
			var rights string
			u, err := scanUserAnd(r, &rights, &h.KeyID)
			if err != nil {
				return nil, err
			}
			role, _ := builtInRole(u.Role)
			h.User, h.Rights = *u, role.Rights
			return h, fromJSON(rights, &h.Rights)
		}, query, args...)
		return h, notFound(err, "the key or token is unknown, has expired or was revoked")
	})
}

// CreateToken returns a new token or session for h, unless the user has changed since it was read.
func (s *Store) CreateToken(ctx context.Context, h *Holder, kind TokenKind, life time.Duration) (string, error) {
	secret := kind.newSecret()
	return writing(ctx, s, func(t *tx) (string, error) {
		if err := t.do(`DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens WHERE expires < ?`+s.skipLocked()+`)`, ms(t.now)); err != nil {
			return "", err
		}
		if err := t.one(`SELECT id FROM users WHERE id = ? AND version = ?`+s.forUpdate(), []any{h.ID, h.Version}, new(int64)); err != nil {
			return "", notFound(err, "the user has just changed; log in again")
		}
		return secret, t.do(`INSERT INTO tokens (hash, kind, user_id, key_id, expires) VALUES (`+marks(5)+`)`,
			digest(secret), string(kind), h.ID, h.KeyID, ms(t.now.Add(life)))
	})
}

// DeleteToken ends a token or session, if there is one.
func (s *Store) DeleteToken(ctx context.Context, secret string) error {
	return s.write(ctx, func(t *tx) error { return t.do(`DELETE FROM tokens WHERE hash = ?`, digest(secret)) })
}
