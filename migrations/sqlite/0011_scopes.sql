ALTER TABLE tokens ADD COLUMN scopes TEXT; -- their names, with spaces between; null for all
ALTER TABLE tokens ADD COLUMN expires_at INTEGER;
ALTER TABLE tokens ADD COLUMN last_used_at INTEGER;

CREATE INDEX tokens_by_expiry ON tokens (expires_at) WHERE expires_at IS NOT NULL;

-- What a user has allowed an OAuth client. A row outlasts its use, so that a second use is noticed.
CREATE TABLE authorization_codes (
    code_hash TEXT PRIMARY KEY,
    approved_with TEXT NOT NULL, -- the hash of the user's own token
    client_id TEXT NOT NULL,
    redirect_uri TEXT NOT NULL,
    code_challenge TEXT NOT NULL,
    scope TEXT NOT NULL, -- as the client named it
    label TEXT NOT NULL,
    expires_at INTEGER NOT NULL,
    is_used INTEGER NOT NULL,
    exchanged_for TEXT -- the hash of the client's token
);
