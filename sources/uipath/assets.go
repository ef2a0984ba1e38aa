package uipath

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/reframe/reframe/config"
	"github.com/reframe/reframe/internal/orchestrator"
)

const assetCalls = "/odata/Assets/UiPath.Server.Configuration.OData."

// Assets returns a function for Config.FetchAssets. An asset with no folder of its own is looked
// for in the folder of o. Credentials and secrets come as a [config.Credential].
func Assets(o Options) func(context.Context, config.Asset) (any, error) {
	connect := sync.OnceValues(func() (*orchestrator.Client, error) {
		return orchestrator.NewClient(o.URL, o.Folder, "OR.Assets", zap.NewNop())
	})
	return func(ctx context.Context, want config.Asset) (any, error) {
		c, err := connect()
		if err != nil {
			return nil, err
		}
		defer c.Close()
		return fetchAsset(ctx, c, want)
	}
}

func fetchAsset(ctx context.Context, c *orchestrator.Client, want config.Asset) (any, error) {
	found, err := orchestrator.List[orchestrator.ListedAsset](ctx, c, assetCalls+"GetFiltered", want.Folder,
		"Name eq "+orchestrator.Literal(want.Asset), orchestrator.MaxPage)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found, func(a orchestrator.ListedAsset) bool { return strings.EqualFold(a.Name, want.Asset) })
	if i < 0 && want.Folder == "" && c.IsReframe() {
		// In a store, an asset that names no folder is in none.
		if value, err := fetchAsset(ctx, c, config.Asset{Asset: want.Asset, Folder: "/"}); err == nil || !isAbsent(err) {
			return value, err
		}
	}
	if i < 0 {
		return nil, fmt.Errorf("%s has %w %q%s", c.URL, errNoAsset, want.Asset, inFolder(cmp.Or(want.Folder, c.Folder)))
	}
	a := found[i].Asset
	// The list has neither secrets nor the value that is meant for this robot.
	if !slices.Contains([]string{"Text", "Integer", "Bool"}, a.ValueType) || found[i].ValueScope == "PerRobot" {
		request := orchestrator.AssetRequest{RobotKey: c.RobotKey(), AssetName: a.Name}
		a = orchestrator.Asset{}
		if err := c.Do(ctx, orchestrator.Call{Path: assetCalls + "GetRobotAssetByNameForRobotKey", Body: request,
			Into: &a, Folder: want.Folder}); err != nil {
			if request.RobotKey == "" && !c.IsReframe() {
				err = fmt.Errorf("%w; Orchestrator gives this asset only with UIPATH_ROBOT_KEY, or if it allows direct API access", err)
			}
			return nil, err
		}
	}
	switch a.ValueType {
	case "Text":
		return a.StringValue, nil
	case "Integer":
		return a.IntValue, nil
	case "Bool":
		return a.BoolValue, nil
	case "Credential", "WindowsCredential", "Secret":
		if password := cmp.Or(a.CredentialPassword, a.SecretValue); password != "" {
			return config.Credential{Username: a.CredentialUsername, Password: password}, nil
		}
		return nil, fmt.Errorf("%s gave the asset %q without its password; one in an external credential store cannot be read", c.URL, want.Asset)
	}
	return nil, fmt.Errorf("the asset %q has the type %q; use Text, Integer, Bool, Credential or Secret", want.Asset, a.ValueType)
}

var errNoAsset = errors.New("no asset")

func isAbsent(err error) bool {
	r, refused := errors.AsType[*orchestrator.Refusal](err)
	return errors.Is(err, errNoAsset) || refused && r.Code == orchestrator.CodeWrongFolder
}

func inFolder(folder string) string {
	if folder == "" {
		return " that this login can see"
	}
	return fmt.Sprintf(" that this login can see in the folder %q", folder)
}
