-- What each bot has done, by business key. An entry names the item that holds the rest of the story.
-- It has nothing but hashes of that item's values, so that it can stay when the item is removed.
CREATE TABLE ledger (
    key_hash    TEXT   NOT NULL,
    bot         TEXT   NOT NULL,
    item_id     BIGINT NOT NULL, -- the first of its retry chain
    twin_hash   TEXT   NOT NULL, -- equal for the same values under another spelling of the key
    key_columns TEXT   NOT NULL, -- where the key came from, if that is known
    is_alias    BOOLEAN NOT NULL DEFAULT FALSE, -- the key that the item has in other columns than its own
    queue_id    BIGINT NOT NULL,
    -- The rest is the item as it was when it was entered or removed, and is read only once it is gone.
    is_row      BOOLEAN NOT NULL,
    state       TEXT   NOT NULL, -- done, discarded or open
    data_hash   TEXT   NOT NULL,
    edited_from TEXT   NOT NULL,
    steps       TEXT   NOT NULL, -- JSON: its checkpoints, without any values
    PRIMARY KEY (key_hash, bot, item_id)
);
CREATE INDEX ledger_twin ON ledger (twin_hash);
CREATE INDEX ledger_item ON ledger (item_id);

-- Every key_columns that a bot has used.
CREATE TABLE ledger_columns (
    bot         TEXT NOT NULL,
    key_columns TEXT NOT NULL,
    PRIMARY KEY (bot, key_columns)
);

-- Facts about the whole store.
CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- The fields of Item and Job describe these columns.
ALTER TABLE items ADD COLUMN must_repeat BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE items ADD COLUMN related_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN cleared BIGINT NOT NULL DEFAULT 0;
ALTER TABLE items ADD COLUMN unchecked BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE jobs ADD COLUMN once_per TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN once_starts BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN in_ledger BOOLEAN NOT NULL DEFAULT FALSE; -- all the items that it took are entered
