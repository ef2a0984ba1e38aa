-- Values that bots fetch by name in Init.
CREATE TABLE assets (
    id          {{id}},
    folder      TEXT   NOT NULL,
    folder_key  TEXT   NOT NULL, -- in lower case, as is name_key
    name        TEXT   NOT NULL,
    name_key    TEXT   NOT NULL,
    type        TEXT   NOT NULL,
    description TEXT   NOT NULL,
    value       TEXT   NOT NULL, -- of a credential: its user name
    sealed      TEXT   NOT NULL, -- of a credential: base64 of its password under AES-256-GCM
    key_id      TEXT   NOT NULL, -- which key sealed it
    updated     BIGINT NOT NULL,
    version     BIGINT NOT NULL
);
CREATE UNIQUE INDEX assets_name ON assets (name_key, folder_key);
