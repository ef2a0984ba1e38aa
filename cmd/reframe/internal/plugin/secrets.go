package plugin

import (
	"cmp"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/secret"
)

var (
	secretName  = regexp.MustCompile(`(?i)^REFRAME_.*(TOKEN|KEY|SECRET|PASSWORD)$`)
	dsnPassword = regexp.MustCompile(`\bpassword=([^&\s]+)`)
)

// runtimeSecrets lists the credentials in REFRAME_ variables, which a plugin inherits and Config
// does not know. The longest comes first, in case it holds another.
func runtimeSecrets() []string {
	var secrets []string
	for _, pair := range os.Environ() {
		name, value, _ := strings.Cut(pair, "=")
		if !strings.HasPrefix(strings.ToUpper(name), "REFRAME_") {
			continue
		}
		if secretName.MatchString(name) {
			secrets = append(secrets, strings.TrimSpace(value))
		}
		if u, err := url.Parse(value); err == nil {
			if password, ok := u.User.Password(); ok {
				secrets = append(secrets, value, password)
			}
		}
		if m := dsnPassword.FindStringSubmatch(value); m != nil {
			secrets = append(secrets, value, m[1])
		}
	}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < 4 })
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// mask hides every secret in text that came from a plugin.
func mask(env *framework.Env, text string) string {
	for _, s := range runtimeSecrets() {
		text = strings.ReplaceAll(text, s, secret.Mask)
	}
	return env.Config.Redact(text)
}

// excerpt returns the first limit bytes of raw. It masks before it cuts, since half a secret would
// not be recognized.
func excerpt(env *framework.Env, raw []byte, limit int) string {
	text := mask(env, string(raw[:min(len(raw), limit+16<<10)]))
	if len(text) > limit {
		text = text[:limit] + " [cut]"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}
