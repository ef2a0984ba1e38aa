package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/cmd/reframe/internal/server/access"
	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

func usersCommand() *cobra.Command {
	t := &storeCommands{}
	return t.Group("users", "Manage who may use the server: people, API keys and roles",
		t.userAdd(),
		commands.New("list", "List the users", cobra.NoArgs, t.Opening(listUsers)),
		t.userEdit(),
		commands.New("remove NAME", "Remove a user, with all API keys", cobra.ExactArgs(1), t.Opening(removeUser)),
		commands.Group("keys", "Manage API keys, with which programs act as a user", t.keyAdd(),
			commands.New("list", "List the API keys, without their secrets", cobra.NoArgs, t.Opening(listKeys)),
			commands.New("remove ID", "Revoke an API key, and the tokens that it gave", cobra.ExactArgs(1), t.Opening(removeKey))),
		commands.Group("roles", "Manage roles, which are named sets of rights",
			commands.New("list", "List the roles with their rights", cobra.NoArgs, t.Opening(listRoles)),
			t.roleSet(),
			commands.New("remove NAME", "Remove a role that no user has", cobra.ExactArgs(1), t.Opening(removeRole))))
}

type userJSON struct {
	*accounts.User
	HasPassword bool `json:"has_password"`
}

func userView(u *accounts.User) userJSON {
	u.Created = u.Created.UTC()
	return userJSON{u, u.PasswordHash != ""}
}

// userFlags are those that add and edit share.
type userFlags struct {
	role                                     string
	folders                                  []string
	passwordStdin, noPassword, wantsPassword bool
}

func (f *userFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.role, "role", "", "admin, operator, robot, dispatcher, viewer, approver, or a role of your own")
	cmd.Flags().StringArrayVar(&f.folders, "folder", nil,
		"reach only this `FOLDER` and those under it; repeat it for several, and write / for what is in no folder")
	cmd.Flags().BoolVar(&f.passwordStdin, "password-stdin", false,
		"read the password from standard input, or ask for it at a terminal")
	cmd.Flags().BoolVar(&f.noPassword, "no-password", false, "give the user no password, so that only API keys log in")
	cmd.MarkFlagsMutuallyExclusive("password-stdin", "no-password")
}

func (f *userFlags) apply(cmd *cobra.Command, u *accounts.User) error {
	takeFlag(cmd, "role", &u.Role, f.role)
	takeFlag(cmd, "folder", &u.Folders, f.folders)
	if f.noPassword {
		u.PasswordHash = ""
	}
	if !f.passwordStdin && !f.wantsPassword {
		return nil
	}
	password, err := readSecret(cmd, "Password")
	if err == nil && terminal.IsTerminal(cmd.InOrStdin()) {
		if again, _ := readSecret(cmd, "The same again"); again != password {
			return errors.New("the two passwords differ, and nothing was changed")
		}
	}
	if err == nil {
		u.PasswordHash, err = access.HashPassword(password)
	}
	return err
}

func (t *storeCommands) userAdd() *cobra.Command {
	var f userFlags
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a person, or a user for a program's API keys", Args: cobra.ExactArgs(1),
		Example: "  reframe users add admin --role admin\n  reframe users add invoices --role robot --folder Finance --no-password",
		RunE: t.Creating(func(s *commands.Session) error {
			if _, err := accounts.FindRole(s.Ctx, s.Store, f.role); err != nil {
				return err
			}
			f.wantsPassword = !f.noPassword
			if f.wantsPassword && !f.passwordStdin && !terminal.IsTerminal(s.Cmd.InOrStdin()) {
				return errors.New("give --password-stdin for a person, or --no-password for a program that will use an API key")
			}
			u := &accounts.User{Name: s.Args[0]}
			err := f.apply(s.Cmd, u)
			if err == nil {
				u, err = accounts.CreateUser(s.Ctx, s.Store, workspace.Who(), *u)
			}
			if err != nil {
				return err
			}
			next := ""
			if f.noPassword {
				next = " Give it a key with: " + terminal.Program() + " users keys add " + terminal.Quote(u.Name)
			}
			return s.Tell(userView(u), "Added the user %q with the role %s.%s", u.Name, u.Role, next)
		}),
	}
	f.add(cmd)
	_ = cmd.MarkFlagRequired("role") // it was just defined
	return cmd
}

func (t *storeCommands) userEdit() *cobra.Command {
	var f userFlags
	var allFolders, disabled bool
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a user's role, folders or password, which logs the user out", Args: cobra.ExactArgs(1),
		RunE: t.Opening(func(s *commands.Session) error {
			u, err := accounts.FindUser(s.Ctx, s.Store, s.Args[0])
			if err == nil {
				err = f.apply(s.Cmd, u)
			}
			if err != nil {
				return err
			}
			takeFlag(s.Cmd, "disabled", &u.Disabled, disabled)
			if allFolders {
				u.Folders = nil
			}
			err = accounts.UpdateUser(s.Ctx, s.Store, workspace.Who(), *u)
			if err == nil {
				u, err = accounts.FindUser(s.Ctx, s.Store, u.Name)
			}
			if err != nil {
				return err
			}
			return s.Tell(userView(u), "Changed the user %q, whose sessions and tokens have ended.", u.Name)
		}),
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&allFolders, "all-folders", false, "let the user reach every folder")
	cmd.Flags().BoolVar(&disabled, "disabled", false, "refuse the user's password and keys; --disabled=false undoes it")
	cmd.MarkFlagsMutuallyExclusive("folder", "all-folders")
	cmd.MarkFlagsOneRequired("role", "folder", "all-folders", "password-stdin", "no-password", "disabled")
	return cmd
}

