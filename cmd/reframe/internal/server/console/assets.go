package console

import (
	"errors"
	"slices"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/store"
)

// assetRow is an asset whose value may be hidden.
type assetRow struct {
	*store.Asset
	Hidden bool
}

// secret says whether an asset's value is kept off the pages. A password always is.
func (v *visit) secret(a *store.Asset) bool {
	if a.Type == store.CredentialAsset {
		return !v.Can(store.ReadCredentials)
	}
	c, err := config.New(map[string]any{"asset " + a.Name: a.Value}) // the prefix keeps it from being a framework key
	return err != nil || c.Redact(a.Value) != a.Value
}

func (v *visit) assetList() error {
	assets, err := v.store.Assets(v.ctx)
	if err != nil {
		return err
	}
	var rows []assetRow
	for _, a := range slices.DeleteFunc(assets, func(a *store.Asset) bool { return !v.Me.Reaches(a.Folder) }) {
		rows = append(rows, assetRow{a, v.secret(a)})
	}
	return v.show("assets", "Assets", vars{"Assets": rows})
}

func (v *visit) editAsset() error {
	if !v.Can(store.ReadAssets) {
		return errForbidden
	}
	query, old := v.r.URL.Query(), &store.Asset{Folder: v.ownFolder(), Type: store.TextAsset}
	if query.Has("name") {
		var err error
		if old, err = v.store.Asset(v.ctx, query.Get("folder"), query.Get("name")); err != nil {
			return err
		} else if !v.Me.Reaches(old.Folder) {
			return errMissing
		}
	}
	hidden := old.ID != 0 && v.secret(old)
	switch {
	case v.posted() && v.ticked("delete") && old.ID != 0:
		if v.version() != old.Version {
			return invalid("the asset %q was changed by someone else meanwhile, so it is not deleted; look at it again", old.Name)
		}
		return v.done(v.store.RemoveAsset(v.ctx, v.Me.Name, old.Folder, old.Name), "/assets", "The asset %s is deleted.", old.Name)
	case v.posted():
		if err := v.saveAsset(*old, hidden); !v.refused(err) {
			return v.done(err, "/assets", "The asset is saved. Bots get it when they next start.")
		}
	default:
		v.Form = formOf("folder", old.Folder, "type", old.Type, "description", old.Description)
		if !hidden {
			v.Form.Set("value", asShown(old.Value))
		}
	}
	v.stamp(old.Version)
	title := "New asset"
	if old.ID != 0 {
		title = "Edit " + old.Name
	}
	return v.show("asset_form", title, vars{"Asset": old, "Hidden": hidden})
}

func (v *visit) saveAsset(a store.Asset, hidden bool) error {
	password, wasCredential := v.Form.Get("password"), a.Type == store.CredentialAsset
	if a.Version = v.version(); a.ID == 0 {
		// No asset has the version -1, so one of this name is not replaced.
		a.Name, a.Folder, a.Version = v.text("name"), v.text("folder"), -1
	}
	if err := v.checkFolder(a.Folder); err != nil {
		return err
	}
	if a.Description = v.edited("description", a.Description); !hidden || v.text("value") != "" {
		a.Value = v.edited("value", a.Value)
	}
	if a.ID == 0 {
		a.Type = store.AssetType(v.text("type"))
	}
	if a.Type != store.CredentialAsset {
		password = ""
	} else if password == "" && wasCredential {
		kept, err := v.store.FetchAsset(v.ctx, config.Asset{Asset: a.Name, Folder: a.Folder})
		if err != nil {
			return err
		}
		if c, ok := kept.(config.Credential); ok {
			password = c.Password
		}
	}
	_, err := v.store.SetAsset(v.ctx, v.Me.Name, a, password)
	if a.ID == 0 && errors.Is(err, store.ErrStale) {
		return invalid("there is already an asset %q in this folder", a.Name)
	}
	return err
}
