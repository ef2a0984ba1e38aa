-- What blocks of items add up to, so that a count need not read them all. Package sums says how they are kept true.
-- All of it can be made again from the items. A migration that changes items, or what is counted, must empty these.
CREATE TABLE blocks (
    block   BIGINT PRIMARY KEY, -- an item's id divided by BlockSize
    summing BIGINT NOT NULL     -- the token of whoever is adding it up, and 0 once its sums are stored
);

CREATE TABLE block_statuses (
    block    BIGINT NOT NULL,
    queue_id BIGINT NOT NULL,
    status   TEXT   NOT NULL,
    items    BIGINT NOT NULL,
    PRIMARY KEY (block, queue_id, status)
);
CREATE INDEX block_statuses_new ON block_statuses (block) WHERE status = 'New';

CREATE TABLE block_sums (
    block     BIGINT    NOT NULL,
    kind      TEXT      NOT NULL, -- fallouts, outcomes or figures
    queue_id  BIGINT    NOT NULL, -- of figures, as is the next
    bot       TEXT      NOT NULL,
    earliest  BIGINT    NOT NULL, -- the times of the first and last thing that it counts, on one day
    latest    BIGINT    NOT NULL,
    counts    TEXT      NOT NULL, -- JSON
    durations {{bytes}} NOT NULL  -- figure.Counts.TakeDurations
);
CREATE INDEX block_sums_block ON block_sums (block);
CREATE INDEX block_sums_latest ON block_sums (kind, latest);
