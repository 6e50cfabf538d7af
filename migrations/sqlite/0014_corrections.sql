-- It rises whenever the plan or a settled pairing changes, and a server then reads the whole tournament again.
ALTER TABLE tournaments ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

ALTER TABLE pairings ADD COLUMN result TEXT; -- such as 1-0 or +/-
ALTER TABLE pairings ADD COLUMN requested INTEGER; -- a requested bye's score, in half points

-- Stored outcomes score what they did before, so that no standing and no later pairing changes.
UPDATE pairings SET result = CASE
    WHEN outcome LIKE '%"result":"draw"%' THEN '1/2-1/2'
    WHEN outcome LIKE '%"result":"none"%' THEN '-/-'
    WHEN outcome LIKE '%"winner":1,"reason":"forfeit"%' THEN '+/-'
    WHEN outcome LIKE '%"reason":"forfeit"%' THEN '-/+'
    WHEN outcome LIKE '%"winner":1%' THEN '1-0'
    ELSE '0-1'
END
WHERE outcome IS NOT NULL;

-- The games that a cancellation aborted have no result. They are in the last round, or in any round of a match of two.
UPDATE pairings SET result = NULL
WHERE outcome LIKE '%"reason":"aborted"%'
    AND tournament IN (SELECT id FROM tournaments WHERE status = 'cancelled')
    AND NOT EXISTS (
        SELECT 1 FROM pairings later
        WHERE later.tournament = pairings.tournament AND later.round > pairings.round
            AND (later.first_entrant > 1 OR later.second_entrant > 1)
    );

-- When an account last made a request while one of its tournament games waited for the first move.
CREATE TABLE sightings (
    account TEXT PRIMARY KEY,
    seen_at INTEGER NOT NULL
) WITHOUT ROWID;

-- A history now has entries for corrections too, so its length is no longer the number of games.
ALTER TABLE ratings ADD COLUMN changes INTEGER NOT NULL DEFAULT 0;
UPDATE ratings SET changes = games;

ALTER TABLE rating_changes RENAME TO old_rating_changes;

-- A row of ratings as each result or correction left it.
CREATE TABLE rating_changes (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    changes INTEGER NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    deviation INTEGER NOT NULL,
    volatility INTEGER NOT NULL,
    rated_at INTEGER,
    game TEXT,
    tournament TEXT, -- with round, in place of a game that was played over the board
    round INTEGER,
    is_unlisted INTEGER NOT NULL,
    is_correction INTEGER NOT NULL,
    is_counted INTEGER NOT NULL,
    change INTEGER NOT NULL,
    PRIMARY KEY (account, kind, changes)
) WITHOUT ROWID;

INSERT INTO rating_changes
    (account, kind, changes, games, rating, deviation, volatility, rated_at, game, is_unlisted, is_correction, is_counted, change)
SELECT account, kind, games, games, rating, deviation, volatility, rated_at, game, is_unlisted, 0, 1, change
FROM old_rating_changes;

DROP TABLE old_rating_changes;
