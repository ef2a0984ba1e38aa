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
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

func usersCommand() *cobra.Command {
	t := &storeTool{}
	return t.group("users", "Manage who may use the server: people, API keys and roles",
		t.userAdd(), t.usersList(), t.userEdit(), t.userRemove(),
		commands.Group("keys", "Manage API keys, with which programs act as a user", t.keyAdd(), t.keysList(), t.keyRemove()),
		commands.Group("roles", "Manage roles, which are named sets of rights", t.rolesList(), t.roleSet(), t.roleRemove()))
}

type userJSON struct {
	*store.User
	HasPassword bool `json:"has_password"`
}

func userView(u *store.User) userJSON {
	u.Created = u.Created.UTC()
	return userJSON{u, u.PasswordHash != ""}
}

// userFlags are those that add and edit share.
type userFlags struct {
	role                              string
	folders                           []string
	passwordStdin, noPassword, asking bool
}

func (f *userFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.role, "role", "", "admin, operator, robot, dispatcher, viewer, or a role of your own")
	cmd.Flags().StringArrayVar(&f.folders, "folder", nil, "reach only this `FOLDER` and those under it; repeat it for several, and write / for what is in no folder")
	cmd.Flags().BoolVar(&f.passwordStdin, "password-stdin", false, "read the password from standard input, or ask for it at a terminal")
	cmd.Flags().BoolVar(&f.noPassword, "no-password", false, "give the user no password, so that only API keys log in")
	cmd.MarkFlagsMutuallyExclusive("password-stdin", "no-password")
}

func (f *userFlags) apply(cmd *cobra.Command, u *store.User) error {
	takeFlag(cmd, "role", &u.Role, f.role)
	takeFlag(cmd, "folder", &u.Folders, f.folders)
	if f.noPassword {
		u.PasswordHash = ""
	}
	if !f.passwordStdin && !f.asking {
		return nil
	}
	password, err := readAssetSecret(cmd, "Password")
	if err == nil && terminal.IsTerminal(cmd.InOrStdin()) {
		if again, _ := readAssetSecret(cmd, "The same again"); again != password {
			return errors.New("the two passwords differ, and nothing was changed")
		}
	}
	if err == nil {
		u.PasswordHash, err = access.HashPassword(password)
	}
	return err
}

func (t *storeTool) userAdd() *cobra.Command {
	var f userFlags
	cmd := &cobra.Command{
		Use: "add NAME", Short: "Add a person, or a user for a program's API keys", Args: cobra.ExactArgs(1),
		Example: "  reframe users add admin --role admin\n  reframe users add invoices --role robot --folder Finance --no-password",
		RunE: t.creating(func(cmd *cobra.Command, s *store.Store, args []string) error {
			if _, err := s.Role(cmd.Context(), f.role); err != nil {
				return err
			}
			if f.asking = !f.noPassword; f.asking && !f.passwordStdin && !terminal.IsTerminal(cmd.InOrStdin()) {
				return errors.New("give --password-stdin for a person, or --no-password for a program that will use an API key")
			}
			u := &store.User{Name: args[0]}
			err := f.apply(cmd, u)
			if err == nil {
				u, err = s.CreateUser(cmd.Context(), workspace.Who(), *u)
			}
			if err != nil {
				return err
			}
			next := ""
			if f.noPassword {
				next = " Give it a key with: " + terminal.Program() + " users keys add " + terminal.Quote(u.Name)
			}
			return t.tell(cmd, userView(u), "Added the user %q with the role %s.%s", u.Name, u.Role, next)
		}),
	}
	f.add(cmd)
	_ = cmd.MarkFlagRequired("role") // it was just defined
	return cmd
}

func (t *storeTool) userEdit() *cobra.Command {
	var f userFlags
	var allFolders, disabled bool
	cmd := &cobra.Command{
		Use: "edit NAME", Short: "Change a user's role, folders or password, which logs the user out", Args: cobra.ExactArgs(1),
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, args []string) error {
			u, err := s.User(cmd.Context(), args[0])
			if err == nil {
				err = f.apply(cmd, u)
			}
			if err != nil {
				return err
			}
			if takeFlag(cmd, "disabled", &u.Disabled, disabled); allFolders {
				u.Folders = nil
			}
			if err = s.UpdateUser(cmd.Context(), workspace.Who(), *u); err == nil {
				u, err = s.User(cmd.Context(), u.Name)
			}
			if err != nil {
				return err
			}
			return t.tell(cmd, userView(u), "Changed the user %q, whose sessions and tokens have ended.", u.Name)
		}),
	}
	f.add(cmd)
	cmd.Flags().BoolVar(&allFolders, "all-folders", false, "let the user reach every folder")
	cmd.Flags().BoolVar(&disabled, "disabled", false, "refuse the user's password and keys; --disabled=false undoes it")
	cmd.MarkFlagsMutuallyExclusive("folder", "all-folders")
	cmd.MarkFlagsOneRequired("role", "folder", "all-folders", "password-stdin", "no-password", "disabled")
	return cmd
}

func (t *storeTool) userRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a user, with all API keys", Args: cobra.ExactArgs(1),
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, args []string) error {
			u, err := s.User(cmd.Context(), args[0])
			if err == nil {
				err = s.DeleteUser(cmd.Context(), workspace.Who(), u.Name, u.Version)
			}
			if err != nil {
				return err
			}
			return t.tell(cmd, map[string]any{"name": u.Name, "removed": true}, "Removed the user %q.", u.Name)
		}),
	}
}

