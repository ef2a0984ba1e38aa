package console

import (
	"errors"
	"slices"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/refusal"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/assets"
)

// assetRow is an asset whose value may be hidden.
type assetRow struct {
	*assets.Asset
	Hidden bool
}

// hidesValue says whether an asset's value is kept off the pages. A password always is.
func (r *request) hidesValue(a *assets.Asset) bool {
	if a.Type == assets.Credential {
		return !r.Can(accounts.ReadCredentials)
	}
	c, err := config.New(map[string]any{"asset " + a.Name: a.Value}) // the prefix keeps it from being a framework key
	return err != nil || c.Redact(a.Value) != a.Value
}

func (r *request) assetList() error {
	all, err := assets.List(r.ctx, r.store)
	if err != nil {
		return err
	}
	var rows []assetRow
	for _, a := range slices.DeleteFunc(all, func(a *assets.Asset) bool { return !r.Me.Reaches(a.Folder) }) {
		rows = append(rows, assetRow{a, r.hidesValue(a)})
	}
	return r.render("assets", "Assets", vars{"Assets": rows})
}

func (r *request) editAsset() error {
	if !r.Can(accounts.ReadAssets) {
		return errForbidden
	}
	params, old := r.req.URL.Query(), &assets.Asset{Folder: r.defaultFolder(), Type: assets.Text}
	if params.Has("name") {
		var err error
		if old, err = assets.Find(r.ctx, r.store, params.Get("folder"), params.Get("name")); err != nil {
			return err
		} else if !r.Me.Reaches(old.Folder) {
			return errNotFound
		}
	}
	hidden := old.ID != 0 && r.hidesValue(old)
	switch {
	case r.posted() && r.ticked("delete") && old.ID != 0:
		if r.version() != old.Version {
			return invalid("the asset %q was changed by someone else meanwhile, so it is not deleted; look at it again", old.Name)
		}
		return r.redirectWithNotice(assets.Remove(r.ctx, r.store, r.Me.Name, old.Folder, old.Name), "/assets", "The asset %s is deleted.", old.Name)
	case r.posted():
		if err := r.saveAsset(*old, hidden); !r.showRefusal(err) {
			return r.redirectWithNotice(err, "/assets", "The asset is saved. Bots get it when they next start.")
		}
	default:
		r.Form = formOf("folder", old.Folder, "type", old.Type, "description", old.Description)
		if !hidden {
			r.Form.Set("value", browserText(old.Value))
		}
	}
	r.setVersion(old.Version)
	title := "New asset"
	if old.ID != 0 {
		title = "Edit " + old.Name
	}
	return r.render("asset_form", title, vars{"Asset": old, "Hidden": hidden})
}

func (r *request) saveAsset(a assets.Asset, hidden bool) error {
	password, wasCredential := r.Form.Get("password"), a.Type == assets.Credential
	a.Version = r.version()
	if a.ID == 0 {
		// No asset has the version -1, so one of this name is not replaced.
		a.Name, a.Folder, a.Version = r.text("name"), r.text("folder"), -1
	}
	if err := r.checkFolder(a.Folder); err != nil {
		return err
	}
	a.Description = r.editedText("description", a.Description)
	if !hidden || r.text("value") != "" {
		a.Value = r.editedText("value", a.Value)
	}
	if a.ID == 0 {
		a.Type = assets.Type(r.text("type"))
	}
	if a.Type != assets.Credential {
		password = ""
	} else if password == "" && wasCredential {
		kept, err := assets.Fetch(r.ctx, r.store, config.Asset{Asset: a.Name, Folder: a.Folder})
		if err != nil {
			return err
		}
		if c, ok := kept.(config.Credential); ok {
			password = c.Password
		}
	}
	_, err := assets.Set(r.ctx, r.store, r.Me.Name, a, password)
	if a.ID == 0 && errors.Is(err, refusal.ErrStale) {
		return invalid("there is already an asset %q in this folder", a.Name)
	}
	return err
}
