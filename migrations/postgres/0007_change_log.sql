-- The change log. Ratings, standings, streams and the search index all follow it.
ALTER TABLE pending_news RENAME TO pending_changes;
ALTER TABLE pending_changes RENAME COLUMN news TO entry;
ALTER TABLE outbox RENAME TO change_log;
ALTER TABLE change_log RENAME COLUMN news TO entry;

-- Set on an entry that the search index follows: the block of its games.
ALTER TABLE pending_changes ADD COLUMN block BIGINT;
ALTER TABLE change_log ADD COLUMN block BIGINT;

CREATE INDEX change_log_by_block ON change_log (block, number) WHERE block IS NOT NULL;

-- A stream that resumes reads only its own entries. A tournament's id has 16 characters.
ALTER TABLE change_log ADD COLUMN tournament TEXT;

UPDATE change_log SET tournament = substr(entry, strpos(entry, '"tournament":"') + 14, 16) WHERE entry LIKE '%"tournament":"%';

CREATE INDEX change_log_by_tournament ON change_log (tournament, number) WHERE tournament IS NOT NULL;
CREATE INDEX change_log_in_public ON change_log (number) WHERE entry LIKE '%"public":true%';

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

-- A hash of the account or address whose share of the server the job takes.
ALTER TABLE jobs ADD COLUMN owner BIGINT;

-- These rows are deleted some days after they were last written. Those from before count as written now.
ALTER TABLE challenges ADD COLUMN written_at BIGINT NOT NULL DEFAULT extract(epoch FROM now()) * 1000;
ALTER TABLE challenges ALTER COLUMN written_at SET DEFAULT 0;
ALTER TABLE receipts ADD COLUMN written_at BIGINT NOT NULL DEFAULT extract(epoch FROM now()) * 1000;
ALTER TABLE receipts ALTER COLUMN written_at SET DEFAULT 0;

CREATE INDEX challenges_by_time ON challenges (written_at) WHERE status <> 'open';
CREATE INDEX receipts_by_time ON receipts (written_at) WHERE request_hash <> 0;
