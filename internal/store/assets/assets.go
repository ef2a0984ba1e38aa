// Package assets keeps the values that bots fetch by name, with passwords encrypted.
package assets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/value"
)

// Type is what an asset holds.
type Type string

// The types of asset.
const (
	Text       Type = "text"
	Integer    Type = "integer"
	Bool       Type = "bool"
	Credential Type = "credential"
)

// Types lists them all.
var Types = []Type{Text, Integer, Bool, Credential}

// MaxValue is the size in bytes of the longest value or password.
const MaxValue = 1 << 20

// Asset is a value that bots fetch by name. Name and Folder match in any letter case. It never
// holds a password: only Fetch gives one.
type Asset struct {
	// Version grows with every change.
	ID, Version               int64
	Name, Folder, Description string
	Type                      Type
	// Value is the value as text, or a credential's user name.
	Value   string
	Updated time.Time

	sealed, keyID string
}

// Plain is the value as a string, an int64 or a bool. For a credential it is the user name.
func (a *Asset) Plain() any {
	switch a.Type {
	case Integer:
		if n, err := strconv.ParseInt(a.Value, 10, 64); err == nil {
			return n
		}
	case Bool:
		return a.Value == "true"
	}
	return a.Value
}

func (a *Asset) label() string {
	if a.Folder == "" {
		return fmt.Sprintf("asset %q", a.Name)
	}
	return fmt.Sprintf("asset %q in the folder %q", a.Name, a.Folder)
}

// Edits is what the audit trail's entries for changes to the asset begin with.
func (a *Asset) Edits() store.Entry { return store.Entry{Action: "set asset", Detail: a.label()} }

// validate also gives the value its stored spelling. No message quotes the value, which may be secret.
func (a *Asset) validate(password string) (err error) {
	a.Name, a.Folder = strings.TrimSpace(a.Name), strings.TrimSpace(a.Folder)
	if a.Type, err = refusal.Choose("type of asset", string(cmp.Or(a.Type, Text)), Types); err != nil {
		return err
	}
	if a.Type == Credential {
		a.Value = strings.TrimSpace(a.Value)
	}
	switch {
	case a.Name == "" || max(utf8.RuneCountInString(a.Name), utf8.RuneCountInString(a.Folder)) > 200 ||
		strings.ContainsFunc(a.Name+a.Folder, unicode.IsControl) || !utf8.ValidString(a.Name+a.Folder):
		return refusal.New(refusal.ErrInvalid,
			"an asset needs a name, and its name and folder may each have up to 200 characters on one line")
	case len(a.Description) > item.MaxText:
		return refusal.New(refusal.ErrInvalid, "%s: a description may have at most %d bytes", a.label(), item.MaxText)
	case max(len(a.Value), len(password)) > MaxValue:
		return refusal.New(refusal.ErrInvalid, "%s: a value may have at most %d bytes", a.label(), MaxValue)
	case sqldb.Clean(a.Value) != a.Value:
		return refusal.New(refusal.ErrInvalid, "%s: the value is not UTF-8 text", a.label())
	case a.Type == Credential && password == "":
		return refusal.New(refusal.ErrInvalid, "%s: a credential needs a password", a.label())
	case a.Type == Credential && strings.ContainsAny(a.Value, "\r\n"):
		return refusal.New(refusal.ErrInvalid, "%s: a user name is one line", a.label())
	case a.Type != Credential && password != "":
		return refusal.New(refusal.ErrInvalid, "%s: only a credential has a password", a.label())
	case a.Type == Integer:
		n, err := strconv.ParseInt(strings.TrimSpace(a.Value), 10, 64)
		if err != nil {
			return refusal.New(refusal.ErrInvalid, "%s: the value is not a whole number; write digits only, such as 1500", a.label())
		}
		a.Value = strconv.FormatInt(n, 10)
	case a.Type == Bool:
		var on bool
		if v := value.TextValue(a.Value); v.Blank() || v.Decode(&on) != nil {
			return refusal.New(refusal.ErrInvalid, "%s: the value must be true or false", a.label())
		}
		a.Value = strconv.FormatBool(on)
	}
	return nil
}

const selectAssets = `SELECT id, version, name, folder, description, type, value, updated, sealed, key_id FROM assets `

func scanAsset(r sqldb.Row) (*Asset, error) {
	a := &Asset{}
	return a, r.Scan(&a.ID, &a.Version, &a.Name, &a.Folder, &a.Description, (*string)(&a.Type), &a.Value,
		sqldb.Time(&a.Updated), &a.sealed, &a.keyID)
}

