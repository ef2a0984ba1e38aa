package store

import (
	"cmp"
	"slices"

	"github.com/reframe/reframe/framework"
	"github.com/reframe/reframe/internal/item"
	"github.com/reframe/reframe/internal/sqldb"
)

// LedgerEntry says that a bot has worked an item under a business key. Package ledger decides by them.
type LedgerEntry struct {
	item.BusinessKey
	Bot string
	// Alias is true when the key is not the item's own, but the one that it has in other Columns.
	Alias bool
	// RootID is the first item of the retry chain.
	RootID int64
	// Item is the last of that chain. With Removed set the store no longer has it, and it holds only
	// what the ledger kept: how it stood, and its checkpoints without their values.
	Item    *item.Item
	Removed bool
	// dataHashes are those that the ledger kept.
	dataHashes string
	// Queue is nil if the queue has been deleted.
	Queue *Queue
}

// DataHashes is Item.DataHashes under Columns, even for an item that has been removed.
func (e *LedgerEntry) DataHashes() string {
	if e.Removed {
		return e.dataHashes
	}
	return e.Item.DataHashes(e.Columns)
}

// KeyColumns is Sheet.Key where that names columns of a file, and else empty.
func (q *Queue) KeyColumns() string {
	if q == nil || q.Sheet.File == "" {
		return ""
	}
	return q.Sheet.Key
}

// Enter adds an item to the ledger of its bot, or brings its entry up to date.
func (t *Tx) Enter(it *item.Item, key item.BusinessKey) error {
	state := "open"
	if it.IsDone() {
		state = "done"
	} else if it.Resolution == item.Discarded {
		state = "discarded"
	}
	var steps []framework.Checkpoint
	for _, c := range it.Checkpoints {
		steps = append(steps, item.Outline(c))
	}
	insert := func(key item.BusinessKey, alias bool) error {
		return t.Do(`INSERT INTO ledger (key_hash, bot, item_id, twin_hash, key_columns, is_alias, queue_id, is_row, state, data_hash, edited_from, steps)
			VALUES (`+sqldb.Marks(12)+`) ON CONFLICT (key_hash, bot, item_id) DO UPDATE SET twin_hash = excluded.twin_hash,
			state = excluded.state, data_hash = excluded.data_hash, edited_from = excluded.edited_from, steps = excluded.steps`,
			key.Hash, it.Bot, it.Root(), key.Twin, key.Columns, alias, it.QueueID, it.IsRow(), state,
			it.DataHashes(key.Columns), it.EditedFrom, item.EncodeCheckpoints(steps))
	}
	used, err := t.LedgerColumns(it.Bot)
	if err == nil && !slices.Contains(used, key.Columns) {
		_, err = t.addColumns(it.Bot, key.Columns)
	}
	if err == nil {
		err = insert(key, false)
	}
	// Under the bot's other key columns too, so that an item which has only those finds this one.
	for _, columns := range used {
		for _, hash := range it.KeyHashesUnder(columns) {
			if err == nil && key.FromData && columns != key.Columns && hash != key.Hash {
				err = insert(item.BusinessKey{Hash: hash, Twin: hash, Columns: columns}, true)
			}
		}
	}
	return err
}

func (t *Tx) addColumns(bot, columns string) (added bool, err error) {
	n, err := t.Change(`INSERT INTO ledger_columns (bot, key_columns) VALUES (?, ?) ON CONFLICT DO NOTHING`, bot, columns)
	return n > 0, err
}

// LearnColumns takes up key columns that a bot has not used before: it enters all the bot's items that
// have those columns under them too, and says whether there were any.
func (t *Tx) LearnColumns(bot, columns string) (bool, error) {
	added, err := t.addColumns(bot, columns)
	if err == nil && added {
		err = t.enterAll(`bot = ?`, bot)
	}
	if err != nil {
		return false, err
	}
	return t.Exists(`SELECT 1 FROM ledger WHERE bot = ? AND key_columns = ?`, bot, columns)
}

