CREATE TABLE accounts (
    folded_name TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE, -- as it was chosen; every other table has it so
    password_hash TEXT,
    is_bot INTEGER NOT NULL,
    is_closed INTEGER NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE tokens (
    token_hash TEXT PRIMARY KEY,
    id TEXT NOT NULL,
    account TEXT NOT NULL,
    label TEXT,
    is_sign_in INTEGER NOT NULL, -- it was made with the password
    created_at INTEGER NOT NULL
);

CREATE INDEX tokens_by_account ON tokens (account);

ALTER TABLE imports ADD COLUMN account TEXT;

-- The seats that accounts hold in unfinished games.
CREATE TABLE seats_in_play (
    game_key INTEGER NOT NULL,
    account TEXT NOT NULL,
    PRIMARY KEY (game_key, account)
) WITHOUT ROWID;

CREATE INDEX seats_in_play_by_account ON seats_in_play (account, game_key);

-- Who has a stream open where. A row counts for as long as its server is seen.
CREATE TABLE presences (
    account TEXT NOT NULL,
    server INTEGER NOT NULL,
    PRIMARY KEY (account, server)
) WITHOUT ROWID;

-- What a request made, so that its repeat makes nothing.
CREATE TABLE receipts (
    key_hash TEXT PRIMARY KEY,
    request_hash INTEGER NOT NULL,
    subject TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE challenges (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    from_account TEXT NOT NULL,
    to_account TEXT,
    terms_hash INTEGER, -- of a seek: equal for those that can be paired
    is_public INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    details TEXT NOT NULL -- JSON
);

CREATE INDEX challenges_by_from ON challenges (from_account) WHERE status = 'open';
CREATE INDEX challenges_by_to ON challenges (to_account) WHERE status = 'open';
CREATE INDEX challenges_by_terms ON challenges (terms_hash) WHERE status = 'open';

-- The figures are the bits of 64-bit floats, which sort as positive numbers do.
CREATE TABLE ratings (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    deviation INTEGER NOT NULL,
    volatility INTEGER NOT NULL,
    rated_at INTEGER,
    PRIMARY KEY (account, kind)
) WITHOUT ROWID;

CREATE INDEX ratings_by_rating ON ratings (kind, rating);

-- A row of ratings as each game left it.
CREATE TABLE rating_changes (
    account TEXT NOT NULL,
    kind TEXT NOT NULL,
    games INTEGER NOT NULL,
    rating INTEGER NOT NULL,
    deviation INTEGER NOT NULL,
    volatility INTEGER NOT NULL,
    rated_at INTEGER,
    game TEXT NOT NULL,
    is_unlisted INTEGER NOT NULL,
    change INTEGER NOT NULL,
    PRIMARY KEY (account, kind, games)
) WITHOUT ROWID;

-- News is written here, in the transaction that causes it. That takes no lock, so a move never waits.
CREATE TABLE pending_news (
    at INTEGER NOT NULL,
    serial INTEGER NOT NULL, -- counts up on each server
    news TEXT NOT NULL, -- JSON
    PRIMARY KEY (at, serial)
) WITHOUT ROWID;

-- One server at a time moves it here, and gives it the next number.
CREATE TABLE outbox (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    first_account TEXT,
    second_account TEXT,
    news TEXT NOT NULL
);

CREATE INDEX outbox_by_first_account ON outbox (first_account, number) WHERE first_account IS NOT NULL;
CREATE INDEX outbox_by_second_account ON outbox (second_account, number) WHERE second_account IS NOT NULL;
