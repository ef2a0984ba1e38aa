// Package accounts keeps the server's users, their roles, and their keys, tokens and sessions.
package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
)

// User is a person or a program that may use the server.
type User struct {
	ID      int64  `json:"id"`
	Version int64  `json:"-"`
	Name    string `json:"name"`
	Role    string `json:"role"`
	// Folders limit the queues and assets that the user reaches, each with the folders under it.
	// None means all. "/" stands for what is in no folder, as sheets' batches are.
	Folders []string `json:"folders"`
	// PasswordHash is empty for a user who has only API keys.
	PasswordHash string    `json:"-"`
	Disabled     bool      `json:"disabled"`
	Created      time.Time `json:"created"`
}

// Reaches says whether a folder is one of the user's, or under one.
func (u *User) Reaches(folder string) bool {
	folder = store.FolderKey(folder)
	return len(u.Folders) == 0 || slices.ContainsFunc(u.Folders, func(own string) bool {
		own = store.FolderKey(own)
		return folder == own || strings.HasPrefix(folder, own+"/")
	})
}

func (u *User) validate() error {
	u.Name, u.Role = strings.TrimSpace(sqldb.Clean(u.Name)), store.NameKey(u.Role)
	if u.Name == "" || utf8.RuneCountInString(u.Name) > 200 || strings.ContainsFunc(u.Name, unicode.IsControl) {
		return refusal.New(refusal.ErrInvalid, "a user needs a name of 1 to 200 characters on one line")
	}
	folders := []string{}
	for _, folder := range u.Folders {
		// Passing over a blank one could leave none, which means all.
		folder = strings.TrimSpace(folder)
		if strings.Trim(folder, ",; \t") == "" {
			return refusal.New(refusal.ErrInvalid,
				`user %q: a folder's name is empty; write "/" for queues that are in no folder`, u.Name)
		}
		folders = append(folders, cmp.Or(store.CleanFolder(folder), "/"))
	}
	u.Folders = folders
	if len(sqldb.ToJSON(folders)) > item.MaxText {
		return refusal.New(refusal.ErrInvalid, "user %q: the list of folders may have at most %d bytes", u.Name, item.MaxText)
	}
	return nil
}

// prepare validates u. It takes an entry such as "Finance, HR" for a list of folders, unless one has that very
// name: one that holds something, or that the user has already.
func (u *User) prepare(t *store.Tx) error {
	known, err := t.Folders()
	if err != nil {
		return err
	}
	old, err := findUser(t, u.Name)
	if err == nil {
		known = append(known, old.Folders...)
	} else if !errors.Is(err, refusal.ErrNotFound) {
		return err
	}
	var folders []string
	for _, entry := range u.Folders {
		parts := strings.FieldsFunc(entry, func(r rune) bool { return r == ',' || r == ';' })
		parts = slices.DeleteFunc(parts, func(part string) bool { return strings.TrimSpace(part) == "" })
		whole := User{Folders: []string{entry}}
		if len(parts) == 0 || slices.ContainsFunc(known, whole.Reaches) {
			parts = whole.Folders
		}
		folders = append(folders, parts...)
	}
	u.Folders = folders
	return u.validate()
}

// Edits is what the audit trail's entries for changes to the user begin with.
func (u *User) Edits() store.Entry {
	return store.Entry{Action: "edit user", Detail: u.Name + ", role "}
}

func (u *User) describe() string {
	return fmt.Sprintf("%s, role %s, folders %s, disabled %t", u.Name, u.Role, sqldb.ToJSON(u.Folders), u.Disabled)
}

const userFields = `u.id, u.version, u.name, u.role, u.folders, u.password, u.disabled, u.created`

func scanUser(r sqldb.Row) (*User, error) { return scanUserAnd(r) }

func scanUserAnd(r sqldb.Row, more ...any) (*User, error) {
	u := &User{}
	var folders string
	err := r.Scan(append([]any{&u.ID, &u.Version, &u.Name, &u.Role, &folders, &u.PasswordHash, &u.Disabled, sqldb.Time(&u.Created)}, more...)...)
	if err == nil {
		err = sqldb.FromJSON(&u.Folders).Scan(folders)
	}
	return u, err
}

