package api

import (
	"net/http"
	"strings"

	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
)

var assetResource = resource{maxTop: maxPage, blank: orchestrator.ListedAsset{}, expands: []string{"RobotValues", "UserValues"}, fields: fields{
	{name: "Id", column: store.AssetID},
	{name: "Name", column: store.AssetName, kind: text},
	{name: "Description", column: store.AssetDescription, kind: text},
	{
		name: "ValueType", column: store.AssetKind, kind: enum,
		members: []string{"DBConnectionString", "HttpConnectionString", "Text", "Bool", "Integer", "Credential", "WindowsCredential", "KeyValueList", "Secret"},
		stored:  []any{"", "", string(store.TextAsset), string(store.BoolAsset), string(store.IntegerAsset), string(store.CredentialAsset), "", "", ""},
	},
}}

// wireAsset leaves out both parts of a credential.
func wireAsset(a *store.Asset) orchestrator.ListedAsset {
	shown := orchestrator.ListedAsset{
		Asset: orchestrator.Asset{ID: a.ID, Name: a.Name}, ValueScope: "Global", Value: a.Value, Description: a.Description, HasDefaultValue: true,
	}
	switch value := a.Plain().(type) {
	case bool:
		shown.ValueType, shown.BoolValue = "Bool", value
	case int64:
		shown.ValueType, shown.IntValue = "Integer", value
	default:
		if a.Type == store.CredentialAsset {
			shown.ValueType, shown.Value = "Credential", ""
		} else {
			shown.ValueType, shown.StringValue = "Text", a.Value
		}
	}
	return shown
}

// assets lists those of the request's folder. Names repeat across folders, so it is always just one.
func (r *request) assets() ([]*store.Asset, error) {
	if !r.caller.Reaches(r.defaultFolder()) {
		return nil, fail(http.StatusBadRequest, orchestrator.CodeNoFolder, "name the asset's folder in %s", orchestrator.FolderPathHeader)
	}
	all, err := r.store.Assets(r.ctx)
	var found []*store.Asset
	for _, a := range all {
		if store.FolderKey(a.Folder) == store.FolderKey(r.defaultFolder()) {
			found = append(found, a)
		}
	}
	return found, err
}

func (r *request) listAssets() (any, error) {
	o, err := r.options(assetResource)
	if err != nil {
		return nil, err
	}
	assets, err := r.assets()
	if err != nil {
		return nil, err
	}
	for _, a := range assets {
		o.Within = append(o.Within, a.ID)
	}
	found, count, err := r.store.QueryAssets(r.ctx, o.Query)
	return page(o, found, count, err, func(a *store.Asset) any { return wireAsset(a) })
}

func (r *request) robotAsset(body orchestrator.AssetRequest) (any, error) {
	return r.assetValue(body.AssetName)
}

func (r *request) robotAssetByPath() (any, error) {
	return r.assetValue(strings.ReplaceAll(r.keys[1], "''", "'"))
}

func (r *request) assetValue(name string) (any, error) {
	assets, err := r.assets()
	if err != nil {
		return nil, err
	}
	for _, a := range assets {
		if !strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			continue
		}
		shown := wireAsset(a).Asset
		if a.Type != store.CredentialAsset {
			return shown, nil
		}
		if err := r.requireRight(store.ReadCredentials); err != nil {
			return nil, err
		}
		value, err := r.store.FetchAsset(r.ctx, config.Asset{Asset: a.Name, Folder: a.Folder})
		if err != nil {
			r.log.Error("A credential cannot be read.", zap.String("asset", a.Name), zap.Error(err))
			return nil, fail(http.StatusConflict, 0, "the server cannot read the credential %q; its log says why", a.Name)
		}
		credential, _ := value.(config.Credential)
		shown.CredentialUsername, shown.CredentialPassword = credential.Username, credential.Password
		r.log.Info("A credential was read.", zap.String("asset", a.Name), zap.String("folder", a.Folder), zap.String("user", r.caller.Name))
		return shown, nil
	}
	return nil, notFound("there is no asset %.200q in the folder %q", name, r.defaultFolder())
}
