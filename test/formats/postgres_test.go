package formats

import (
	"bytes"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/reframe/reframe/internal/testenv"
)

// dumpedSchema stands in a dump for the name of the schema, which each test chooses anew.
const dumpedSchema = "released_store"

// psqlOnly matches the lines of a dump that are not SQL.
var psqlOnly = regexp.MustCompile(`(?m)^\\(?:un)?restrict .*\n`)

// dump returns a store as plain SQL.
func dump(t *testing.T, location string) []byte {
	database, schema := splitSchema(t, location)
	cmd := exec.Command(testenv.Need(t, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", "--schema", schema, database)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%s", &stderr)
	return bytes.ReplaceAll(psqlOnly.ReplaceAll(out, nil), []byte(schema), []byte(dumpedSchema))
}

// loadDump makes the store at location, whose schema must not exist yet.
func loadDump(t *testing.T, location string, dump []byte) {
	database, schema := splitSchema(t, location)
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), strings.ReplaceAll(string(dump), dumpedSchema, schema))
	require.NoError(t, err)
}

// splitSchema takes the schema out of a store's URL.
func splitSchema(t *testing.T, location string) (database, schema string) {
	address, err := url.Parse(location)
	require.NoError(t, err)
	query := address.Query()
	schema = query.Get("search_path")
	query.Del("search_path")
	address.RawQuery = query.Encode()
	return address.String(), schema
}
