package assets

import (
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"

	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// keyVariable holds the same text as the key file, and wins over it.
const keyVariable = "REFRAME_SECRET_KEY"

// secretKey encrypts credentials. It is never in the store, so a copy of the store gives none away.
type secretKey struct {
	aead cipher.AEAD
	// id tells keys apart, and origin says where this one came from.
	id, origin string
}

// loadKey finds this user's key. With create, it makes the key file if there is no key.
func loadKey(create bool) (*secretKey, error) {
	if text := os.Getenv(keyVariable); text != "" {
		return parseKey(text, keyVariable)
	}
	folder, err := os.UserConfigDir()
	if err != nil {
		return nil, refusal.New(refusal.ErrInvalid,
			"there is no place for the key that encrypts credentials (%v); set %s", err, keyVariable)
	}
	path := filepath.Join(folder, "reframe", "secret.key")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && create {
		if err = makeKeyFile(path); err == nil {
			text, err = os.ReadFile(path)
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && !create:
		return nil, refusal.New(refusal.ErrState,
			"the store's credentials are encrypted, and this user has no key: copy secret.key from where they were set to %s, or put its text in %s",
			path, keyVariable)
	case err != nil:
		return nil, refusal.New(refusal.ErrInvalid,
			"the key that encrypts credentials cannot be had: %v; mend that, or set %s", err, keyVariable)
	}
	return parseKey(string(text), path)
}

// makeKeyFile never replaces a key, even when several processes come at once.
func makeKeyFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it cannot fail
	// The file keeps the mode 0600 of the temporary file that it is renamed from.
	return atomic.WriteFile(path, strings.NewReader(base64.StdEncoding.EncodeToString(key)+"\n"))
}

func parseKey(text, origin string) (*secretKey, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != 32 {
		return nil, refusal.New(refusal.ErrInvalid,
			"%s does not hold a key, which is 32 bytes in base64, as `openssl rand -base64 32` prints", origin)
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	sum := sha256.Sum256(append([]byte("reframe key id "), key...))
	return &secretKey{aead: aead, id: hex.EncodeToString(sum[:4]), origin: origin}, err
}

// binding ties a password to its asset, so that it cannot be moved to another. It is a stored format.
func (a *Asset) binding() []byte {
	return []byte(store.NameKey(a.Folder) + "\x00" + store.NameKey(a.Name) + "\x00" + a.Value)
}

// seal encrypts a credential's password. All of a store's credentials have one key, since a robot
// has only one.
func seal(t *store.Tx, a *Asset, password string) error {
	others, err := sqldb.All(t, scanAsset,
		selectAssets+`WHERE key_id <> '' AND NOT (name_key = ? AND folder_key = ?) LIMIT 1`, store.NameKey(a.Name),
		store.NameKey(a.Folder))
	if err != nil {
		return err
	}
	key, err := loadKey(len(others) == 0)
	if err != nil {
		return err
	}
	if len(others) > 0 && others[0].keyID != key.id {
		return key.wrongFor(others[0])
	}
	a.sealed, a.keyID = base64.StdEncoding.EncodeToString(key.aead.Seal(nil, nil, []byte(password), a.binding())), key.id
	return nil
}

func (a *Asset) unseal() (string, error) {
	key, err := loadKey(false)
	if err != nil {
		return "", err
	}
	if key.id != a.keyID {
		return "", key.wrongFor(a)
	}
	sealed, decodeErr := base64.StdEncoding.DecodeString(a.sealed)
	password, err := key.aead.Open(nil, nil, sealed, a.binding())
	if cmp.Or(decodeErr, err) != nil {
		return "", refusal.New(refusal.ErrState, "the %s was altered in the store, and cannot be decrypted; set it again", a.label())
	}
	return string(password), nil
}

func (k *secretKey) wrongFor(a *Asset) error {
	return refusal.New(refusal.ErrState,
		"the %s was encrypted with another key than the one in %s; use the key from where it was set. If that is lost, remove the credentials and set them again",
		a.label(), k.origin)
}
