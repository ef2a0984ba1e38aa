package sqldb

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Clean makes text storable in both databases.
func Clean(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// Cut keeps the first n bytes of a text.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return Clean(s[:n])
}

// Millis is a time as it is stored: milliseconds since 1970, or 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time scans what Millis wrote into t.
func Time(t *time.Time) sql.Scanner { return timeScanner{t} }

type timeScanner struct{ t *time.Time }

func (s timeScanner) Scan(src any) error {
	n, ok := src.(int64)
	switch {
	case !ok:
		return fmt.Errorf("%v is not a time", src)
	case n == 0:
		*s.t = time.Time{}
	default:
		*s.t = time.UnixMilli(n)
	}
	return nil
}

// ToJSON is for the store's own types, which always marshal.
func ToJSON(v any) string {
	b, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(b)
}

// FromJSON scans what ToJSON wrote into v. An empty text leaves v as it is.
func FromJSON(v any) sql.Scanner { return jsonScanner{v} }

type jsonScanner struct{ v any }

func (s jsonScanner) Scan(src any) error {
	var text sql.NullString
	if err := text.Scan(src); err != nil || text.String == "" {
		return err
	}
	return json.Unmarshal([]byte(text.String), s.v)
}

// Marks returns n question marks, separated by commas.
func Marks(n int) string { return strings.TrimSuffix(strings.Repeat("?,", n), ",") }

// In returns "IN (...)" with the ids spelt out, since a database limits the number of arguments.
func In(ids []int64) string {
	b := []byte(`IN (0`)
	for _, id := range ids {
		b = strconv.AppendInt(append(b, ','), id, 10)
	}
	return string(b) + `)`
}

// InArgs is In for a query that runs often. A few ids go as arguments, so that one prepared statement serves them all.
func InArgs(ids []int64) (sql string, args []any) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if len(ids) == 0 || len(ids) > 8 {
		return In(ids), nil
	}
	for _, id := range ids {
		args = append(args, id)
	}
	return `IN (` + Marks(len(args)) + `)`, args
}
