-- On PostgreSQL each transaction signs a slot, so that its fate can be learnt if its reply is lost.
CREATE TABLE commits (
    slot   BIGINT PRIMARY KEY, -- random; a process uses each for one transaction at a time
    nonce  BIGINT NOT NULL,    -- of the last transaction that committed in it
    signed BIGINT NOT NULL
);