func find(s *store.Store, t *store.Tx, folder, name string) (*Asset, error) {
	found, err := sqldb.All(t, scanAsset, selectAssets+`WHERE name_key = ? ORDER BY folder_key`, store.NameKey(name))
	if err != nil {
		return nil, err
	}
	// An earlier release may have stored one name under two spellings of a folder, so the exact one comes first.
	for _, key := range []func(string) string{store.NameKey, store.FolderKey} {
		i := slices.IndexFunc(found, func(a *Asset) bool { return key(a.Folder) == key(folder) })
		if i >= 0 {
			return found[i], nil
		}
	}
	hint := "`reframe assets set` makes one"
	if len(found) > 0 && found[0].Folder == "" {
		hint = "it has one of that name outside any folder"
	} else if len(found) > 0 {
		hint = fmt.Sprintf("it has one in the folder %q", found[0].Folder)
	}
	return nil, refusal.New(refusal.ErrNotFound, "the store %s has no %s (%s)", s, (&Asset{Name: name, Folder: folder}).label(), hint)
}

// Find finds an asset.
func Find(ctx context.Context, s *store.Store, folder, name string) (*Asset, error) {
	return store.Reading(ctx, s, func(t *store.Tx) (*Asset, error) { return find(s, t, folder, name) })
}

// List lists the assets by folder and name.
func List(ctx context.Context, s *store.Store) ([]*Asset, error) {
	return store.Reading(ctx, s, func(t *store.Tx) ([]*Asset, error) {
		return sqldb.All(t, scanAsset, selectAssets+`ORDER BY folder_key, name_key`)
	})
}

// Set makes or replaces the asset with a's name and folder. A Version other than 0 must be
// the current one. password is for a credential, and is stored encrypted.
func Set(ctx context.Context, s *store.Store, who string, a Asset, password string) (*Asset, error) {
	if err := a.validate(password); err != nil {
		return nil, err
	}
	return store.Writing(ctx, s, func(t *store.Tx) (*Asset, error) {
		old, err := find(s, t, a.Folder, a.Name)
		switch {
		case errors.Is(err, refusal.ErrNotFound):
			a.Folder = store.CleanFolder(a.Folder)
		case err != nil:
			return nil, err
		case store.NameKey(old.Folder) != store.NameKey(a.Folder): // the stored spelling is part of the row's key
			a.Folder = old.Folder
		}
		a.sealed, a.keyID = "", ""
		if a.Type == Credential {
			if err := seal(t, &a, password); err != nil {
				return nil, err
			}
		}
		n, err := t.Change(`INSERT INTO assets (folder, folder_key, name, name_key, type, description, value, sealed, key_id, updated, version)
			VALUES (`+sqldb.Marks(10)+`, 1) ON CONFLICT (name_key, folder_key) DO UPDATE SET folder = excluded.folder, name = excluded.name,
			type = excluded.type, description = excluded.description, value = excluded.value, sealed = excluded.sealed,
			key_id = excluded.key_id, updated = excluded.updated, version = assets.version + 1 WHERE ? OR assets.version = ?`,
			a.Folder, store.NameKey(a.Folder), a.Name, store.NameKey(a.Name), string(a.Type), a.Description, a.Value,
			a.sealed, a.keyID, sqldb.Millis(t.Now), a.Version == 0, a.Version)
		if err == nil && n == 0 {
			err = refusal.New(refusal.ErrStale, "the %s was changed by someone else meanwhile; look at it again", a.label())
		}
		if err == nil {
			err = t.Audit(0, 0, who, a.Edits().Action, a.label())
		}
		if err != nil {
			return nil, err
		}
		return find(s, t, a.Folder, a.Name)
	})
}

// Remove removes an asset.
func Remove(ctx context.Context, s *store.Store, who, folder, name string) error {
	return s.Write(ctx, func(t *store.Tx) error {
		a, err := find(s, t, folder, name)
		if err == nil {
			err = t.Do(`DELETE FROM assets WHERE id = ?`, a.ID)
		}
		if err != nil {
			return err
		}
		return t.Audit(0, 0, who, "remove asset", a.label())
	})
}

// Fetch gives a bot an asset's value: a string, an int64, a bool or a config.Credential.
func Fetch(ctx context.Context, s *store.Store, want config.Asset) (any, error) {
	a, err := Find(ctx, s, want.Folder, want.Asset)
	if err != nil {
		return nil, err
	}
	if a.Type != Credential {
		return a.Plain(), nil
	}
	password, err := a.unseal()
	if err != nil {
		return nil, err
	}
	// An earlier release kept the line break after a user name.
	return config.Credential{Username: strings.TrimRight(a.Value, "\r\n"), Password: password}, nil
}

// Fetcher is Fetch as Config.FetchAssets takes it.
func Fetcher(s *store.Store) func(context.Context, config.Asset) (any, error) {
	return func(ctx context.Context, want config.Asset) (any, error) { return Fetch(ctx, s, want) }
}
