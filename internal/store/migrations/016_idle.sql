-- idle.go says what an idle batch is. While one is, inbox and dated repeat those of its Arrival, if it has one.
ALTER TABLE queues ADD COLUMN idle BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE queues ADD COLUMN inbox TEXT NOT NULL DEFAULT '';
ALTER TABLE queues ADD COLUMN dated BIGINT NOT NULL DEFAULT 0;
CREATE INDEX queues_active ON queues (bot, idle) WHERE idle = FALSE;
