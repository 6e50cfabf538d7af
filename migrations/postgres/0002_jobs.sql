-- Work that nobody asks for. From here on games.due_at is for clocks alone.
CREATE TABLE jobs (
    subject TEXT NOT NULL, -- the id of what it is about
    sort TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    server BIGINT, -- holds the job for as long as it is seen
    PRIMARY KEY (subject, sort)
);

CREATE INDEX jobs_by_due_at ON jobs (sort, due_at);

-- Each server's last heartbeat, which renews its lease on all of its jobs at once.
CREATE TABLE servers (
    server BIGINT PRIMARY KEY,
    seen_at BIGINT NOT NULL,
    clear_until BIGINT NOT NULL -- it holds no move that reached it before this
);

INSERT INTO servers SELECT 0, beat_at, beat_at FROM heartbeat WHERE beat_at IS NOT NULL;
DROP TABLE heartbeat;

-- Logical replication refuses to update a table that has no primary key.
ALTER TABLE game_counter ADD COLUMN only_row BIGINT PRIMARY KEY DEFAULT 1;

-- The time of the last event. After a restore, it tells a version from another of the same number.
ALTER TABLE games ADD COLUMN changed_at BIGINT;

INSERT INTO jobs (subject, sort, due_at)
SELECT g.id, 'review', r.due_at FROM reviews r JOIN games g ON g.game_key = r.game_key WHERE r.due_at IS NOT NULL;

-- The column reviews.due_at stays, unused: to drop it, SQLite would rewrite every review.
DROP INDEX reviews_by_due_at;

INSERT INTO jobs (subject, sort, due_at)
SELECT id, 'expiry', due_at FROM games WHERE due_at IS NOT NULL AND status = 'waiting';

-- Where a person is to move, the job finds nothing to do and ends.
INSERT INTO jobs (subject, sort, due_at)
SELECT id, CASE WHEN state LIKE '%"bot":%"bot":%' THEN 'bot_game' ELSE 'bot_turn' END, 0
FROM games WHERE due_at IS NOT NULL AND state LIKE '%"bot":%';

UPDATE games SET due_at = NULL WHERE due_at IS NOT NULL AND state NOT LIKE '%"deadline":%';
