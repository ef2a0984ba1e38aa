package item

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reframe/reframe/internal/value"
)

// KeySeparator joins the parts of a reference that was made from several columns.
const KeySeparator = " / "

// BusinessKey is what the ledger knows an item by. Its hashes are stored, so they must never change.
type BusinessKey struct {
	// Hash is equal for references that a batch would take for one key, such as 1001 and 1001.0.
	Hash string
	// Twin is equal for items whose keys and other values differ only in punctuation and leading zeros.
	Twin string
	// Columns names the values that the reference is made of, separated by spaces. It may be empty.
	Columns string
	// Former is the Hash under the former readings of its values, if that differs. See value.Former.
	Former string
}

// HasKey is false for an item with no reference, and for a row that is known only by its content.
func (it *Item) HasKey() bool {
	if it.IsRow() {
		return strings.HasPrefix(it.Ident, "key ") || strings.HasPrefix(it.Ident, "long ")
	}
	return it.Reference != ""
}

// BusinessKey is for an item that HasKey. keyColumns is that of a sheet's batch, or empty where the
// columns must be told from the reference.
func (it *Item) BusinessKey(keyColumns string) BusinessKey {
	parts := strings.Split(it.Reference, KeySeparator)
	fields := it.fieldsHolding([]string{it.Reference}, keyColumns)
	if fields == nil {
		fields = it.fieldsHolding(parts, keyColumns)
	}
	key := BusinessKey{Hash: hashKey(KeyIdentity(it.Reference))}
	if fields != nil {
		key.Hash, key.Columns = hashFields(fields), strings.Join(foldedNames(fields), " ")
		if former, differs := value.FormerData(fields); differs {
			key.Former = hashFields(former)
		}
	}
	for i, part := range parts {
		parts[i] = loosen(value.TextValue(part))
	}
	slices.Sort(parts)
	key.Twin = value.HashLines(it.Data, func(line value.Data) string {
		twin := value.Data{{Value: value.TextValue(strings.Join(parts, KeySeparator))}}
		for _, f := range value.OnlyCompared(line) {
			text := loosen(f.Value)
			if !slices.Contains(parts, text) && !slices.Contains(fields, f) {
				twin = append(twin, value.Field{Name: f.Name, Value: value.TextValue(text)})
			}
		}
		return twin.Hash()
	})
	return key
}

// KeyHashesUnder gives the Hash that the item would have with other Columns, or nil if it lacks one of them.
// Each of its lines may have had a key of its own, before they were grouped.
func (it *Item) KeyHashesUnder(columns string) (hashes []string) {
	for _, line := range value.Lines(it.Data) {
		if hash := keyHashUnder(line.Data, columns); hash != "" {
			hashes = append(hashes, hash)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func keyHashUnder(data value.Data, columns string) string {
	names := foldedNames(data)
	var fields value.Data
	for _, name := range strings.Fields(columns) {
		i := slices.Index(names, name)
		if i < 0 {
			return ""
		}
		fields = append(fields, data[i])
	}
	if !slices.ContainsFunc(fields, func(f value.Field) bool { return !f.Value.Blank() }) {
		return ""
	}
	return hashFields(fields)
}

// fieldsHolding finds the field that holds each part of a reference. It is nil if one has none or,
// with no keyColumns to go by, more than one.
func (it *Item) fieldsHolding(parts []string, keyColumns string) value.Data {
	var found value.Data
	for _, part := range parts {
		var holders value.Data
		for _, f := range it.Data {
			if value.Trim(f.Value.Text) == value.Trim(part) && !slices.Contains(found, f) &&
				(keyColumns == "" || strings.Contains(","+keyColumns+",", ","+value.FoldLoosely(f.Name)+",")) {
				holders = append(holders, f)
			}
		}
		if len(holders) == 0 || len(holders) > 1 && keyColumns == "" {
			return nil
		}
		found = append(found, holders[0])
	}
	return found
}

func foldedNames(d value.Data) []string {
	names := d.Names()
	for i, name := range names {
		names[i] = value.FoldLoosely(name)
	}
	return names
}

// KeyIdentity is the form of a reference that all its spellings share.
func KeyIdentity(reference string) string {
	parts := strings.Split(reference, KeySeparator)
	for i, part := range parts {
		parts[i] = partIdentity(value.TextValue(part))
	}
	return strings.Join(parts, KeySeparator)
}

func partIdentity(v value.Value) string {
	if value.IsError(v) {
		return "" // as in table.Key
	}
	if id, err := value.Identity(v); err == nil {
		return id
	}
	return v.Text
}

// hashFields goes by the values and not by the reference, since only they know how a date was meant.
func hashFields(fields value.Data) string {
	var parts []string
	for _, f := range fields {
		parts = append(parts, partIdentity(f.Value))
	}
	return hashKey(strings.Join(parts, KeySeparator))
}

func hashKey(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return hex.EncodeToString(sum[:16])
}

var trailingZeros = regexp.MustCompile(`([.,]\d*?)0+$`)

// loosen drops what a spreadsheet or a typist changes without meaning to: all but letters and digits,
// the zeros that lead a number, and those that end its decimals.
func loosen(v value.Value) string {
	text := norm.NFKC.String(partIdentity(v))
	if strings.HasSuffix(text, "0") && strings.ContainsAny(text, ".,") {
		text = trailingZeros.ReplaceAllString(text, "$1")
	}
	inNumber := false
	return strings.Map(func(r rune) rune {
		if r == '0' && !inNumber {
			return -1
		}
		inNumber = unicode.IsDigit(r)
		if !inNumber && !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
