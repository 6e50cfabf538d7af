-- The change log. Ratings, standings, streams and the search index all follow it.
ALTER TABLE pending_news RENAME TO pending_changes;
ALTER TABLE pending_changes RENAME COLUMN news TO entry;
ALTER TABLE outbox RENAME TO change_log;
ALTER TABLE change_log RENAME COLUMN news TO entry;

-- Set on an entry that the search index follows: the block of its games.
ALTER TABLE pending_changes ADD COLUMN block BIGINT;
ALTER TABLE change_log ADD COLUMN block BIGINT;

CREATE INDEX change_log_by_block ON change_log (block, number) WHERE block IS NOT NULL;

-- The last entry that each follower has applied.
CREATE TABLE cursors (
    follower TEXT PRIMARY KEY,
    number BIGINT NOT NULL
);

INSERT INTO cursors SELECT 'ratings', coalesce(max(number), 0) FROM change_log;
INSERT INTO cursors SELECT 'standings', coalesce(max(number), 0) FROM change_log;

-- Blocks had no checksums, so they are all built again in the background. The cards come last,
-- because SQLite reads through a long value to reach the columns after it.
DROP TABLE index_changes;
DROP TABLE index_blocks;

CREATE TABLE index_blocks (
    block BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL, -- random, so that it also tells a restored copy apart
    last_key BIGINT NOT NULL, -- the block covers no later game
    log_cursor BIGINT NOT NULL, -- the block covers no later entry of the change log
    checksums BYTEA NOT NULL, -- of this row and of each of the block's 256 pages
    cards TEXT NOT NULL -- JSON
);

ALTER TABLE reviews DROP COLUMN due_at;