func findUser(t *store.Tx, name string) (*User, error) {
	u, err := sqldb.First(t, scanUser, `SELECT `+userFields+` FROM users u WHERE name_key = ?`, store.NameKey(sqldb.Clean(name)))
	return u, sqldb.NotFound(err, "there is no user %q; `reframe users list` shows them", name)
}

// FindUser finds a user by name, in any letter case.
func FindUser(ctx context.Context, s *store.Store, name string) (*User, error) {
	return store.Reading(ctx, s, func(t *store.Tx) (*User, error) { return findUser(t, name) })
}

// Users lists the users by name.
func Users(ctx context.Context, s *store.Store) ([]*User, error) {
	return store.Reading(ctx, s, func(t *store.Tx) ([]*User, error) {
		return sqldb.All(t, scanUser, `SELECT `+userFields+` FROM users u ORDER BY name_key`)
	})
}

// CreateUser adds a user. Names are unique in any letter case.
func CreateUser(ctx context.Context, s *store.Store, who string, u User) (*User, error) {
	if err := s.Read(ctx, u.prepare); err != nil {
		return nil, err
	}
	var made *User
	err := changeAccess(ctx, s, who, "create user", u.describe(), func(t *store.Tx) error {
		if _, err := findRole(t, u.Role); err != nil {
			return err
		}
		n, err := t.Change(`INSERT INTO users (name, name_key, role, folders, password, disabled, created, version) VALUES (`+
			sqldb.Marks(7)+`, 1) ON CONFLICT DO NOTHING`,
			u.Name, store.NameKey(u.Name), u.Role, sqldb.ToJSON(u.Folders), u.PasswordHash, u.Disabled, sqldb.Millis(t.Now))
		if err != nil {
			return err
		}
		if n == 0 {
			return refusal.New(refusal.ErrExists, "there is already a user %q", u.Name)
		}
		made, err = findUser(t, u.Name)
		return err
	})
	return made, err
}

// UpdateUser stores the role, folders, password and Disabled of the user named u.Name, unless
// u.Version is stale. It ends the user's sessions and tokens; the keys stay.
func UpdateUser(ctx context.Context, s *store.Store, who string, u User) error {
	if err := s.Read(ctx, u.prepare); err != nil {
		return err
	}
	return changeAccess(ctx, s, who, u.Edits().Action, u.describe(), func(t *store.Tx) error {
		id, err := lockAndLogOut(t, u.Name, u.Version)
		if err == nil {
			_, err = findRole(t, u.Role)
		}
		if err != nil {
			return err
		}
		return t.Do(`UPDATE users SET role = ?, folders = ?, password = ?, disabled = ?, version = version + 1 WHERE id = ?`,
			u.Role, sqldb.ToJSON(u.Folders), u.PasswordHash, u.Disabled, id)
	})
}

// DeleteUser removes a user with all keys and tokens, unless version is stale.
func DeleteUser(ctx context.Context, s *store.Store, who, name string, version int64) error {
	return changeAccess(ctx, s, who, "delete user", name, func(t *store.Tx) error {
		id, err := lockAndLogOut(t, name, version)
		if err == nil {
			err = t.Do(`DELETE FROM api_keys WHERE user_id = ?`, id)
		}
		if err != nil {
			return err
		}
		return t.Do(`DELETE FROM users WHERE id = ?`, id)
	})
}

// lockAndLogOut begins a change to a user. The lock on the row keeps a login from slipping past it.
func lockAndLogOut(t *store.Tx, name string, version int64) (int64, error) {
	u, err := findUser(t, name)
	if err != nil {
		return 0, err
	}
	if u.Version != version {
		return 0, refusal.New(refusal.ErrStale, "the user %q was changed by someone else meanwhile; look at it again", u.Name)
	}
	if err := t.One(`SELECT id FROM users WHERE id = ?`+t.ForUpdate(), []any{u.ID}, &u.ID); err != nil {
		return 0, err
	}
	return u.ID, t.Do(`DELETE FROM tokens WHERE user_id = ?`, u.ID)
}
