package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/commands"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store/assets"
	"github.com/reframe/reframe/internal/terminal"
	"github.com/reframe/reframe/internal/workspace"
)

func assetsCommand() *cobra.Command {
	t := &storeCommands{}
	return t.Group("assets", "Keep the values and credentials that Config's Assets sheet names",
		commands.New("list", "List the assets, with secrets masked", cobra.NoArgs, t.Opening(listAssets)),
		t.assetSet(), t.assetShow(), t.assetRemove())
}

type assetJSON struct {
	Name        string      `json:"name"`
	Folder      string      `json:"folder"`
	Type        assets.Type `json:"type"`
	Value       any         `json:"value"`
	Description string      `json:"description"`
	Version     int64       `json:"version"`
	Updated     time.Time   `json:"updated"`
}

// assetView masks a value as Config would: a password, and whatever has a secret's name or look.
func assetView(a *assets.Asset) assetJSON {
	const mask = "****"
	view := assetJSON{a.Name, a.Folder, a.Type, a.Plain(), a.Description, a.Version, a.Updated.UTC()}
	if a.Type == assets.Credential {
		view.Value = assetCredential{a.Value, mask}
	} else if c, err := config.New(map[string]any{a.Name: view.Value}); err == nil && c.Entries()[0].Secret {
		view.Value = mask
	}
	return view
}

type assetCredential struct {
	Username string `json:"username"`
	Password string `json:"password"`
}

func (c assetCredential) String() string { return c.Username + " / " + c.Password }

func assetFolderFlag(cmd *cobra.Command, folder *string) {
	cmd.Flags().StringVar(folder, "folder", "", "the asset's folder, as in the column OrchestratorAssetFolder")
}

func listAssets(s *commands.Session) error {
	all, err := assets.List(s.Ctx, s.Store)
	if err != nil {
		return err
	}
	headers := []any{"ASSET", "FOLDER", "TYPE", "VALUE", "VERSION", "DESCRIPTION"}
	return commands.List(s, all, headers, func(a *assets.Asset) (any, []any) {
		view := assetView(a)
		return view, []any{a.Name, a.Folder, a.Type, fmt.Sprintf("%.60s", fmt.Sprint(view.Value)), a.Version, a.Description}
	})
}

func (t *storeCommands) assetShow() *cobra.Command {
	var folder string
	var reveal bool
	cmd := &cobra.Command{
		Use: "show NAME", Short: "Show an asset, and check that this user's key opens a credential", Args: cobra.ExactArgs(1),
		RunE: t.Opening(func(s *commands.Session) error {
			a, err := assets.Find(s.Ctx, s.Store, folder, s.Args[0])
			if err != nil {
				return err
			}
			value, err := assets.Fetch(s.Ctx, s.Store, config.Asset{Asset: a.Name, Folder: a.Folder})
			if err != nil {
				return err
			}
			view := assetView(a)
			if c, ok := value.(config.Credential); ok && reveal {
				view.Value = assetCredential(c)
			} else if reveal {
				view.Value = value
			}
			if s.JSON {
				return s.Tell(view, "")
			}
			rows := terminal.NewTable(s.Cmd.OutOrStdout())
			rows.Fact("Asset", a.Name)
			rows.Fact("Folder", a.Folder)
			rows.Fact("Type", a.Type)
			rows.Fact("Value", view.Value)
			rows.Fact("Description", a.Description)
			rows.Fact("Version", a.Version)
			rows.Fact("Updated", a.Updated.Local().Format(time.DateTime))
			return commands.Fault(rows.Flush())
		}),
	}
	assetFolderFlag(cmd, &folder)
	cmd.Flags().BoolVar(&reveal, "reveal", false, "show a secret in clear")
	return cmd
}

