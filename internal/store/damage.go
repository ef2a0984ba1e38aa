package store

import "github.com/reframe/reframe/internal/sqldb"

// SQLite refuses a page whose header is lost, but reads without complaint one that has lost its cells, or is an older
// version of itself. Finished work would then look new. A page belongs to one table or one index, so whatever says that
// work is new is asked of two of them, which must agree. Each check is one statement, and so sees one moment.

// smallTables are those that a job relies on, and that are small enough to be checked whole.
var smallTables = []string{"bots", "ledger_columns", "facts"}

// isFile is true for the only kind of store that is checked.
func (t *Tx) isFile() bool { return !t.Postgres && !t.store.isInMemory() }

// refuseDamage fails if a SELECT finds any row.
func (t *Tx) refuseDamage(table, query string, args ...any) error {
	if !t.isFile() {
		return nil
	}
	found, err := t.Exists(query, args...)
	if found {
		return sqldb.Damaged(table)
	}
	return err
}

// disagree is true if two ways to read a table find other rows. The first goes through an index alone. The second goes
// through its copy c, and takes only the rows r of the table that bear that out.
func disagree(table, index, byIndex, copied, byCopy string) string {
	return `(SELECT total(rowid) FROM ` + table + ` INDEXED BY ` + index + ` WHERE ` + byIndex + `) <>
		(SELECT total(c.rowid) FROM ` + table + ` c INDEXED BY ` + copied + `
			CROSS JOIN ` + table + ` r NOT INDEXED ON r.rowid = c.rowid WHERE ` + byCopy + `)`
}

// badHashes takes a JSON array of hashes, and selects those for which a column's index and its copy disagree.
func badHashes(table, column, index, copied, and string) string {
	return `SELECT 1 FROM json_each(?) h WHERE ` + disagree(table, index, column+` = h.value`,
		copied, `substr(c.`+column+`, 1, 8) = substr(h.value, 1, 8) AND r.`+column+` = h.value`+and)
}

var (
	badEntries = badHashes("ledger", "key_hash", "sqlite_autoindex_ledger_1", "ledger_key_copy",
		` AND r.state = c.state`) +
		` UNION ALL ` + badHashes("ledger", "twin_hash", "ledger_twin", "ledger_twin_copy", "")
	badLostKeys = badHashes("lost_keys", "key_hash", "sqlite_autoindex_lost_keys_1", "lost_keys_copy", "")
	badName     = `SELECT 1 WHERE ` + disagree("queues", "queues_name", `bot = ?1 AND name_key = ?2`,
		"queues_name_copy", `c.name_key || c.bot = ?2 || ?1 AND r.bot = ?1 AND r.name_key = ?2`) + `
		UNION ALL SELECT 1 FROM queues r INDEXED BY queues_name WHERE bot = ?1 AND name_key = ?2 AND (idle = FALSE) <>
			EXISTS (SELECT 1 FROM queues INDEXED BY queues_active WHERE bot = ?1 AND idle = FALSE AND id = r.id)`
	badPurged = `SELECT 1 WHERE ` + disagree("purged", "sqlite_autoindex_purged_1", `queue_id = ?1`,
		"purged_copy", `c.queue_id = ?1 AND r.queue_id = ?1`)
	badPurgedName = `SELECT 1 WHERE ` + disagree("purged", "sqlite_autoindex_purged_1",
		`queue_id = ?1 AND name_hash = ?2`,
		"purged_copy", `c.queue_id = ?1 AND substr(c.name_hash, 1, 8) = substr(?2, 1, 8) AND r.name_hash = ?2`)
)

// StartedItem is the condition of the index items_started: a Once step has started, and the item is not finished.
const StartedItem = `once AND status <> 'Successful' AND status <> 'Retried' AND resolution = ''`

// badItems selects the items that are not in both their table and its indexes, or in neither. wanted selects their
// id and queue_id.
func badItems(wanted string) string {
	in := func(index, condition string) string {
		return `EXISTS (SELECT 1 FROM items INDEXED BY ` + index + ` WHERE id = w.id AND ` + condition + `)`
	}
	return `SELECT 1 FROM (` + wanted + `) w LEFT JOIN items r NOT INDEXED ON r.id = w.id
		WHERE (r.id IS NOT NULL) <> ` + in("items_queue", `queue_id = w.queue_id`) + ` OR r.id IS NOT NULL AND NOT (
			` + in("items_turn", `queue_id = r.queue_id AND status = r.status AND turn = r.turn`) + `
			AND ` + in("items_reference", `reference = r.reference AND queue_id = r.queue_id`) + `
			AND (` + StartedItem + `) = ` + in("items_started", `bot = r.bot AND `+StartedItem) + `)`
}

var (
	badListed = badItems(`SELECT value ->> 0 AS id, value ->> 1 AS queue_id FROM json_each(?)`)
	badRows   = badItems(`SELECT id, queue_id FROM items INDEXED BY items_queue WHERE queue_id = ?1`) + `
		UNION ALL SELECT 1 WHERE (SELECT COUNT(*) FROM items INDEXED BY items_queue WHERE queue_id = ?1) <>
			(SELECT COUNT(*) FROM items INDEXED BY items_turn WHERE queue_id = ?1)`
)

// CheckBatch refuses a store in which a batch's rows, or its record of those that were purged, are damaged.
func (t *Tx) CheckBatch(id int64) error {
	if err := t.refuseDamage("items", badRows, id); err != nil {
		return err
	}
	return t.refuseDamage("purged", badPurged, id)
}

// CheckLostKeys refuses a store in which the signs of these keys from a lost time are damaged.
func (t *Tx) CheckLostKeys(hashes []string) error {
	return t.refuseDamage("lost_keys", badLostKeys, sqldb.ToJSON(hashes))
}

// checkEntries refuses a store whose ledger may hide an entry with one of these hashes.
func (t *Tx) checkEntries(keys, twins []any) error {
	if !t.isFile() {
		return nil
	}
	return t.refuseDamage("ledger", badEntries, sqldb.ToJSON(keys), sqldb.ToJSON(twins))
}

// checkItemsOf refuses a store in which the item of one of these entries is damaged, or only seems to be removed.
func (t *Tx) checkItemsOf(entries []*LedgerEntry) error {
	if !t.isFile() {
		return nil
	}
	pairs := make([][2]int64, len(entries))
	for i, e := range entries {
		pairs[i] = [2]int64{e.Item.ID, e.Item.QueueID}
	}
	return t.refuseDamage("items", badListed, sqldb.ToJSON(pairs))
}