// enterClosed enters an item that a person has resolved or discarded. One that no robot ever took, such
// as an abandoned one, counts for the bot that last worked its queue.
func (t *Tx) enterClosed(it *item.Item) error {
	q, err := t.QueueByID(it.QueueID, "")
	if err != nil || !it.HasKey() || it.Unreadable != "" {
		return err
	}
	closed := *it
	if closed.Bot == "" {
		jobs, err := t.JobsWhere(`queue_id = ? ORDER BY id DESC LIMIT 1`, q.ID)
		if err != nil || len(jobs) == 0 {
			return err
		}
		closed.Bot = jobs[0].Bot
	}
	return t.Enter(&closed, it.BusinessKey(q.KeyColumns()))
}

// DropEntry removes the entries of an item whose work another has taken over.
func (t *Tx) DropEntry(e *LedgerEntry) error {
	return t.Do(`DELETE FROM ledger WHERE item_id = ? AND bot = ?`, e.RootID, e.Bot)
}

// dropEntryOf removes the entry of a queue's item that is about to get another reference.
func (t *Tx) dropEntryOf(it *item.Item) error {
	return t.DropEntry(&LedgerEntry{Bot: it.Bot, RootID: it.Root()})
}

// LedgerColumns lists the key columns of a bot's entries. It is empty if the bot has none.
func (t *Tx) LedgerColumns(bot string) ([]string, error) {
	return sqldb.All(t, sqldb.ScanOne[string], `SELECT key_columns FROM ledger_columns WHERE bot = ? ORDER BY 1`, bot)
}

// FillLedger enters the items of a bot's earlier jobs. A job enters each item as it takes it only
// under OncePer=key, and otherwise when a Once step starts, so that other work costs nothing.
func (t *Tx) FillLedger(bot string) error {
	const unentered = `bot = ? AND in_ledger = FALSE`
	const behind = `FROM jobs WHERE ` + unentered
	if err := t.FetchJobs(unentered, bot); err != nil {
		return err
	}
	queues, err := sqldb.All(t, sqldb.ScanOne[int64], `SELECT DISTINCT queue_id `+behind, bot)
	for _, id := range queues {
		if err == nil {
			err = t.enterAll(`queue_id = ? AND job_id IN (SELECT id `+behind+`)`, id, bot)
		}
	}
	if err != nil || len(queues) == 0 {
		return err
	}
	return t.Do(`UPDATE jobs SET in_ledger = TRUE WHERE `+unentered+` AND state <> 'Running'`, bot)
}

// enterAll enters the items that meet a condition, if a robot took them and they hold their own story.
func (t *Tx) enterAll(condition string, args ...any) error {
	queues := map[int64]*Queue{}
	for after := int64(0); ; {
		items, err := t.ItemsWhere(`(`+condition+`) AND id > ? ORDER BY id LIMIT 500`, append(slices.Clip(args), after)...)
		if err != nil || len(items) == 0 {
			return err
		}
		for _, it := range items {
			after = it.ID
			toldElsewhere := it.RelatedID != 0 && it.Resolution != item.Resolved && it.Resolution != item.Discarded
			if !it.HasKey() || it.Started.IsZero() && it.AncestorID == 0 || toldElsewhere {
				continue
			}
			if queues[it.QueueID] == nil {
				if queues[it.QueueID], err = t.QueueByID(it.QueueID, ""); err != nil {
					return err
				}
			}
			// A retry copy comes after its ancestors, and so has the last word.
			if err := t.Enter(it, it.BusinessKey(queues[it.QueueID].KeyColumns())); err != nil {
				return err
			}
		}
	}
}

func scanLedgerEntry(r sqldb.Row) (*LedgerEntry, error) {
	it := &item.Item{Status: item.Deleted}
	e := &LedgerEntry{Item: it, Removed: true}
	var isRow bool
	var state, steps string
	err := r.Scan(&e.Hash, &e.Bot, &e.RootID, &e.Twin, &e.Columns, &e.Alias, &it.QueueID, &isRow, &state,
		&e.dataHashes, &it.EditedFrom, &steps)
	if err != nil {
		return nil, err
	}
	it.ID = e.RootID
	if isRow {
		it.Ident = "removed"
	}
	switch state {
	case "done":
		it.Outcome = framework.Successful
	case "discarded":
		it.Resolution = item.Discarded
	}
	it.Checkpoints, err = item.ParseCheckpoints(steps)
	return e, err
}

