package config_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/config"
)

func TestAssets(t *testing.T) {
	c := load(t, sheets{"Assets": {
		{"Name", "Asset", "OrchestratorAssetFolder"},
		{"Url", "erp-url", "Finance"}, {"Erp", "ErpLogin"}, {"MaxRetryNumber", "Retries", "Finance"}, {"Key", "MailApiKey"},
	}}, config.Overrides{Environ: []string{
		"REFRAME_ASSET_erp_url=https://erp.example", "REFRAME_ASSET_ERPLOGIN_USERNAME=robot", "REFRAME_ASSET_ERPLOGIN_PASSWORD=correct horse",
	}})
	assert.Equal(t, config.Asset{Name: "Url", Asset: "erp-url", Folder: "Finance"}, c.Assets()[0])
	assert.True(t, c.Has("Url"))
	assert.ErrorContains(t, errOf(c.String("Url")), "not been fetched")

	err := c.FetchAssets(t.Context(), nil)
	assert.ErrorContains(t, err, "set REFRAME_ASSET_RETRIES")
	assert.ErrorContains(t, err, "set REFRAME_ASSET_MAILAPIKEY")
	down := errors.New("down")
	assert.ErrorIs(t, c.FetchAssets(t.Context(), func(context.Context, config.Asset) (any, error) { return nil, down }), down)

	kept := map[string]any{"Retries": "many", "MailApiKey": "key-123456"}
	fetch := func(_ context.Context, a config.Asset) (any, error) { return kept[a.Asset], nil }
	assert.ErrorContains(t, c.FetchAssets(t.Context(), fetch), "asset Retries: MaxRetryNumber")

	kept["Retries"] = 4
	var readers sync.WaitGroup
	readers.Go(func() { c.Redact("at the same time") })
	require.NoError(t, c.FetchAssets(t.Context(), fetch))
	readers.Wait()
	assert.Equal(t, 4, c.Framework().MaxRetryNumber)
	assert.Equal(t, "https://erp.example", must(c.String("Url")))
	assert.Equal(t, "**** ****", c.Redact("correct horse key-123456"))
	assert.Equal(t, map[string]any{"username": "robot", "password": "****"}, c.Values(false)["Erp"])
	assert.ErrorContains(t, errOf(c.String("Erp")), "is a credential")
	assert.Empty(t, c.Entries())

	for _, c := range []*config.Config{c, must(config.New(c.Values(true))), must(config.New(map[string]any{"Erp_Username": "robot", "Erp_Password": "correct horse"}))} {
		user, password, err := c.Credential("erp")
		require.NoError(t, err)
		assert.Equal(t, []string{"robot", "correct horse"}, []string{user, password})
	}
}

func TestHalfACredential(t *testing.T) {
	c := load(t, sheets{"Assets": {{"Name", "Asset"}, {"Erp"}}}, config.Overrides{Environ: []string{"REFRAME_ASSET_ERP_USERNAME=robot"}})
	assert.ErrorContains(t, c.FetchAssets(t.Context(), nil), "REFRAME_ASSET_ERP_PASSWORD")
}

func TestWhichNamesAreSecret(t *testing.T) {
	isSecret := func(name string) bool {
		return must(config.New(map[string]any{name: "some value"})).Entries()[0].Secret
	}
	for _, name := range []string{"Password", "DBPASSWORD", "smtp_pwd", "Api Key", "ClientSecret", "SecretKey", "AccessToken", "ConnectionString", "MailPass", "PIN", "PasswordProd"} {
		assert.True(t, isSecret(name), name)
	}
	for _, name := range []string{"TokenTimeout", "PasswordSelector", "TokenUrl", "SecretaryEmail", "Bypass", "Shipping", "KeyColumn", "ErpCredential"} {
		assert.False(t, isSecret(name), name)
	}
}

func TestRedact(t *testing.T) {
	const password = `p"a&s s/wörd<`
	c := load(t, settings(
		[]any{"Password", password}, []any{"OldToken", "from-the-workbook"}, []any{"Pwd", "abc"}, []any{"Pin", 5}, []any{"TokenTimeout", 5000},
		[]any{"Db", "postgres://bot:sw%40rdfish@db.example/x"}, []any{"Odbc", "Server=a;PWD=open-sesame;"},
		[]any{"Secret1", "abcdefgh"}, []any{"Secret2", "efghijkl"},
	), config.Overrides{Set: []string{"OldToken=from-the-flag"}})
	for text, want := range map[string]string{
		"login " + password + "!":                  "login ****!",
		string(must(json.Marshal(password))):       `"****"`,
		fmt.Sprintf("%q", password):                `"****"`,
		"?p=" + url.QueryEscape(password):          "?p=****",
		"/" + url.PathEscape(password):             "/****",
		"from-the-workbook from-the-flag":          "**** ****",
		"sw@rdfish, sw%40rdfish and open-sesame":   "****, **** and ****",
		"abcdefghijkl":                             "****",
		`abc abcd \nabc`:                           `**** abcd \n****`,
		"Transaction 5 took 5000 ms at db.example": "Transaction 5 took 5000 ms at db.example",
	} {
		assert.Equal(t, want, c.Redact(text))
	}
	values := c.Values(false)
	assert.Equal(t, "****", values["Pin"])
	assert.Equal(t, "postgres://bot:****@db.example/x", values["Db"])
	assert.Equal(t, "Server=a;PWD=****;", values["Odbc"])
	assert.Equal(t, password, c.Values(true)["Password"])
	assert.True(t, c.Entries()[5].Secret)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", c, c, c), "sesame")
}

func TestCredentialPrintsMasked(t *testing.T) {
	c := config.Credential{Username: "robot", Password: "hunter2"}
	text := fmt.Sprintf("%v %+v %#v %s %q %v %s", c, c, c, c, &c, []config.Credential{c}, must(json.Marshal(c)))
	assert.NotContains(t, text, "hunter2")
	assert.Contains(t, text, "robot")
}
