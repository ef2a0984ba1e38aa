package api

import (
	"net/http"
	"strings"

	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/assets"
	"github.com/reframe/reframe/internal/store/query"
)

var assetResource = resource{maxTop: maxPage, blank: orchestrator.ListedAsset{}, expands: []string{"RobotValues", "UserValues"}, fields: fields{
	{name: "Id", column: query.AssetID},
	{name: "Name", column: query.AssetName, kind: text},
	{name: "Description", column: query.AssetDescription, kind: text},
	{
		name: "ValueType", column: query.AssetKind, kind: enum,
		members: []string{"DBConnectionString", "HttpConnectionString", "Text", "Bool", "Integer", "Credential", "WindowsCredential", "KeyValueList", "Secret"},
		stored:  []any{"", "", string(assets.Text), string(assets.Bool), string(assets.Integer), string(assets.Credential), "", "", ""},
	},
}}

// wireAsset leaves out both parts of a credential.
func wireAsset(a *assets.Asset) orchestrator.ListedAsset {
	shown := orchestrator.ListedAsset{
		Asset: orchestrator.Asset{ID: a.ID, Name: a.Name}, ValueScope: "Global", Value: a.Value, Description: a.Description, HasDefaultValue: true,
	}
	switch value := a.Plain().(type) {
	case bool:
		shown.ValueType, shown.BoolValue = "Bool", value
	case int64:
		shown.ValueType, shown.IntValue = "Integer", value
	default:
		if a.Type == assets.Credential {
			shown.ValueType, shown.Value = "Credential", ""
		} else {
			shown.ValueType, shown.StringValue = "Text", a.Value
		}
	}
	return shown
}

// assets lists those of the request's folder. Names repeat across folders, so it is always just one.
func (r *request) assets() ([]*assets.Asset, error) {
	if !r.caller.Reaches(r.defaultFolder()) {
		return nil, fail(http.StatusBadRequest, orchestrator.CodeNoFolder, "name the asset's folder in %s", orchestrator.FolderPathHeader)
	}
	all, err := assets.List(r.ctx, r.store)
	var found []*assets.Asset
	for _, a := range all {
		if accounts.FolderKey(a.Folder) == accounts.FolderKey(r.defaultFolder()) {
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
	inFolder, err := r.assets()
	if err != nil {
		return nil, err
	}
	var ids []int64
	for _, a := range inFolder {
		ids = append(ids, a.ID)
	}
	found, count, err := query.Rows(r.ctx, r.store, assets.Table, ids, o.Where, o.Offset)
	return page(o, found, count, err, func(a *assets.Asset) any { return wireAsset(a) })
}

func (r *request) robotAsset(body orchestrator.AssetRequest) (any, error) {
	return r.assetValue(body.AssetName)
}

func (r *request) robotAssetByPath() (any, error) {
	return r.assetValue(strings.ReplaceAll(r.keys[1], "''", "'"))
}

func (r *request) assetValue(name string) (any, error) {
	inFolder, err := r.assets()
	if err != nil {
		return nil, err
	}
	for _, a := range inFolder {
		if !strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			continue
		}
		shown := wireAsset(a).Asset
		if a.Type != assets.Credential {
			return shown, nil
		}
		if err := r.requireRight(accounts.ReadCredentials); err != nil {
			return nil, err
		}
		value, err := assets.Fetch(r.ctx, r.store, config.Asset{Asset: a.Name, Folder: a.Folder})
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
