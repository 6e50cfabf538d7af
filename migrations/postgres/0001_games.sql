-- One schema for both databases, written for Postgres. For SQLite, BIGINT is read as INTEGER and
-- the comments that begin with "sqlite:" are switched on. Instants are milliseconds since 1970 UTC.

-- What changes about a game, and what lists filter on.
CREATE TABLE games (
    game_key BIGINT PRIMARY KEY, -- counts up in the order that games were stored
    id TEXT NOT NULL UNIQUE,
    block BIGINT NOT NULL, -- game_key / 2048
    kind TEXT NOT NULL,
    unlisted BIGINT NOT NULL,
    played_on BIGINT, -- as yyyymmdd
    status TEXT NOT NULL,
    result TEXT,
    winner TEXT,
    reason TEXT,
    first_player TEXT, -- the name of white or x, case-folded
    second_player TEXT,
    version BIGINT NOT NULL,
    due_at BIGINT, -- when a server must look at the game with nobody asking
    state TEXT NOT NULL -- JSON; follows from the setup and the events
);

CREATE INDEX games_by_due_at ON games (due_at) WHERE due_at IS NOT NULL;

-- Every index for lists begins with the block. New entries then land close together, and a list
-- walks the blocks in order until its page is full, whether the value is common or rare.
CREATE INDEX games_by_kind ON games (block, kind);
CREATE INDEX games_by_status ON games (block, status);
CREATE INDEX games_by_played_on ON games (block, played_on);
CREATE INDEX games_by_result ON games (block, result) WHERE result IS NOT NULL;
CREATE INDEX games_by_winner ON games (block, winner) WHERE winner IS NOT NULL;
CREATE INDEX games_by_reason ON games (block, reason) WHERE reason IS NOT NULL;

-- A game's players and tags, each as a 64-bit hash.
CREATE TABLE terms (
    block BIGINT NOT NULL,
    term BIGINT NOT NULL,
    played_on BIGINT NOT NULL, -- the game's, or -1; it spares a search by player and date the rows
    game_key BIGINT NOT NULL,
    PRIMARY KEY (block, term, played_on, game_key)
) /* sqlite: WITHOUT ROWID */;

-- A game at version 0. An imported game is all here.
CREATE TABLE setups (
    game_key BIGINT PRIMARY KEY,
    fingerprint TEXT, -- of an imported record, to know it again
    header TEXT NOT NULL, -- JSON
    opening TEXT NOT NULL, -- moves, joined by spaces
    annotations TEXT -- JSON
);

CREATE UNIQUE INDEX setups_by_fingerprint ON setups (fingerprint) WHERE fingerprint IS NOT NULL;

CREATE TABLE events (
    game_key BIGINT NOT NULL,
    version BIGINT NOT NULL,
    at BIGINT NOT NULL,
    type TEXT NOT NULL,
    side BIGINT, -- 1 for white or x, 2 for black or o
    move TEXT,
    details TEXT, -- JSON
    idempotency_key TEXT,
    request_hash BIGINT,
    PRIMARY KEY (game_key, version)
) /* sqlite: WITHOUT ROWID */;

CREATE TABLE reviews (
    game_key BIGINT PRIMARY KEY,
    run BIGINT NOT NULL, -- rises whenever a server takes the review on, which shuts out the one before
    status TEXT NOT NULL,
    due_at BIGINT,
    engine TEXT NOT NULL,
    detail TEXT,
    findings TEXT NOT NULL -- a line of JSON for each position, from the start
);

CREATE INDEX reviews_by_due_at ON reviews (due_at) WHERE due_at IS NOT NULL;

-- One row. Its lock makes keys follow the order of commits across servers.
CREATE TABLE game_counter (last_key BIGINT NOT NULL);
INSERT INTO game_counter VALUES (0);

-- One row: when a server last reached the database.
CREATE TABLE heartbeat (beat_at BIGINT);
INSERT INTO heartbeat VALUES (NULL);

CREATE TABLE outages (
    ended_at BIGINT PRIMARY KEY,
    began_at BIGINT NOT NULL
);
