-- An import's token is the keeper of the games that it stored, which a term of the import finds.
CREATE TABLE imports (
    id TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
);

-- A hash of a game's start, moves, result, players and year. It is a hint, checked against the game.
CREATE TABLE likenesses (
    likeness INTEGER NOT NULL,
    game_key INTEGER NOT NULL,
    PRIMARY KEY (likeness, game_key)
) WITHOUT ROWID;

-- The search index, which follows from the games. Emptying index_blocks has it built again.
CREATE TABLE index_blocks (
    block INTEGER PRIMARY KEY,
    revision INTEGER NOT NULL, -- random, so that it also tells a restored copy apart
    last_key INTEGER NOT NULL, -- the block covers no later game
    cards TEXT NOT NULL -- JSON
);

CREATE TABLE index_pages (
    page INTEGER PRIMARY KEY, -- block * 256 + the first byte of a position's key
    postings BLOB NOT NULL
);

-- Changes that a game's block has yet to take in.
CREATE TABLE index_changes (
    game_key INTEGER NOT NULL,
    version INTEGER NOT NULL,
    PRIMARY KEY (game_key, version)
) WITHOUT ROWID;
