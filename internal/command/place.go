package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/reframe/reframe/internal/store"
)

// Place holds the flags that lead to Config and to the store.
type Place struct {
	Config, Store string
	// Input, if a command has one, is where the store goes when there is no Config.
	Input string
}

// AddFlags adds --config and --store to cmd and the commands under it.
func (p *Place) AddFlags(cmd *cobra.Command) {
	cmd.PersistentFlags().StringVar(&p.Config, "config", "", "the Config workbook (default Config.xlsx, here or in Data)")
	cmd.PersistentFlags().StringVar(&p.Store, "store", "", "a SQLite file or postgres:// URL (default $REFRAME_STORE, or .reframe/store.db beside Config)")
}

// ConfigPath is the workbook to read, or "" if there is none.
func (p *Place) ConfigPath() string {
	if p.Config != "" {
		return p.Config
	}
	for _, path := range []string{"Config.xlsx", filepath.Join("Data", "Config.xlsx")} {
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return ""
}

// Home is the .reframe folder: beside Config, else beside the input, else here. So a scheduler's
// working folder cannot hide what was done.
func (p *Place) Home() string {
	return filepath.Join(filepath.Dir(cmp.Or(p.ConfigPath(), p.Input)), ".reframe")
}

// Location is the store's path or URL. A URL may hold a password: show the store's String instead.
func (p *Place) Location() string {
	return cmp.Or(p.Store, os.Getenv("REFRAME_STORE"), filepath.Join(p.Home(), "store.db"))
}

// Create opens the store, and makes it if there is none.
func (p *Place) Create(ctx context.Context) (*store.Store, error) {
	return store.Open(ctx, p.Location())
}

// Exists is false when the store is a file that is not there.
func (p *Place) Exists() bool {
	_, err := os.Stat(p.Location())
	return store.IsURL(p.Location()) || !errors.Is(err, fs.ErrNotExist)
}

// Open opens a store that must exist, so that a wrong path is not taken for an empty store.
func (p *Place) Open(ctx context.Context) (*store.Store, error) {
	if !p.Exists() {
		return nil, fmt.Errorf("there is no store at %s; run this beside the bot's Config.xlsx, or give --store", store.Name(p.Location()))
	}
	return p.Create(ctx)
}
