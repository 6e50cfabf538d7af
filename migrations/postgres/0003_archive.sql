-- An import's token is the keeper of the games that it stored, which a term of the import finds.
CREATE TABLE imports (
    id TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    created_at BIGINT NOT NULL
);

-- A hash of a game's start, moves, result, players and year. It is a hint, checked against the game.
CREATE TABLE likenesses (
    likeness BIGINT NOT NULL,
    game_key BIGINT NOT NULL,
    PRIMARY KEY (likeness, game_key)
);

-- The search index, which follows from the games. Emptying index_blocks has it built again.
CREATE TABLE index_blocks (
    block BIGINT PRIMARY KEY,
    revision BIGINT NOT NULL, -- random, so that it also tells a restored copy apart
    last_key BIGINT NOT NULL, -- the block covers no later game
    cards TEXT NOT NULL -- JSON
);

CREATE TABLE index_pages (
    page BIGINT PRIMARY KEY, -- block * 256 + the first byte of a position's key
    postings BYTEA NOT NULL
) WITH (toast_tuple_target = 8160);

-- Hashes do not compress.
ALTER TABLE index_pages ALTER COLUMN postings SET STORAGE EXTERNAL;

-- Changes that a game's block has yet to take in.
CREATE TABLE index_changes (
    game_key BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (game_key, version)
);
