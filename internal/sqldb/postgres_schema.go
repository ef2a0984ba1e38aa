package sqldb

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/reframe/reframe/internal/refusal"
)

const defaultSchema = "reframe"

// schemaChoice is what a URL says of the schema that holds the store.
type schemaChoice struct {
	searchPath string
	// secondStore allows a new store although the database's default schema has one.
	secondStore bool
}

// takeSchemaChoice removes its parameters from those that go to the server. A pooler would refuse them.
func takeSchemaChoice(config *pgx.ConnConfig) schemaChoice {
	params := config.RuntimeParams
	c := schemaChoice{strings.TrimSpace(params["search_path"]), params["second_store"] == "yes"}
	delete(params, "search_path")
	delete(params, "second_store")
	return c
}

// find returns the store's schema, and whether that exists. A pooler that dropped search_path has left
// some stores in the database's default schema, and none is made beside such a one unasked.
func (c schemaChoice) find(t *Tx, pooled bool) (schema string, exists bool, err error) {
	var user, defaultPath string
	err = t.One(`SELECT current_user::text, reset_val FROM pg_settings WHERE name = 'search_path'`, nil, &user, &defaultPath)
	if err != nil {
		return "", false, err
	}
	schemas, err := All(t, ScanOne[string], `SELECT nspname::text FROM pg_namespace WHERE has_schema_privilege(oid, 'USAGE')`)
	if err != nil {
		return "", false, err
	}
	stores, err := All(t, ScanOne[string], `SELECT schemaname::text FROM pg_tables WHERE tablename = '`+versionTable+`'`)
	if err != nil {
		return "", false, err
	}
	named := parseSearchPath(cmp.Or(c.searchPath, defaultSchema), user)
	if len(named) == 0 {
		return "", false, refusal.New(refusal.ErrInvalid,
			"the search_path in the store's URL, %s, cannot be read; give names with commas between them", c.searchPath)
	}
	defaults := slices.DeleteFunc(append(parseSearchPath(defaultPath, user), "public"), func(name string) bool {
		return slices.Contains(named, name) || name == defaultSchema && !pooled // a store there is no stray
	})

	found, stray := firstIn(named, stores), firstIn(defaults, stores)
	switch {
	case found != "" && stray != "" && c.searchPath == "":
		return "", false, refusal.New(refusal.ErrInvalid, "the database has two stores, in the schemas %s and %s, and neither knows "+
			"what the other has done. Look at each, by adding search_path=%[1]s or search_path=%[2]s to the store's URL, "+
			"and give all robots the one that has your work", found, stray)
	case found != "":
		return found, true, nil
	case stray == "" || c.secondStore:
		existing := firstIn(named, schemas)
		return cmp.Or(existing, named[0]), existing != "", nil
	case c.searchPath == "" || pooled:
		return stray, true, nil
	}
	return "", false, refusal.New(refusal.ErrInvalid, "there is no store in the schema %s, but there is one in %s, where a pooler "+
		"such as PgBouncer may have put it. To use it, write search_path=%[2]s in the store's URL. "+
		"For another store, which will know nothing of that one's work, add second_store=yes", named[0], stray)
}

// firstIn returns the first of names that is in set, or "".
func firstIn(names, set []string) string {
	for _, name := range names {
		if slices.Contains(set, name) {
			return name
		}
	}
	return ""
}

var (
	pathEntry  = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([^\s",]+))\s*(?:,|$)`)
	asciiUpper = regexp.MustCompile(`[A-Z]+`)
)

// maxName is the bytes of a name that PostgreSQL keeps.
const maxName = 63

// parseSearchPath lists the schemas that a path may mean, or none if it is malformed. As in PostgreSQL,
// a name without quotes is in lower case. It is then also listed as it was written.
func parseSearchPath(path, user string) (names []string) {
	var written []string
	for path != "" {
		entry := pathEntry.FindStringSubmatch(path)
		if entry == nil {
			return nil
		}
		path = path[len(entry[0]):]
		name := cmp.Or(strings.ReplaceAll(entry[1], `""`, `"`), asciiUpper.ReplaceAllStringFunc(entry[2], strings.ToLower))
		if name == "$user" {
			name = user
		} else if entry[2] != "" {
			written = append(written, entry[2])
		}
		names = append(names, strings.ToValidUTF8(name[:min(len(name), maxName)], ""))
	}
	return append(names, written...)
}
