package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Key is what a row is known by.
type Key struct {
	ID        string // the identity; "" when the key is blank or holds an error
	Reference string // for people: the parts, joined by " / "
}

// Keys returns each row's key. keyColumn is one header, or several separated
// by commas. columns is its canonical spelling, the same in any case, spacing
// or order. A key of several parts is blank only if all of them are.
//
// A repeated key is an error, and so is one that could turn into another
// between runs: a long number that Excel has cut, or a date whose order is in doubt.
func (t *Table) Keys(keyColumn string) (keys []Key, columns string, err error) {
	names := []string{keyColumn}
	if matchIn(trim(keyColumn), t.Columns) == nil {
		names = strings.Split(keyColumn, ",")
	}
	var given []int
	for _, name := range names {
		if trim(name) == "" {
			continue
		}
		c, err := t.Column(trim(name))
		if err != nil {
			return nil, "", fmt.Errorf("%w (the key column)", err)
		}
		if !slices.Contains(given, c) {
			given = append(given, c)
		}
	}
	if given == nil {
		return nil, "", errors.New("no key column is named. Set KeyColumn to a header, or to several separated by commas")
	}
	sorted := slices.SortedFunc(slices.Values(given), func(a, b int) int { return strings.Compare(loose(t.Columns[a]), loose(t.Columns[b])) })
	parts := make([]string, len(given))
	for i, c := range sorted {
		parts[i] = loose(t.Columns[c])
	}
	columns = strings.Join(parts, ",")

	keys = make([]Key, len(t.Rows))
	firstRow := make(map[string]int, len(t.Rows))
	var repeats []string
	for r, row := range t.Rows {
		blank, broken := true, false
		for i, c := range sorted {
			v := row.Values[c]
			id, err := v.identity()
			if err != nil {
				return nil, "", placed(err, t.Origin(r).Cell(t.Columns[c]))
			}
			blank, broken = blank && v.Blank(), broken || v.isError()
			parts[i] = keyEscaper.Replace(id)
		}
		if !blank && !broken {
			keys[r].ID = strings.Join(parts, "|")
		}
		if !blank {
			for i, c := range given {
				parts[i] = trim(row.Values[c].Text)
			}
			keys[r].Reference = strings.Join(parts, " / ")
		}
		if first, seen := firstRow[keys[r].ID]; seen {
			repeats = append(repeats, fmt.Sprintf("%s is in row %d and row %d", quote(keys[r].Reference), first, row.Number))
		} else if keys[r].ID != "" {
			firstRow[keys[r].ID] = row.Number
		}
	}
	if repeats != nil {
		return nil, "", t.errorf(0, "the key %s is repeated: %s. Remove or correct the repeats, or add a column to the key that tells them apart",
			trim(keyColumn), several(repeats, 5, "; "))
	}
	return keys, columns, nil
}

var keyEscaper = strings.NewReplacer(`\`, `\\`, `|`, `\|`, "\x00", `\0`)

// KeyHeaders spells the columns that Keys returned as they are headed.
func KeyHeaders(columns string, headers []string) string {
	parts := strings.Split(columns, ",")
	for i, part := range parts {
		if found := matchIn(part, headers); len(found) == 1 {
			parts[i] = headers[found[0]]
		}
	}
	return strings.Join(parts, ",")
}

// shortYear matches what is as likely a code as a date, such as 10-11-12 or 1.2.10.
var shortYear = regexp.MustCompile(`^\d\d?[-. ]\d\d?[-. ]\d\d$`)

// identity is v as part of a key. IDs are stored, so it must never change.
func (v Value) identity() (string, error) {
	if v.lostDigits() {
		return "", v.lostDigitsError()
	}
	if s := trim(v.Text); v.Kind == Text && !allDigits(s) && !shortYear.MatchString(s) {
		// A date in doubt would get another ID once a later row settled its column.
		if t, err := v.date(); err == nil {
			v = timeValue(t)
		} else if IsAmbiguous(err) {
			return "", err
		}
		// Exports write the number 1001 as 1001.0.
		if whole, zeros, _ := strings.Cut(s, "."); allDigits(whole) && (zeros == "0" || zeros == "00") {
			return whole, nil
		}
	}
	return strings.ToLower(norm.NFC.String(strings.Join(strings.FieldsFunc(v.Text, isSpace), " "))), nil
}
