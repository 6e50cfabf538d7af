-- A webhook belongs to the token that made it, and is deleted with that token.
CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL,
    secret TEXT NOT NULL, -- not hashed, since every delivery is signed with it
    created_at BIGINT NOT NULL,
    url TEXT NOT NULL,
    types TEXT NOT NULL, -- with spaces between
    revision BIGINT NOT NULL, -- rises with each change, so that an outdated worker stores nothing
    disabled_reason TEXT, -- null while it is switched on
    log_cursor BIGINT NOT NULL, -- the last entry of the change log that has been dealt with
    game_cursors TEXT NOT NULL, -- JSON: the same for each game in play, since moves are not in the log
    failures BIGINT NOT NULL, -- in a row
    retry_at BIGINT,
    last_attempt TEXT -- JSON
);

CREATE INDEX webhooks_by_token ON webhooks (token_hash);