// listAccess prints a table, or a line of JSON for each entry.
func listAccess[T any](t *storeTool, cmd *cobra.Command, entries []T, headers []any, show func(T) (view any, row []any)) error {
	rows := terminal.NewTable(cmd.OutOrStdout())
	if !t.json {
		rows.Row(headers...)
	}
	for _, entry := range entries {
		if view, row := show(entry); !t.json {
			rows.Row(row...)
		} else if err := t.tell(cmd, view, ""); err != nil {
			return err
		}
	}
	return commands.Fault(rows.Flush())
}

func (t *storeTool) usersList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the users", Args: cobra.NoArgs,
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, _ []string) error {
			users, err := s.Users(cmd.Context())
			if err != nil {
				return err
			}
			return listAccess(t, cmd, users, []any{"USER", "ROLE", "FOLDERS", "LOGIN"}, func(u *store.User) (any, []any) {
				login := "password or keys"
				if u.Disabled {
					login = "disabled"
				} else if u.PasswordHash == "" {
					login = "keys"
				}
				return userView(u), []any{u.Name, u.Role, cmp.Or(strings.Join(u.Folders, ", "), "all"), login}
			})
		}),
	}
}

func keyView(k store.Key) store.Key {
	k.Created, k.Expires = k.Created.UTC().Truncate(time.Millisecond), k.Expires.UTC().Truncate(time.Millisecond)
	return k
}

func (t *storeTool) keyAdd() *cobra.Command {
	var note string
	var days uint16
	cmd := &cobra.Command{
		Use: "add USER", Short: "Make an API key, and show its secret this once", Args: cobra.ExactArgs(1),
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, args []string) error {
			var expires time.Time
			if days > 0 {
				expires = s.Now().AddDate(0, 0, int(days))
			}
			key, secret, err := s.CreateKey(cmd.Context(), workspace.Who(), args[0], note, expires)
			if err != nil {
				return err
			}
			if t.json {
				return t.tell(cmd, struct {
					store.Key
					Secret string `json:"secret"`
				}{keyView(key), secret}, "")
			}
			fmt.Fprintf(cmd.ErrOrStderr(), "Made a key for %q. Put these in the program's environment; the secret cannot be shown again.\n", key.User)
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "UIPATH_CLIENT_ID=%s\nUIPATH_CLIENT_SECRET=%s\n", key.ID, secret)
			return commands.Fault(err)
		}),
	}
	cmd.Flags().StringVar(&note, "note", "", "what the key is for")
	cmd.Flags().Uint16Var(&days, "days", 0, "let the key expire after `N` days (default never)")
	return cmd
}

func (t *storeTool) keysList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the API keys, without their secrets", Args: cobra.NoArgs,
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, _ []string) error {
			keys, err := s.Keys(cmd.Context())
			if err != nil {
				return err
			}
			return listAccess(t, cmd, keys, []any{"ID", "USER", "CREATED", "EXPIRES", "NOTE"}, func(k store.Key) (any, []any) {
				expires := "never"
				if !k.Expires.IsZero() {
					expires = k.Expires.Format(time.DateTime)
				}
				return keyView(k), []any{k.ID, k.User, k.Created.Format(time.DateTime), expires, k.Note}
			})
		}),
	}
}

func (t *storeTool) keyRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove ID", Short: "Revoke an API key, and the tokens that it gave", Args: cobra.ExactArgs(1),
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, args []string) error {
			if err := s.DeleteKey(cmd.Context(), workspace.Who(), args[0]); err != nil {
				return err
			}
			return t.tell(cmd, map[string]any{"id": args[0], "removed": true}, "Revoked the key %s.", args[0])
		}),
	}
}

func joinRights(rights []store.Right) string { return strings.Trim(fmt.Sprint(rights), "[]") }

func (t *storeTool) rolesList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the roles with their rights", Args: cobra.NoArgs,
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, _ []string) error {
			roles, err := s.Roles(cmd.Context())
			if err != nil {
				return err
			}
			return listAccess(t, cmd, roles, []any{"ROLE", "RIGHTS"}, func(r store.Role) (any, []any) { return r, []any{r.Name, joinRights(r.Rights)} })
		}),
	}
}

func (t *storeTool) roleSet() *cobra.Command {
	return &cobra.Command{
		Use: "set NAME RIGHT...", Short: "Make a role, or give it other rights", Args: cobra.MinimumNArgs(2),
		Long:    "Make a role, or give it other rights. The rights are:\n\n  " + strings.ReplaceAll(joinRights(store.Rights), " ", "\n  "),
		Example: "  reframe users roles set reviewer queues.read items.read items.update",
		RunE: t.creating(func(cmd *cobra.Command, s *store.Store, args []string) error {
			role, err := s.Role(cmd.Context(), args[0])
			save := s.UpdateRole
			if errors.Is(err, store.ErrNotFound) {
				save = s.CreateRole
			} else if err != nil {
				return err
			}
			role.Name, role.Rights = args[0], nil
			for right := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(args[1:], " "), ",", " ")) {
				role.Rights = append(role.Rights, store.Right(right))
			}
			if err = save(cmd.Context(), workspace.Who(), role); err == nil {
				role, err = s.Role(cmd.Context(), role.Name)
			}
			if err != nil {
				return err
			}
			return t.tell(cmd, role, "The role %q has the rights: %s", role.Name, joinRights(role.Rights))
		}),
	}
}

func (t *storeTool) roleRemove() *cobra.Command {
	return &cobra.Command{
		Use: "remove NAME", Short: "Remove a role that no user has", Args: cobra.ExactArgs(1),
		RunE: t.opening(func(cmd *cobra.Command, s *store.Store, args []string) error {
			role, err := s.Role(cmd.Context(), args[0])
			if err == nil {
				err = s.DeleteRole(cmd.Context(), workspace.Who(), role.Name, role.Version)
			}
			if err != nil {
				return err
			}
			return t.tell(cmd, map[string]any{"name": role.Name, "removed": true}, "Removed the role %q.", role.Name)
		}),
	}
}
