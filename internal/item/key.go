package item

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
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
	// Twin is equal for items whose keys and values differ only in what loosen drops, whichever columns are the key.
	Twin string
	// Columns names the values that the reference is made of, separated by spaces. It may be empty.
	Columns string
	// FromData is true when the reference is made of the item's values, even if it is unclear of which.
	FromData bool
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
	fields, isClear := it.fieldsHolding([]string{it.Reference}, keyColumns)
	if fields == nil {
		fields, isClear = it.fieldsHolding(parts, keyColumns)
	}
	key := BusinessKey{Hash: hashKey(KeyIdentity(it.Reference))}
	if fields != nil {
		key.Hash, key.FromData = hashFields(fields), true
		if isClear {
			key.Columns = strings.Join(foldedNames(fields), " ")
		}
		if former, differs := value.FormerData(fields); differs {
			key.Former = hashFields(former)
		}
	}
	for i, part := range parts {
		parts[i] = loosen(value.TextValue(part))
	}
	slices.Sort(parts)
	key.Twin = value.HashLines(it.Data, func(line value.Data) string {
		var twin value.Data
		if !key.FromData {
			twin = value.Data{{Value: value.TextValue(strings.Join(parts, KeySeparator))}}
		}
		for _, f := range value.OnlyCompared(line) {
			twin = append(twin, value.Field{Name: f.Name, Value: value.TextValue(loosen(f.Value))})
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

// fieldsHolding finds the field that holds each part of a reference. It is nil if one has none. It is
// not clear if, with no keyColumns to go by, one has more than one.
func (it *Item) fieldsHolding(parts []string, keyColumns string) (found value.Data, isClear bool) {
	isClear = true
	for _, part := range parts {
		var holders value.Data
		for _, f := range it.Data {
			if value.Trim(f.Value.Text) == value.Trim(part) && !slices.Contains(found, f) &&
				(keyColumns == "" || strings.Contains(","+keyColumns+",", ","+value.FoldLoosely(f.Name)+",")) {
				holders = append(holders, f)
			}
		}
		if len(holders) == 0 {
			return nil, false
		}
		found, isClear = append(found, holders[0]), isClear && (len(holders) == 1 || keyColumns != "")
	}
	return found, isClear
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

// decimals matches the end of a number with decimals. Three digits after a mark are taken for thousands.
var (
	decimals  = regexp.MustCompile(`[.,](\d{1,2}|\d{4,})$`)
	thousands = regexp.MustCompile(`[.,](\d{3})\b`)
)

// loosen drops what a spreadsheet or a typist changes without meaning to: all but letters and digits,
// the zeros that lead a number, those that end its decimals, and the order of day and month.
func loosen(v value.Value) string {
	text := norm.NFKC.String(partIdentity(v))
	if strings.ContainsAny(text, "-/.") && !value.IsJSONNumber(text) {
		dmy, mdy := value.ParseDate(text)
		if t := cmp.Or(dmy, mdy); !t.IsZero() {
			return fmt.Sprintf("%d %d %d %s", t.Year(), min(t.Day(), int(t.Month())), max(t.Day(), int(t.Month())), t.Format("1504"))
		}
	}
	if strings.HasSuffix(text, "0") && decimals.MatchString(text) {
		text = strings.TrimRight(text, "0")
	}
	if strings.ContainsAny(text, ".,") {
		text = thousands.ReplaceAllString(text, "$1")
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

// KeyPartHashes gives the Hash of each part of a reference that has several.
func (it *Item) KeyPartHashes() (hashes []string) {
	if parts := strings.Split(it.Reference, KeySeparator); len(parts) > 1 {
		for _, part := range parts {
			hashes = append(hashes, hashKey(KeyIdentity(part)))
		}
	}
	return hashes
}

// HasDataOf says whether the item has another's data, but for how the values of its key are spelt.
func (it *Item) HasDataOf(other *Item, key BusinessKey) bool {
	data, names := slices.Clone(it.Data), foldedNames(it.Data)
	for i, f := range data {
		theirs, ok := other.Data.Get(f.Name)
		if ok && slices.Contains(strings.Fields(key.Columns), names[i]) && partIdentity(theirs) == partIdentity(f.Value) {
			data[i].Value = theirs
		}
	}
	return value.Same(data, other.Data)
}

// DataHashes is what the ledger keeps of the item's data: its Hash and, if that differs, the Hash with the values
// of the key's columns in the form that all their spellings share. A space separates them.
func (it *Item) DataHashes(columns string) string {
	hashes := []string{it.Data.Hash(), it.respelt(columns, partIdentity).Hash()}
	return strings.Join(slices.Compact(hashes), " ")
}

// MatchesHashes is HasDataOf for another item's DataHashes, which outlast its values.
func (it *Item) MatchesHashes(hashes, columns string) bool {
	// An entry of an earlier release has only the first hash, so the key is tried in capitals too.
	capitals := func(v value.Value) string { return strings.ToUpper(partIdentity(v)) }
	matches := func(data value.Data) bool {
		return slices.ContainsFunc(strings.Fields(hashes), func(hash string) bool { return value.HasHash(data, hash) })
	}
	return matches(it.Data) || matches(it.respelt(columns, partIdentity)) || matches(it.respelt(columns, capitals))
}

// respelt is the item's data with the values of a key's columns spelt anew.
func (it *Item) respelt(columns string, spell func(value.Value) string) value.Data {
	names := strings.Fields(columns)
	return value.MapLines(it.Data, func(line value.Data) value.Data {
		line = slices.Clone(line)
		for i, f := range line {
			if !slices.Contains(names, value.FoldLoosely(f.Name)) {
				continue
			}
			if text := spell(f.Value); text != "" && text != f.Value.Text {
				line[i].Value = value.TextValue(text)
			}
		}
		return line
	})
}
