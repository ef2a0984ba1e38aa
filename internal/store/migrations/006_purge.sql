-- What a batch remembers of a purged row, and a queue of a purged reference, so that neither is taken for new work.
CREATE TABLE purged (
    queue_id   BIGINT NOT NULL,
    name_hash  TEXT   NOT NULL, -- SHA-256 of a row's ident, or of an item's reference or its key
    related_id BIGINT NOT NULL,
    outline    TEXT   NOT NULL, -- JSON: how a row ended, without any values; of a queue's item, its data's hashes
    PRIMARY KEY (queue_id, name_hash)
);
CREATE INDEX purged_related ON purged (related_id) WHERE related_id <> 0;
CREATE INDEX items_related ON items (related_id) WHERE related_id <> 0;

-- Files outside the store that hold items' values. A purge deletes one only while it has this content.
CREATE TABLE written_files (
    host     TEXT   NOT NULL,
    path     TEXT   NOT NULL,
    queue_id BIGINT NOT NULL,
    digest   TEXT   NOT NULL, -- SHA-256
    written  BIGINT NOT NULL,
    PRIMARY KEY (host, path)
);
