-- Who may use the server. Passwords, keys and tokens are kept only as hashes.

CREATE TABLE users (
    id       {{id}},
    name     TEXT    NOT NULL,
    name_key TEXT    NOT NULL UNIQUE,
    role     TEXT    NOT NULL,
    folders  TEXT    NOT NULL, -- JSON; none means all
    password TEXT    NOT NULL, -- bcrypt; empty for a user who has only keys
    disabled BOOLEAN NOT NULL,
    created  BIGINT  NOT NULL,
    version  BIGINT  NOT NULL
);

-- Only the roles that people define. The built-in ones are in the code.
CREATE TABLE roles (
    name    TEXT PRIMARY KEY,
    rights  TEXT   NOT NULL, -- JSON
    version BIGINT NOT NULL
);

CREATE TABLE api_keys (
    id      TEXT PRIMARY KEY,
    user_id BIGINT NOT NULL,
    hash    TEXT   NOT NULL UNIQUE, -- SHA-256
    note    TEXT   NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL
);

-- What a login gives: a browser's session or a client's bearer token.
CREATE TABLE tokens (
    hash    TEXT PRIMARY KEY, -- SHA-256
    kind    TEXT   NOT NULL,
    user_id BIGINT NOT NULL,
    key_id  TEXT   NOT NULL, -- empty after a login by password
    expires BIGINT NOT NULL
);
CREATE INDEX tokens_expires ON tokens (expires);

-- The user who started a job over HTTP, and who alone may speak for it.
CREATE TABLE remote_jobs (
    job_id  BIGINT PRIMARY KEY,
    guid    TEXT   NOT NULL UNIQUE,
    user_id BIGINT NOT NULL
);

-- What became of a request to add items, so that repeating it adds nothing.
CREATE TABLE requests (
    hash    TEXT PRIMARY KEY,
    reply   TEXT   NOT NULL, -- JSON
    expires BIGINT NOT NULL
);
CREATE INDEX requests_expires ON requests (expires);

-- Makes changes to users and roles take turns.
CREATE TABLE access_lock (id BIGINT PRIMARY KEY);
