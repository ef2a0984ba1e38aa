// Package secret finds secrets by their names and forms, and hides them in texts and data.
package secret

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"github.com/reframe/reframe/internal/value"
)

var (
	secretWord = regexp.MustCompile(`passw(?:or)?d|passwort|kennwort|contraseña|motdepasse|passphrase|passcode|pwd|secret|token|` +
		`(?:api|access|private|account|signing|encryption|license|licence|subscription)key|conn(?:ection)?str|authorization`)
	// shortSecretWord holds words that are too common inside others, as in Bypass and Shipping.
	shortSecretWord = regexp.MustCompile(`(?:(?:^|[^A-Za-z])(?i:pass|pin|pw)|[a-z](?:Pass|Pin|PIN|Pw|PW))\d*$`)
	// aboutSecret ends a name that describes a secret and does not hold one.
	aboutSecret = regexp.MustCompile(`^(?:ar(?:y|iat)|i[sz]e)|(?:timeout|selector|xpath|url|uri|endpoint|path|file|folder|name|asset|` +
		`field|box|button|label|prompt|message|subject|length|count|limit|retries|attempts|expiry|expiration|lifetime|ttl|interval|delay|` +
		`seconds|minutes|hours|days|type|column|enabled|required|policy)s?\d*$`)

	urlPassword = regexp.MustCompile(`[A-Za-z][A-Za-z0-9+.-]*://[^\s:/@]*:([^\s/]+)@`)
	// pairPassword finds one in a connection string or a URL's query.
	pairPassword = regexp.MustCompile(`(?i)(?:password|pwd|secret|token|api[_-]?key|accountkey|\bsig)=("[^"]*"|'[^']*'|\{[^}]*\}|[^;&\s]+)`)
	placeholder  = regexp.MustCompile(`^\{\d*\}$`)
)

// IsName says whether a setting, column or output of this name holds a secret.
func IsName(name string) bool {
	folded := value.Fold(name)
	found := secretWord.FindAllStringIndex(folded, -1)
	if found == nil {
		return shortSecretWord.MatchString(name)
	}
	return !aboutSecret.MatchString(folded[found[len(found)-1][1]:])
}

// embeddedSpans gives the positions of the passwords inside a URL or connection string.
func embeddedSpans(text string) (spans [][2]int) {
	if !strings.ContainsAny(text, "@=") {
		return nil
	}
	for _, re := range []*regexp.Regexp{urlPassword, pairPassword} {
		for _, m := range re.FindAllStringSubmatchIndex(text, -1) {
			if !placeholder.MatchString(text[m[2]:m[3]]) {
				spans = append(spans, [2]int{m[2], m[3]})
			}
		}
	}
	return spans
}

// MaskEmbedded hides the passwords inside a URL or connection string.
func MaskEmbedded(text string) string { return maskSpans(text, embeddedSpans(text)) }

// Embedded lists the passwords inside a URL or connection string, as written and unescaped.
func Embedded(text string) (passwords []string) {
	for _, span := range embeddedSpans(text) {
		password := strings.Trim(text[span[0]:span[1]], `"'{}`)
		passwords = append(passwords, password)
		if plain, err := url.PathUnescape(password); err == nil {
			passwords = append(passwords, plain)
		}
	}
	return passwords
}

// ParseCredential reads {"username":..., "password":...}, the form in which Config gives a credential.
func ParseCredential(text string) (username, password string, ok bool) {
	var c struct{ Username, Password *string }
	var fields map[string]string
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &fields) != nil || len(fields) != 2 ||
		json.Unmarshal([]byte(text), &c) != nil || c.Username == nil || c.Password == nil {
		return "", "", false
	}
	return *c.Username, *c.Password, true
}