func (t *storeCommands) assetSet() *cobra.Command {
	var v assets.Asset
	var username string
	var passwordStdin, valueStdin bool
	cmd := &cobra.Command{
		Use: "set NAME [VALUE]", Short: "Make an asset, or give it a new value", Args: cobra.RangeArgs(1, 2),
		Long: "Make an asset, or give it a new value.\n\nA credential's password comes from standard input, and is encrypted with the key in $REFRAME_SECRET_KEY,\n" +
			"or else in a file in your own configuration folder, which is made on first use. Other types are not encrypted.",
		Example: "  reframe assets set ErpUrl https://erp.example.com\n  reframe assets set Limit 1500 --type integer\n" +
			"  reframe assets set ErpLogin --username robot --password-stdin < password.txt",
		RunE: t.Creating(func(s *commands.Session) error {
			a, err := assets.Find(s.Ctx, s.Store, v.Folder, s.Args[0])
			if errors.Is(err, refusal.ErrNotFound) {
				a = &assets.Asset{Name: s.Args[0], Folder: v.Folder}
			} else if err != nil {
				return err
			}
			was := a.Type
			if passwordStdin {
				a.Type = assets.Credential
			}
			if a.Type, err = refusal.Choose("type of asset", string(cmp.Or(v.Type, a.Type, assets.Text)), assets.Types); err != nil {
				return err
			}
			takeFlag(s.Cmd, "description", &a.Description, v.Description)
			password := ""
			switch credential := a.Type == assets.Credential; {
			case credential != passwordStdin, credential && len(s.Args) > 1, !credential && username != "",
				credential && was != assets.Credential && !s.Cmd.Flags().Changed("username"):
				return errors.New("a credential is set with --username NAME and --password-stdin, so that its password stays out of the shell's history")
			case credential:
				takeFlag(s.Cmd, "username", &a.Value, username)
				password, err = readSecret(s.Cmd, "Password")
			case valueStdin == (len(s.Args) > 1):
				return errors.New("give the value after the name, or --value-stdin")
			case valueStdin:
				a.Value, err = readSecret(s.Cmd, "Value")
			default:
				a.Value = s.Args[1]
			}
			if err == nil {
				a, err = assets.Set(s.Ctx, s.Store, workspace.Who(), *a, password)
			}
			if err != nil {
				return err
			}
			return s.Tell(assetView(a), "Set the %s asset %q, version %d.", a.Type, a.Name, a.Version)
		}),
	}
	assetFolderFlag(cmd, &v.Folder)
	f := cmd.Flags()
	f.StringVar((*string)(&v.Type), "type", "", "text, integer, bool or credential (default text, or the type that it has)")
	f.StringVar(&v.Description, "description", "", "a description")
	f.StringVar(&username, "username", "", "a credential's user name")
	f.BoolVar(&passwordStdin, "password-stdin", false, "read a credential's password from standard input")
	f.BoolVar(&valueStdin, "value-stdin", false, "read the value from standard input")
	cmd.MarkFlagsMutuallyExclusive("password-stdin", "value-stdin")
	return cmd
}

// readSecret reads standard input less its last line break, or asks at a terminal without echo.
func readSecret(cmd *cobra.Command, what string) (string, error) {
	if terminal.IsTerminal(cmd.InOrStdin()) {
		fmt.Fprint(cmd.ErrOrStderr(), what+": ")
		defer fmt.Fprintln(cmd.ErrOrStderr())
		typed, err := term.ReadPassword(int(cmd.InOrStdin().(*os.File).Fd()))
		return string(typed), err
	}
	// PowerShell adds a byte order mark. It reads just enough past the limit to be refused.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(cmd.InOrStdin(), unicode.BOMOverride(transform.Nop)),
		assets.MaxValue+3))
	return strings.TrimSuffix(strings.TrimSuffix(string(text), "\n"), "\r"), err
}

func (t *storeCommands) assetRemove() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "remove NAME", Short: "Remove an asset", Args: cobra.ExactArgs(1),
		RunE: t.Opening(func(s *commands.Session) error {
			if err := assets.Remove(s.Ctx, s.Store, workspace.Who(), folder, s.Args[0]); err != nil {
				return err
			}
			return s.Tell(map[string]any{"name": s.Args[0], "folder": folder, "removed": true}, "Removed the asset %q.", s.Args[0])
		}),
	}
	assetFolderFlag(cmd, &folder)
	return cmd
}
