package console

import (
	"slices"
	"strings"
	"time"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store"
)

var rightWords = map[store.Right]string{
	store.ReadQueues: "See queues and rules", store.CreateQueues: "Create queues", store.UpdateQueues: "Edit queues and rules", store.DeleteQueues: "Delete queues",
	store.ReadItems: "See and export items", store.CreateItems: "Add items", store.UpdateItems: "Work, edit and retry items, and stop jobs", store.DeleteItems: "Delete items",
	store.ReadAssets: "See assets", store.ReadCredentials: "Fetch credentials", store.Admin: "Manage users, roles, keys and assets",
}

// rightRow is a right, and whether each of some roles has it.
type rightRow struct {
	Right store.Right
	Words string
	Held  []bool
}

func rightRows(roles ...store.Role) []rightRow {
	var rows []rightRow
	for _, right := range store.Rights {
		row := rightRow{Right: right, Words: rightWords[right]}
		if row.Words == "" {
			row.Words = string(right)
		}
		for _, role := range roles {
			row.Held = append(row.Held, slices.Contains(role.Rights, right))
		}
		rows = append(rows, row)
	}
	return rows
}

func (v *visit) userList() error { return v.showUsers("") }

// showUsers shows a new key's secret, if there is one, for the only time.
func (v *visit) showUsers(secret string) error {
	users, err := v.store.Users(v.ctx)
	if err != nil {
		return err
	}
	roles, err := v.store.Roles(v.ctx)
	if err != nil {
		return err
	}
	keys, err := v.store.Keys(v.ctx)
	if err != nil {
		return err
	}
	owners := options("", "Choose a user")
	for _, u := range users {
		owners = append(owners, option{u.Name, u.Name})
	}
	return v.show("users", "Users", vars{"Users": users, "Roles": roles, "Rights": rightRows(roles...), "Keys": keys, "Owners": owners, "Secret": secret})
}

func (v *visit) editUser() (err error) {
	old, title := &store.User{Role: "viewer"}, "New user"
	if query := v.r.URL.Query(); query.Has("name") {
		if old, err = v.store.User(v.ctx, query.Get("name")); err != nil {
			return err
		}
		title = "Edit " + old.Name
	}
	switch {
	case v.posted() && v.ticked("delete"):
		if err := v.store.DeleteUser(v.ctx, v.Me.Name, old.Name, v.version()); !v.refused(err) {
			return v.done(err, "/users", "The user %s is deleted.", old.Name)
		}
	case v.posted():
		if err := v.saveUser(*old); !v.refused(err) {
			return v.done(err, "/users", "The user is saved.")
		}
	default:
		v.Form = formOf("role", old.Role, "folders", strings.Join(old.Folders, "\n"), "disabled", old.Disabled)
	}
	v.stamp(old.Version)
	roles, err := v.store.Roles(v.ctx)
	if err != nil {
		return err
	}
	var choices []option
	for _, r := range roles {
		choices = append(choices, option{r.Name, r.Name})
	}
	return v.show("user_form", title, vars{"User": old, "Roles": choices})
}

func (v *visit) saveUser(u store.User) (err error) {
	u.Role, u.Folders, u.Disabled, u.Version = v.text("role"), split(v.text("folders"), "\n"), v.ticked("disabled"), v.version()
	if password := v.Form.Get("password"); password != "" {
		if u.PasswordHash, err = access.HashPassword(password); err != nil {
			return err
		}
	}
	if u.ID != 0 {
		return v.store.UpdateUser(v.ctx, v.Me.Name, u)
	}
	u.Name = v.text("name")
	_, err = v.store.CreateUser(v.ctx, v.Me.Name, u)
	return err
}

func (v *visit) editRole() (err error) {
	role, title := store.Role{}, "New role"
	if query := v.r.URL.Query(); query.Has("name") {
		if role, err = v.store.Role(v.ctx, query.Get("name")); err != nil {
			return err
		}
		title = "Edit the role " + role.Name
	}
	if v.posted() {
		changed, result := store.Role{Name: role.Name, Version: v.version()}, "The role is saved."
		for _, right := range v.Form["right"] {
			changed.Rights = append(changed.Rights, store.Right(right))
		}
		switch {
		case v.ticked("delete"):
			result, err = "The role is deleted.", v.store.DeleteRole(v.ctx, v.Me.Name, role.Name, changed.Version)
		case role.Name == "":
			changed.Name = v.text("name")
			err = v.store.CreateRole(v.ctx, v.Me.Name, changed)
		default:
			err = v.store.UpdateRole(v.ctx, v.Me.Name, changed)
		}
		if !v.refused(err) {
			return v.done(err, "/users", "%s", result)
		}
		role.Rights = changed.Rights
	}
	v.stamp(role.Version)
	return v.show("role_form", title, vars{"Role": role, "Rights": rightRows(role)})
}

func (v *visit) changeKey() error {
	if id := v.text("revoke"); id != "" {
		return v.done(v.store.DeleteKey(v.ctx, v.Me.Name, id), "/users", "The key %s no longer works.", id)
	}
	days, err := v.whole("days", "the number of days")
	if days < 0 || days > 36500 {
		err = invalid("a key lasts from 1 to 36,500 days; leave the field empty for one that never expires")
	}
	var expires time.Time
	if days > 0 {
		expires = v.store.Now().AddDate(0, 0, days)
	}
	secret := ""
	if err == nil {
		_, secret, err = v.store.CreateKey(v.ctx, v.Me.Name, v.text("user"), v.text("note"), expires)
	}
	if err != nil && !v.refused(err) {
		return err
	}
	return v.showUsers(secret)
}
