-- One schema serves SQLite and PostgreSQL; migrate.go fills in what stands in double braces.
-- Times are milliseconds since 1970, and 0 is none.

-- A queue, or a batch: the rows of one sheet for one bot.
CREATE TABLE queues (
    id          {{id}},
    guid        TEXT    NOT NULL,
    bot         TEXT    NOT NULL, -- empty for a queue
    name        TEXT    NOT NULL,
    name_key    TEXT    NOT NULL, -- the name in lower case
    generation  BIGINT  NOT NULL, -- of a batch: one more for each restart
    folder      TEXT    NOT NULL,
    description TEXT    NOT NULL,
    paused      BOOLEAN NOT NULL,
    settings    TEXT    NOT NULL, -- JSON: Settings
    sheet       TEXT    NOT NULL, -- JSON: Sheet
    created     BIGINT  NOT NULL,
    version     BIGINT  NOT NULL
);
CREATE UNIQUE INDEX queues_name ON queues (bot, name_key, generation);

-- The fields of Item describe these columns.
CREATE TABLE items (
    id          {{id}},
    queue_id    BIGINT  NOT NULL,
    status      TEXT    NOT NULL,
    turn        BIGINT  NOT NULL, -- derived: the order of New items
    place       BIGINT  NOT NULL, -- derived: the turn once the item is due
    token       BIGINT  NOT NULL DEFAULT 0,
    job_id      BIGINT  NOT NULL DEFAULT 0,
    version     BIGINT  NOT NULL DEFAULT 1,
    guid        TEXT    NOT NULL,
    chain_key   TEXT    NOT NULL,
    root_id     BIGINT  NOT NULL DEFAULT 0,
    ancestor_id BIGINT  NOT NULL DEFAULT 0,
    reference   TEXT    NOT NULL,
    description TEXT    NOT NULL DEFAULT '',
    comment     TEXT    NOT NULL DEFAULT '',
    tags        TEXT    NOT NULL DEFAULT '', -- ",a,b,"
    priority    TEXT    NOT NULL DEFAULT 'Normal',
    deadline    BIGINT  NOT NULL DEFAULT 0,
    not_before  BIGINT  NOT NULL DEFAULT 0,
    postponed   BOOLEAN NOT NULL DEFAULT FALSE,
    progress    TEXT    NOT NULL DEFAULT '',
    retry       BIGINT  NOT NULL DEFAULT 0,
    spent       BIGINT  NOT NULL DEFAULT 0,
    resumes     BIGINT  NOT NULL DEFAULT 0,
    manual      BOOLEAN NOT NULL DEFAULT FALSE,
    workflow    TEXT    NOT NULL DEFAULT '',
    bot         TEXT    NOT NULL DEFAULT '',
    outcome     TEXT    NOT NULL DEFAULT '',
    step        TEXT    NOT NULL DEFAULT '',
    code        TEXT    NOT NULL DEFAULT '',
    cause       TEXT    NOT NULL DEFAULT '',
    message     TEXT    NOT NULL DEFAULT '',
    exhausted   BOOLEAN NOT NULL DEFAULT FALSE,
    unverified  BOOLEAN NOT NULL DEFAULT FALSE,
    resolution  TEXT    NOT NULL DEFAULT '',
    review      TEXT    NOT NULL DEFAULT '',
    fallout     TEXT    NOT NULL DEFAULT '', -- derived
    once        BOOLEAN NOT NULL DEFAULT FALSE, -- derived: it has checkpoints
    once_job    BIGINT  NOT NULL DEFAULT 0,
    ident       TEXT    NOT NULL DEFAULT '',
    sheet_row   BIGINT  NOT NULL DEFAULT 0,
    may_repeat  BOOLEAN NOT NULL DEFAULT FALSE,
    edited_from TEXT    NOT NULL DEFAULT '',
    created     BIGINT  NOT NULL,
    started     BIGINT  NOT NULL DEFAULT 0,
    ended       BIGINT  NOT NULL DEFAULT 0,
    updated     BIGINT  NOT NULL,
    data        TEXT    NOT NULL, -- table.Data.Encode, as are the next two
    new_data    TEXT    NOT NULL DEFAULT '',
    output      TEXT    NOT NULL DEFAULT '',
    checkpoints TEXT    NOT NULL DEFAULT '', -- JSON
    attempts    TEXT    NOT NULL DEFAULT ''  -- a line of JSON for each; before the first, perhaps spaces
);
CREATE INDEX items_turn ON items (queue_id, status, turn, id);
CREATE INDEX items_queue ON items (queue_id, id);
CREATE INDEX items_reference ON items (reference, queue_id);
CREATE INDEX items_chain ON items (root_id) WHERE root_id <> 0;
CREATE INDEX items_fallout ON items (fallout, id) WHERE fallout <> '';
CREATE INDEX items_once ON items (ident) WHERE once;
-- Every item is rewritten at least twice, so leave room beside it. A claim reads past dead rows, so clear them early.
{{postgres}} ALTER TABLE items SET (fillfactor = 50, autovacuum_vacuum_scale_factor = 0.02);
{{postgres}} ALTER INDEX items_pkey SET (fillfactor = 50);
{{postgres}} ALTER INDEX items_queue SET (fillfactor = 50);
{{postgres}} ALTER INDEX items_reference SET (fillfactor = 50);

CREATE TABLE jobs (
    id        {{id}},
    guid      TEXT    NOT NULL,
    queue_id  BIGINT  NOT NULL,
    bot       TEXT    NOT NULL,
    host      TEXT    NOT NULL,
    lock_path TEXT    NOT NULL,
    state     TEXT    NOT NULL,
    reason    TEXT    NOT NULL DEFAULT '',
    message   TEXT    NOT NULL DEFAULT '',
    activity  TEXT    NOT NULL DEFAULT '',
    config    TEXT    NOT NULL, -- JSON: the framework's keys
    has_once  BOOLEAN NOT NULL DEFAULT FALSE,
    stop      BOOLEAN NOT NULL DEFAULT FALSE,
    gone      BOOLEAN NOT NULL DEFAULT FALSE, -- its process is known to be dead
    started   BIGINT  NOT NULL,
    heartbeat BIGINT  NOT NULL,
    patience  BIGINT  NOT NULL, -- milliseconds of silence after which it counts as dead
    ended     BIGINT  NOT NULL DEFAULT 0
);
CREATE INDEX jobs_running ON jobs (queue_id) WHERE state = 'Running';

CREATE TABLE bots (
    name      TEXT PRIMARY KEY,
    steps     TEXT NOT NULL DEFAULT '', -- JSON, as are the next two
    workflows TEXT NOT NULL DEFAULT '',
    outputs   TEXT NOT NULL DEFAULT ''  -- the output columns that it has written
);

CREATE TABLE audit (
    id       {{id}},
    queue_id BIGINT NOT NULL,
    item_id  BIGINT NOT NULL,
    at       BIGINT NOT NULL,
    who      TEXT   NOT NULL,
    action   TEXT   NOT NULL,
    detail   TEXT   NOT NULL
);
CREATE INDEX audit_item ON audit (item_id);

CREATE TABLE screenshots (
    item_id BIGINT    NOT NULL,
    path    TEXT      NOT NULL, -- as in the attempt
    picture {{bytes}} NOT NULL,
    PRIMARY KEY (item_id, path)
);

CREATE TABLE rules (
    id      BIGINT PRIMARY KEY, -- always 1
    body    TEXT   NOT NULL,    -- JSON: retry.Rules
    version BIGINT NOT NULL
);
