package config

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/reframe/reframe/internal/table"
)

const mask = "****"

// Credential is a user name and password. It prints and marshals with the
// password masked.
type Credential struct {
	Username string
	Password string
}

// String returns the user name and a mask.
func (c Credential) String() string { return c.Username + ":" + mask }

// Format keeps the password out of every fmt verb, %#v included.
func (c Credential) Format(f fmt.State, _ rune) { _, _ = fmt.Fprint(f, c.String()) }

// MarshalJSON writes the user name and a mask.
func (c Credential) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[string]string{"username": c.Username, "password": mask})
}

// credentialIn reads {"username":..., "password":...}, the form that Values gives.
func credentialIn(v table.Value) *Credential {
	var c struct{ Username, Password *string }
	var fields map[string]string
	if !strings.HasPrefix(v.Text, "{") || json.Unmarshal([]byte(v.Text), &fields) != nil || len(fields) != 2 ||
		json.Unmarshal([]byte(v.Text), &c) != nil || c.Username == nil || c.Password == nil {
		return nil
	}
	return &Credential{*c.Username, *c.Password}
}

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

func looksSecret(name string) bool {
	folded := table.Fold(name)
	found := secretWord.FindAllStringIndex(folded, -1)
	if found == nil {
		return shortSecretWord.MatchString(name)
	}
	return !aboutSecret.MatchString(folded[found[len(found)-1][1]:])
}

// embedded gives the positions of the passwords inside a URL or connection string.
func embedded(text string) (spans [][2]int) {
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

func maskEmbedded(text string) string { return maskSpans(text, embedded(text)) }

// secrets lists the texts in e that must not be shown.
func (e entry) secrets() []string {
	if e.credential != nil {
		return []string{e.credential.Password}
	}
	var out []string
	if e.secret && !e.value.Blank() {
		out = append(out, e.value.Text, strings.TrimSpace(e.value.Text))
	}
	for _, span := range embedded(e.value.Text) {
		secret := strings.Trim(e.value.Text[span[0]:span[1]], `"'{}`)
		out = append(out, secret)
		if plain, err := url.PathUnescape(secret); err == nil {
			out = append(out, plain)
		}
	}
	return out
}

// Redact replaces each secret's value in text with ****, also where it is
// escaped for JSON, HTML or a URL. So that ordinary text stays readable, a
// secret of under 6 characters is replaced only as a whole word, and one of
// under 3 characters, or 4 digits, is not looked for.
func (c *Config) Redact(text string) string { return c.state().redactor.redact(text) }

// redactor is every spelling of every secret.
type redactor []string

func newRedactor(secrets []string) redactor {
	var forms []string
	for _, s := range secrets {
		if n := utf8.RuneCountInString(s); n < 3 || n < 4 && strings.Trim(s, "0123456789.") == "" || strings.Trim(s, "* ") == "" {
			continue
		}
		var loose strings.Builder
		enc := json.NewEncoder(&loose)
		enc.SetEscapeHTML(false)
		_ = enc.Encode(s) // a string always encodes
		strict, _ := json.Marshal(s)
		forms = append(forms, s, html.EscapeString(s), url.QueryEscape(s), url.PathEscape(s),
			strings.ReplaceAll(url.QueryEscape(s), "+", "%20"), url.UserPassword("", s).String()[1:])
		for _, quoted := range []string{strings.TrimSpace(loose.String()), string(strict), strconv.Quote(s), strconv.QuoteToASCII(s)} {
			forms = append(forms, quoted[1:len(quoted)-1])
		}
	}
	slices.Sort(forms)
	return slices.Compact(forms)
}

func (r redactor) redact(text string) string {
	var spans [][2]int
	for _, secret := range r {
		for from := 0; ; {
			i := strings.Index(text[from:], secret)
			if i < 0 {
				break
			}
			start, end := from+i, from+i+len(secret)
			if len(secret) >= 6 || wholeWord(text, start, end) {
				spans = append(spans, [2]int{start, end})
			}
			from = start + 1
		}
	}
	return maskSpans(text, spans)
}

// wholeWord counts an escape such as \n or %20 as a gap between words.
func wholeWord(text string, start, end int) bool {
	inWord := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	escaped := start >= 2 && text[start-2] == '\\' || start >= 3 && text[start-3] == '%'
	return (escaped || !inWord(utf8.DecodeLastRuneInString(text[:start]))) && !inWord(utf8.DecodeRuneInString(text[end:]))
}

// maskSpans joins spans that overlap, so that no part of either secret is left.
func maskSpans(text string, spans [][2]int) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b [2]int) int { return a[0] - b[0] })
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s[0] >= done {
			b.WriteString(text[done:s[0]])
			b.WriteString(mask)
		}
		done = max(done, s[1])
	}
	b.WriteString(text[done:])
	return b.String()
}
