-- A renaming or an erasure that is under way. Its row goes when no other row has the old name.
CREATE TABLE renamings (
    id TEXT PRIMARY KEY,
    old_name TEXT NOT NULL UNIQUE,
    new_name TEXT UNIQUE, -- null for an erasure
    display_name TEXT, -- for an erasure, whose account has no row any more
    opened_at BIGINT NOT NULL, -- when the account was
    is_switched BIGINT NOT NULL -- the table of accounts no longer has the old name
);

-- The names that an account has had or is about to have, which no other account can take.
CREATE TABLE reserved_names (
    folded_name TEXT PRIMARY KEY,
    account TEXT NOT NULL
);

CREATE INDEX reserved_names_by_account ON reserved_names (account);

-- Whose idempotency keys and imports the account's are, whatever it is called. Null stands for its name.
ALTER TABLE accounts ADD COLUMN owner_name TEXT;

-- When this rises, each server empties its copy of the search index.
ALTER TABLE game_counter ADD COLUMN erasures BIGINT NOT NULL DEFAULT 0;
