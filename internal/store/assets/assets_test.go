package assets_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/sqldb"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/assets"
	"github.com/reframe/reframe/internal/store/storetest"
)

// newKeyHome gives the test a user who has no key yet, and returns where it would go.
func newKeyHome(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Setenv("REFRAME_SECRET_KEY", "")
	folder, err := os.UserConfigDir()
	require.NoError(t, err)
	return filepath.Join(folder, "reframe", "secret.key")
}

func TestAssetsKeepTheirTypesAndFolders(t *testing.T) {
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx := storetest.Open(t, location), t.Context()
		for _, c := range []struct {
			asset assets.Asset
			want  any
		}{
			{assets.Asset{Name: "Url", Value: " 007 "}, " 007 "},
			{assets.Asset{Name: "Url", Folder: "Finance", Value: "other"}, "other"},
			{assets.Asset{Name: "Limit", Type: assets.Integer, Value: " +15 "}, int64(15)},
			{assets.Asset{Name: "Live", Folder: "Finance", Type: assets.Bool, Value: "Yes"}, true},
		} {
			_, err := assets.Set(ctx, s, "ann", c.asset, "")
			require.NoError(t, err)
			got, err := assets.Fetch(ctx, s, config.Asset{Asset: strings.ToUpper(c.asset.Name), Folder: strings.ToLower(c.asset.Folder)})
			require.NoError(t, err)
			assert.Equal(t, c.want, got)
		}
		_, err := assets.Fetch(ctx, s, config.Asset{Asset: "Live"})
		assert.ErrorContains(t, err, `it has one in the folder "Finance"`)
		for _, bad := range []assets.Asset{{}, {Name: "n", Type: assets.Integer, Value: "1.5"}, {Name: "n", Type: assets.Bool}, {Name: "n", Type: "date"}, {Name: "n", Type: assets.Credential}} {
			_, err = assets.Set(ctx, s, "ann", bad, "")
			assert.ErrorIs(t, err, refusal.ErrInvalid, "%+v", bad)
		}

		a, err := assets.Set(ctx, s, "ann", assets.Asset{Name: "url", Value: "new", Version: 1}, "")
		require.NoError(t, err)
		assert.EqualValues(t, 2, a.Version)
		_, err = assets.Set(ctx, s, "bob", assets.Asset{Name: "url", Value: "stale", Version: 1}, "")
		assert.ErrorIs(t, err, refusal.ErrStale)
		require.NoError(t, assets.Remove(ctx, s, "ann", "", "URL"))
		assert.ErrorIs(t, assets.Remove(ctx, s, "ann", "", "URL"), refusal.ErrNotFound)
		left, err := assets.List(ctx, s)
		require.NoError(t, err)
		assert.Len(t, left, 3)
	})
}

func TestAssetCredentialsNeedTheirKey(t *testing.T) {
	const password = "correct horse"
	storetest.Each(t, func(t *testing.T, location string) {
		s, ctx, keyFile := storetest.Open(t, location), t.Context(), newKeyHome(t)
		set := func(name string) error {
			_, err := assets.Set(ctx, s, "ann", assets.Asset{Name: name, Type: assets.Credential, Value: "robot"}, password)
			return err
		}
		fetch := func(name string) error {
			got, err := assets.Fetch(ctx, s, config.Asset{Asset: name})
			if err == nil {
				assert.Equal(t, config.Credential{Username: "robot", Password: password}, got)
			}
			return err
		}
		require.NoError(t, set("Erp"))
		require.NoError(t, set("Bank"))
		require.NoError(t, fetch("erp"))
		if info, err := os.Stat(keyFile); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
		}
		key, err := os.ReadFile(keyFile)
		require.NoError(t, err)
		if !sqldb.IsURL(location) {
			for _, file := range []string{location, location + "-wal"} {
				content, err := os.ReadFile(file)
				require.NoError(t, err)
				assert.False(t, strings.Contains(string(content), password) || strings.Contains(string(content), strings.TrimSpace(string(key))), file)
			}
		}

		keyFile = newKeyHome(t)
		assert.ErrorContains(t, fetch("Erp"), "this user has no key")
		assert.ErrorContains(t, set("Mail"), "this user has no key")
		assert.NoFileExists(t, keyFile, "a second key would split the credentials")
		t.Setenv("REFRAME_SECRET_KEY", "short")
		assert.ErrorContains(t, fetch("Erp"), "REFRAME_SECRET_KEY does not hold a key")
		t.Setenv("REFRAME_SECRET_KEY", base64.StdEncoding.EncodeToString(make([]byte, 32)))
		assert.ErrorContains(t, fetch("Erp"), "encrypted with another key")
		assert.ErrorContains(t, set("Mail"), "encrypted with another key")
		t.Setenv("REFRAME_SECRET_KEY", string(key))
		assert.NoError(t, fetch("Erp"))

		const swap = `UPDATE assets SET sealed = (SELECT sealed FROM assets WHERE name = 'Bank') WHERE name = 'Erp'`
		require.NoError(t, s.Write(ctx, func(tx *store.Tx) error { return tx.Do(swap) }))
		assert.ErrorContains(t, fetch("Erp"), "cannot be decrypted")
	})
}
