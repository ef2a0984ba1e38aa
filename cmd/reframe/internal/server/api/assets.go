package api

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/orchestrator"
	"github.com/reframe/reframe/internal/store"
	"github.com/reframe/reframe/internal/store/accounts"
	"github.com/reframe/reframe/internal/store/assets"
)

var assetResource = resource{
	maxTop: maxPage, blank: listedAsset{}, expands: []string{"RobotValues", "UserValues", "KeyValueList", "Tags"},
	fields: properties(
		map[kind][]string{
			number:    {"Id", "IntValue", "FoldersCount"},
			text:      {"Name", "Description", "Value", "StringValue"},
			boolean:   {"BoolValue", "HasDefaultValue", "CanBeDeleted", "AllowDirectApiAccess"},
			guid:      {"Key"},
			timestamp: {"LastModificationTime"},
		},
		enumProperty("ValueScope", "Global", "PerRobot"),
		enumProperty("ValueType", "DBConnectionString", "HttpConnectionString", "Text", "Bool", "Integer", "Credential",
			"WindowsCredential", "KeyValueList", "Secret"),
	),
}

// listedAsset is a whole AssetDto. What the store does not keep is null or empty.
type listedAsset struct {
	orchestrator.ListedAsset
	Key                                string
	AllowDirectAPIAccess               bool `json:"AllowDirectApiAccess"`
	CanBeDeleted                       bool
	FoldersCount                       int
	CreationTime, LastModificationTime orchestrator.Time
	KeyValueList, Tags                 [0]struct{}
	CredentialStoreID                  *int64 `json:"CredentialStoreId"`
	CreatorUserID                      *int64 `json:"CreatorUserId"`
	LastModifierUserID                 *int64 `json:"LastModifierUserId"`
}

// wireAsset leaves out both parts of a credential, and says whether the caller may fetch them.
func (r *request) wireAsset(a *assets.Asset) listedAsset {
	shown := listedAsset{
		Key:                  uuid.NewSHA1(uuid.Nil, []byte(store.NameKey(a.Folder)+"\n"+store.NameKey(a.Name))).String(),
		AllowDirectAPIAccess: a.Type != assets.Credential || r.caller.Has(accounts.ReadCredentials),
		FoldersCount:         1,
		LastModificationTime: orchestrator.Time{Time: a.Updated},
	}
	shown.ID, shown.Name, shown.Value, shown.Description = a.ID, a.Name, a.Value, a.Description
	shown.ValueScope, shown.HasDefaultValue = "Global", true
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

// assetsWhere lists, by ID, the assets that the caller reaches and that meet a condition.
func (r *request) assetsWhere(keep func(*assets.Asset) bool) ([]*assets.Asset, error) {
	all, err := assets.List(r.ctx, r.store)
	all = slices.DeleteFunc(all, func(a *assets.Asset) bool { return !r.caller.Reaches(a.Folder) || !keep(a) })
	slices.SortFunc(all, func(a, b *assets.Asset) int { return cmp.Compare(a.ID, b.ID) })
	return all, err
}

// assets lists those of the request's folder. Names repeat across folders, so it is always just one.
func (r *request) assets() ([]*assets.Asset, error) {
	folder := store.FolderKey(r.defaultFolder())
	if !r.caller.Reaches(folder) {
		return nil, fail(http.StatusBadRequest, orchestrator.CodeNoFolder, "name the asset's folder in %s",
			orchestrator.FolderPathHeader)
	}
	return r.assetsWhere(func(a *assets.Asset) bool { return store.FolderKey(a.Folder) == folder })
}

func (r *request) listAssets() (any, error) {
	return r.pageOfAssets(r.assets())
}

func (r *request) listAllAssets() (any, error) {
	excluded, err := r.excludedFolder()
	if err != nil {
		return nil, err
	}
	return r.pageOfAssets(r.assetsWhere(func(a *assets.Asset) bool { return folderID(a.Folder) != excluded }))
}

func (r *request) pageOfAssets(found []*assets.Asset, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	var rows []listedAsset
	for _, a := range found {
		rows = append(rows, r.wireAsset(a))
	}
	return pageInMemory(r, assetResource, rows)
}

// pathAsset finds the asset that the path names: in the request's folder if it names one, and else in any.
func (r *request) pathAsset() (*assets.Asset, error) {
	id, err := r.pathID()
	if err != nil {
		return nil, err
	}
	found, err := r.assetsWhere(func(a *assets.Asset) bool {
		return a.ID == id && (r.folder == "" || store.FolderKey(a.Folder) == store.FolderKey(r.folder))
	})
	if len(found) == 0 {
		return nil, cmp.Or(err, r.absent("asset "+r.keys[0]))
	}
	return found[0], err
}

func (r *request) getAsset() (any, error) {
	a, err := r.pathAsset()
	if err != nil {
		return nil, err
	}
	return r.one(assetResource, r.wireAsset(a))
}

func (r *request) assetFolders() (any, error) {
	r.folder = ""
	a, err := r.pathAsset()
	if err != nil {
		return nil, err
	}
	return r.accessibleFolders(a.Folder), nil
}

func (r *request) robotAsset(body orchestrator.AssetRequest) (any, error) {
	return r.assetValue(body.AssetName)
}

func (r *request) robotAssetByPath() (any, error) {
	return r.assetValue(strings.ReplaceAll(r.keys[1], "''", "'"))
}

func (r *request) assetNamed(name string) (*assets.Asset, error) {
	inFolder, err := r.assets()
	for _, a := range inFolder {
		if strings.EqualFold(a.Name, strings.TrimSpace(name)) {
			return a, err
		}
	}
	return nil, cmp.Or(err, notFound("there is no asset %.200q in the folder %q", name, r.defaultFolder()))
}

func (r *request) assetValue(name string) (any, error) {
	a, err := r.assetNamed(name)
	if err != nil {
		return nil, err
	}
	shown := r.wireAsset(a).Asset
	if a.Type != assets.Credential {
		return shown, nil
	}
	credential, err := r.credential(a)
	if err != nil {
		return nil, err
	}
	// The store has no type Secret, so a credential also serves a client that asks for one.
	shown.CredentialUsername, shown.CredentialPassword = credential.Username, credential.Password
	shown.SecretValue = credential.Password
	return shown, nil
}

// credential is the only way to a password: it checks the right, and logs the read.
func (r *request) credential(a *assets.Asset) (credential config.Credential, _ error) {
	if err := r.requireRight(accounts.ReadCredentials); err != nil {
		return credential, err
	}
	value, err := assets.Fetch(r.ctx, r.store, config.Asset{Asset: a.Name, Folder: a.Folder})
	if err != nil {
		r.log.Error("A credential cannot be read.", zap.String("asset", a.Name), zap.Error(err))
		return credential, fail(http.StatusConflict, 0, "the server cannot read the credential %q; its log says why", a.Name)
	}
	credential, _ = value.(config.Credential)
	r.log.Info("A credential was read.",
		zap.String("asset", a.Name), zap.String("folder", a.Folder), zap.String("user", r.caller.Name))
	return credential, nil
}