const selectEntries = `SELECT key_hash, bot, item_id, twin_hash, key_columns, is_alias, queue_id, is_row, state, data_hash, edited_from, steps FROM ledger `

// LedgerEntries finds every bot's entries that have one of the key hashes or one of the twin hashes,
// from the oldest item. With lock, their items are locked.
func (t *Tx) LedgerEntries(keys, twins []any, lock bool) ([]*LedgerEntry, error) {
	entries, err := t.entriesOf(keys, twins)
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	var roots, queueIDs []int64
	for _, e := range entries {
		roots, queueIDs = append(roots, e.RootID), append(queueIDs, e.Item.QueueID)
	}
	inRoots, args := sqldb.InArgs(roots)
	args = append(args, args...)
	chains := `id IN (SELECT id FROM items WHERE id ` + inRoots +
		` UNION ALL SELECT id FROM items WHERE root_id <> 0 AND root_id ` + inRoots + `) ORDER BY id`
	if lock && t.Postgres {
		// Once these are locked no retry copy can be made of them, so the reading below misses none.
		if err := t.Do(`SELECT id FROM items WHERE `+chains+t.ForUpdate(), args...); err != nil {
			return nil, err
		}
		chains += t.ForUpdate()
	}
	items, itemsErr := t.ItemsWhere(chains, args...)
	inQueues, args := sqldb.InArgs(queueIDs)
	queues, queuesErr := t.QueuesWhere(`id `+inQueues, args...)
	last := map[int64]*item.Item{}
	for _, it := range items {
		last[it.Root()] = it
	}
	for _, e := range entries {
		// Of a damaged item, or a chain whose end was removed, the entry knows more.
		if it := last[e.RootID]; it != nil && it.Status != item.Retried && it.Unreadable == "" {
			e.Item, e.Removed = it, false
		}
		if e.Removed && lock && t.Postgres && itemsErr == nil {
			// A purge may have removed the item, and brought its entry up to date, since that was read.
			again, err := sqldb.All(t, scanLedgerEntry, selectEntries+`WHERE key_hash = ? AND bot = ? AND item_id = ?`,
				e.Hash, e.Bot, e.RootID)
			if err != nil {
				return nil, err
			}
			if len(again) > 0 {
				*e = *again[0]
			}
		}
		if i := slices.IndexFunc(queues, func(q *Queue) bool { return q.ID == e.Item.QueueID }); i >= 0 {
			e.Queue = queues[i]
		}
	}
	return entries, cmp.Or(itemsErr, queuesErr, t.checkItemsOf(entries))
}

// entriesOf lists entries from the oldest. It asks for the keys in parts, since a statement takes only so
// many arguments, and each line of an item may have had a key.
func (t *Tx) entriesOf(keys, twins []any) (entries []*LedgerEntry, err error) {
	type identity struct {
		hash, bot string
		root      int64
	}
	if err := cmp.Or(t.checkEntries(keys, twins), t.fetchEntries(keys, twins)); err != nil {
		return nil, err
	}
	seen := map[identity]bool{}
	for part := range slices.Chunk(keys, 10_000) {
		found, err := sqldb.All(t, scanLedgerEntry, selectEntries+`WHERE key_hash IN (`+sqldb.Marks(len(part))+`) UNION `+
			selectEntries+`WHERE twin_hash IN (`+sqldb.Marks(len(twins))+`)`, slices.Concat(part, twins)...)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			if id := (identity{e.Hash, e.Bot, e.RootID}); !seen[id] {
				seen[id], entries = true, append(entries, e)
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b *LedgerEntry) int { return cmp.Compare(a.RootID, b.RootID) })
	return entries, nil
}
