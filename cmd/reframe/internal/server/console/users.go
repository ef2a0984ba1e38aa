package console

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/store/accounts"
)

var rightWords = map[accounts.Right]string{
	accounts.ReadQueues: "See queues and rules", accounts.CreateQueues: "Create queues",
	accounts.UpdateQueues: "Edit queues and rules", accounts.DeleteQueues: "Delete queues",
	accounts.ReadItems: "See and export items", accounts.CreateItems: "Add items",
	accounts.UpdateItems: "Work, edit and retry items, and stop jobs", accounts.DeleteItems: "Delete items",
	accounts.ApproveItems: "Approve and reject items", accounts.StartBots: "Start, pause and resume bots",
	accounts.ReadAssets: "See assets", accounts.ReadCredentials: "Fetch credentials",
	accounts.Admin: "Manage users, roles, keys and assets",
}

// rightRow is a right, and whether each of some roles has it.
type rightRow struct {
	Right   accounts.Right
	Words   string
	Granted []bool
}

func rightRows(roles ...accounts.Role) []rightRow {
	var rows []rightRow
	for _, right := range accounts.Rights {
		row := rightRow{Right: right, Words: cmp.Or(rightWords[right], string(right))}
		for _, role := range roles {
			row.Granted = append(row.Granted, slices.Contains(role.Rights, right))
		}
		rows = append(rows, row)
	}
	return rows
}

func (r *request) userList() error { return r.showUsers("") }

// showUsers shows a new key's secret, if there is one, for the only time.
func (r *request) showUsers(secret string) error {
	users, err := accounts.Users(r.ctx, r.store)
	if err != nil {
		return err
	}
	roles, err := accounts.Roles(r.ctx, r.store)
	if err != nil {
		return err
	}
	keys, err := accounts.Keys(r.ctx, r.store)
	if err != nil {
		return err
	}
	owners := options("", "Choose a user")
	for _, u := range users {
		owners = append(owners, option{u.Name, u.Name})
	}
	return r.render("users", "Users", vars{
		"Users": users, "Roles": roles, "Rights": rightRows(roles...), "Keys": keys, "Owners": owners, "Secret": secret,
		"Now": r.store.Now(),
	})
}

var userControls = slices.Concat(
	controls(typedControl, "role", "Role", "folders", "Folders"),
	controls(tickControl, "disabled", "Disabled"),
	controls(secretControl, "password", "the password"))

func (r *request) editUser() (err error) {
	old, title := &accounts.User{Role: "viewer"}, "New user"
	if params := r.req.URL.Query(); params.Has("name") {
		if old, err = accounts.FindUser(r.ctx, r.store, params.Get("name")); err != nil {
			return err
		}
		title = "Edit " + old.Name
	}
	rec := record{
		controls: userControls, version: old.Version, edits: old.Edits(),
		fields: formOf("role", old.Role, "folders", strings.Join(old.Folders, "\n"), "disabled", old.Disabled),
	}
	result := "The user is saved."
	done, err := r.submit(rec, func() error {
		if !r.ticked("delete") {
			return r.saveUser(*old)
		}
		result = "The user " + old.Name + " is deleted."
		return accounts.DeleteUser(r.ctx, r.store, r.Me.Name, old.Name, old.Version)
	})
	if done || err != nil {
		return r.redirectWithNotice(err, "/users", "%s", result)
	}
	roles, err := accounts.Roles(r.ctx, r.store)
	if err != nil {
		return err
	}
	var choices []option
	for _, role := range roles {
		choices = append(choices, option{role.Name, role.Name})
	}
	return r.render("user_form", title, vars{"User": old, "Roles": choices})
}

func (r *request) saveUser(u accounts.User) error {
	u.Role, u.Folders, u.Disabled = r.text("role"), r.editedList("folders", "\n", u.Folders), r.ticked("disabled")
	password, err := r.newPassword("password")
	if err != nil {
		return err
	}
	if password != "" {
		if u.PasswordHash, err = access.HashPassword(password); err != nil {
			return err
		}
	}
	if u.ID != 0 {
		return accounts.UpdateUser(r.ctx, r.store, r.Me.Name, u)
	}
	u.Name = r.text("name")
	_, err = accounts.CreateUser(r.ctx, r.store, r.Me.Name, u)
	return err
}

func (r *request) editRole() (err error) {
	role, title := accounts.Role{}, "New role"
	if params := r.req.URL.Query(); params.Has("name") {
		if role, err = accounts.FindRole(r.ctx, r.store, params.Get("name")); err != nil {
			return err
		}
		title = "Edit the role " + role.Name
	}
	rec := record{controls: controls(setControl, "right", "The list of rights"), fields: url.Values{},
		version: role.Version, edits: role.Edits()}
	for _, right := range role.Rights {
		rec.fields.Add("right", string(right))
	}
	result := "The role is saved."
	done, err := r.submit(rec, func() error {
		changed := r.readRole(role)
		switch {
		case r.ticked("delete"):
			result = "The role is deleted."
			return accounts.DeleteRole(r.ctx, r.store, r.Me.Name, role.Name, role.Version)
		case role.Name == "":
			changed.Name = r.text("name")
			return accounts.CreateRole(r.ctx, r.store, r.Me.Name, changed)
		}
		return accounts.UpdateRole(r.ctx, r.store, r.Me.Name, changed)
	})
	if done || err != nil {
		return r.redirectWithNotice(err, "/users", "%s", result)
	}
	return r.render("role_form", title, vars{"Role": role, "Rights": rightRows(r.readRole(role))})
}

// readRole returns the role with the rights that the form has.
func (r *request) readRole(role accounts.Role) accounts.Role {
	role.Rights = nil
	for _, right := range r.Form["right"] {
		role.Rights = append(role.Rights, accounts.Right(right))
	}
	return role
}
