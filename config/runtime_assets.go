package config

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/reframe/reframe/internal/secret"
	"github.com/reframe/reframe/internal/value"
)

// FetchAsset returns an asset's value as text, whether or not the Assets sheet lists it. It asks anew
// each time, where FetchAssets looked. From then on Redact masks the value, unless it is a plain
// number or boolean under a name that does not look secret.
func (c *Config) FetchAsset(ctx context.Context, name string) (string, error) {
	e, err := c.fetchNamed(ctx, name)
	if err != nil {
		return "", fmt.Errorf("the asset %q cannot be had: %w; set %s, or create it with `reframe assets set`", name,
			err, assetPrefix+envName(name))
	}
	if e.credential != nil {
		return "", fmt.Errorf("the asset %q is a credential; fetch it as one", name)
	}
	if secret.IsName(name) {
		c.noteHandedOut(e.value.Text)
	}
	c.noteHandedOut(secret.Embedded(e.value.Text)...)
	return e.value.String(), nil
}

// FetchCredential is FetchAsset for a credential. The name may also be that of a setting which holds
// the asset's name, as REFramework projects have it, or of one that Credential returns.
func (c *Config) FetchCredential(ctx context.Context, name string) (Credential, error) {
	s := c.state()
	if user, password, err := c.Credential(name); err == nil &&
		!slices.ContainsFunc(s.fetched, func(e entry) bool { return e.name == name }) {
		c.noteHandedOut(password)
		return Credential{user, password}, nil
	}
	if e, err := s.lookup(name); err == nil && !e.secret && !e.value.Blank() {
		name = e.value.String()
	}
	e, err := c.fetchNamed(ctx, name)
	if err == nil && e.credential == nil {
		err = errors.New("it is an asset with no user name and password")
	}
	if err != nil {
		return Credential{}, fmt.Errorf("the credential %q cannot be had: %w; set %s_USERNAME and %[3]s_PASSWORD, or create it with `reframe assets set`",
			name, err, assetPrefix+envName(name))
	}
	c.noteHandedOut(e.credential.Password)
	return *e.credential, nil
}

// fetchNamed fetches one asset, and adds its secrets to those that c masks. A row of the Assets sheet
// with that Name says what the asset is called, and in which folder.
func (c *Config) fetchNamed(ctx context.Context, name string) (entry, error) {
	c.fetching.Lock()
	defer c.fetching.Unlock()
	s := *c.state()
	asset := Asset{Name: name, Asset: name}
	if row, ok := s.asset(name); ok {
		asset = row.Asset
	}
	v, err := s.fetch(ctx, asset, s.fetcher)
	if err != nil {
		return entry{}, err
	}
	e, err := entryOf(name, v, "asset "+asset.Asset)
	if err != nil {
		return entry{}, err
	}
	text := value.Fold(e.value.Text)
	isPlain := value.IsJSONNumber(e.value.Text) || text == "true" || text == "false"
	e.secret = e.secret || secret.IsName(asset.Asset) || !isPlain
	added := slices.DeleteFunc(e.secrets(), func(text string) bool { return slices.Contains(s.secrets, text) })
	if len(added) > 0 {
		s.secrets = slices.Concat(s.secrets, added)
		s.redactor = secret.NewRedactor(s.secrets)
		c.current.Store(&s)
	}
	return e, nil
}