func removeUser(s *commands.Session) error {
	u, err := accounts.FindUser(s.Ctx, s.Store, s.Args[0])
	if err == nil {
		err = accounts.DeleteUser(s.Ctx, s.Store, workspace.Who(), u.Name, u.Version)
	}
	if err != nil {
		return err
	}
	return s.Tell(map[string]any{"name": u.Name, "removed": true}, "Removed the user %q.", u.Name)
}

func listUsers(s *commands.Session) error {
	users, err := accounts.Users(s.Ctx, s.Store)
	if err != nil {
		return err
	}
	return commands.List(s, users, []any{"USER", "ROLE", "FOLDERS", "LOGIN"}, func(u *accounts.User) (any, []any) {
		login := "password or keys"
		if u.Disabled {
			login = "disabled"
		} else if u.PasswordHash == "" {
			login = "keys"
		}
		return userView(u), []any{u.Name, u.Role, cmp.Or(strings.Join(u.Folders, ", "), "all"), login}
	})
}

func keyView(k accounts.Key) accounts.Key {
	k.Created, k.Expires = k.Created.UTC().Truncate(time.Millisecond), k.Expires.UTC().Truncate(time.Millisecond)
	return k
}

func (t *storeCommands) keyAdd() *cobra.Command {
	var note string
	var days uint16
	cmd := &cobra.Command{
		Use: "add USER", Short: "Make an API key, and show its secret this once", Args: cobra.ExactArgs(1),
		RunE: t.Opening(func(s *commands.Session) error {
			var expires time.Time
			var err error
			if s.Cmd.Flags().Changed("days") {
				expires, err = accounts.KeyExpiry(s.Store.Now(), int(days))
			}
			if err != nil {
				return err
			}
			key, secret, err := accounts.CreateKey(s.Ctx, s.Store, workspace.Who(), s.Args[0], note, expires)
			if err != nil {
				return err
			}
			if s.JSON {
				return s.Tell(struct {
					accounts.Key
					Secret string `json:"secret"`
				}{keyView(key), secret}, "")
			}
			fmt.Fprintf(s.Cmd.ErrOrStderr(),
				"Made a key for %q. Put these in the program's environment; the secret cannot be shown again.\n", key.User)
			_, err = fmt.Fprintf(s.Cmd.OutOrStdout(), "UIPATH_CLIENT_ID=%s\nUIPATH_CLIENT_SECRET=%s\n", key.ID, secret)
			return commands.Fault(err)
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "what the key is for")
	cmd.Flags().Uint16Var(&days, "days", 0, "let the key expire after `N` days (default never)")
	return cmd
}

func listKeys(s *commands.Session) error {
	keys, err := accounts.Keys(s.Ctx, s.Store)
	if err != nil {
		return err
	}
	return commands.List(s, keys, []any{"ID", "USER", "CREATED", "EXPIRES", "NOTE"}, func(k accounts.Key) (any, []any) {
		expires := "never"
		if !k.Expires.IsZero() {
			expires = k.Expires.Format(time.DateTime)
		}
		problem := k.Problem(s.Store.Now())
		if problem != "" {
			expires += " (" + problem + ")"
		}
		return keyView(k), []any{k.ID, k.User, k.Created.Format(time.DateTime), expires, k.Note}
	})
}

func removeKey(s *commands.Session) error {
	if err := accounts.DeleteKey(s.Ctx, s.Store, workspace.Who(), s.Args[0]); err != nil {
		return err
	}
	return s.Tell(map[string]any{"id": s.Args[0], "removed": true}, "Revoked the key %s.", s.Args[0])
}

func joinRights(rights []accounts.Right) string { return strings.Trim(fmt.Sprint(rights), "[]") }

func listRoles(s *commands.Session) error {
	roles, err := accounts.Roles(s.Ctx, s.Store)
	if err != nil {
		return err
	}
	return commands.List(s, roles, []any{"ROLE", "RIGHTS"},
		func(r accounts.Role) (any, []any) { return r, []any{r.Name, joinRights(r.Rights)} })
}

func (t *storeCommands) roleSet() *cobra.Command {
	return &cobra.Command{
		Use: "set NAME RIGHT...", Short: "Make a role, or give it other rights", Args: cobra.MinimumNArgs(2),
		Long: "Make a role, or give it other rights. The rights are:\n\n  " +
			strings.ReplaceAll(joinRights(accounts.Rights), " ", "\n  "),
		Example: "  reframe users roles set reviewer queues.read items.read items.update",
		RunE: t.Creating(func(s *commands.Session) error {
			role, err := accounts.FindRole(s.Ctx, s.Store, s.Args[0])
			save := accounts.UpdateRole
			if errors.Is(err, refusal.ErrNotFound) || role.BuiltIn {
				save = accounts.CreateRole
			} else if err != nil {
				return err
			}
			role.Name, role.Rights = s.Args[0], nil
			for right := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(s.Args[1:], " "), ",", " ")) {
				role.Rights = append(role.Rights, accounts.Right(right))
			}
			err = save(s.Ctx, s.Store, workspace.Who(), role)
			if err == nil {
				role, err = accounts.FindRole(s.Ctx, s.Store, role.Name)
			}
			if err != nil {
				return err
			}
			return s.Tell(role, "The role %q has the rights: %s", role.Name, joinRights(role.Rights))
		}),
	}
}

func removeRole(s *commands.Session) error {
	role, err := accounts.FindRole(s.Ctx, s.Store, s.Args[0])
	if err == nil {
		err = accounts.DeleteRole(s.Ctx, s.Store, workspace.Who(), role.Name, role.Version)
	}
	if err != nil {
		return err
	}
	return s.Tell(map[string]any{"name": role.Name, "removed": true}, "Removed the role %q.", role.Name)
}
