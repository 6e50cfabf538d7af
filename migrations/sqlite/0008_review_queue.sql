-- Reviews that are queued, running or failed. From here on `reviews` has only finished ones, so
-- making one again leaves it readable. To drop its columns `run` and `detail`, SQLite would rewrite it.
CREATE TABLE review_runs (
    game_key INTEGER PRIMARY KEY,
    run INTEGER NOT NULL, -- random for each server that takes the review on, which shuts out the one before
    status TEXT NOT NULL,
    requester TEXT, -- with is_batch, the queue that took it on last
    is_batch INTEGER NOT NULL,
    engine TEXT NOT NULL,
    detail TEXT,
    findings TEXT NOT NULL
);

-- Who has asked for each review that is queued or running. A requester has two queues.
CREATE TABLE review_requests (
    requester TEXT NOT NULL,
    game_key INTEGER NOT NULL,
    is_batch INTEGER NOT NULL,
    is_by_id INTEGER NOT NULL, -- asked for by the game's id, and not by a filter
    queued_at INTEGER NOT NULL,
    PRIMARY KEY (requester, game_key)
) WITHOUT ROWID;

CREATE INDEX review_requests_in_order ON review_requests (requester, is_batch, queued_at, game_key DESC);
CREATE INDEX review_requests_by_game ON review_requests (game_key);

-- A row for each finished review, with what insights need of it.
CREATE TABLE performances (
    game_key INTEGER PRIMARY KEY,
    block INTEGER NOT NULL,
    is_outdated INTEGER NOT NULL, -- the review has no explanations
    first_side TEXT, -- JSON; null until a job has worked it out
    second_side TEXT
);

CREATE INDEX performances_by_block ON performances (block, game_key, is_outdated);
CREATE INDEX performances_missing ON performances (game_key) WHERE first_side IS NULL;

INSERT INTO review_runs (game_key, run, status, is_batch, engine, detail, findings)
SELECT game_key, 0, CASE WHEN status = 'failed' THEN 'failed' ELSE 'queued' END, 1, engine, detail,
    CASE WHEN status = 'failed' THEN findings ELSE '' END
FROM reviews WHERE status <> 'done' AND game_key IN (SELECT game_key FROM games);

DELETE FROM reviews WHERE status <> 'done';

INSERT INTO review_requests (requester, game_key, is_batch, is_by_id, queued_at)
SELECT 'unknown', game_key, 1, 1, 0 FROM review_runs WHERE status = 'queued';

INSERT INTO performances (game_key, block, is_outdated) SELECT game_key, game_key / 2048, 1 FROM reviews;

-- A job was one review, and is now one queue.
DELETE FROM jobs WHERE sort = 'review';

INSERT INTO jobs (subject, sort, due_at)
SELECT 'unknown', 'review_batch', 0 WHERE EXISTS (SELECT 1 FROM review_requests);

INSERT INTO jobs (subject, sort, due_at)
SELECT 'all', 'performances', 0 WHERE EXISTS (SELECT 1 FROM performances);
