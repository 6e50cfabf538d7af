ALTER TABLE accounts ADD COLUMN is_admin INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN is_suspended INTEGER NOT NULL DEFAULT 0;
ALTER TABLE accounts ADD COLUMN display_name TEXT;
ALTER TABLE accounts ADD COLUMN folded_display_name TEXT; -- as a search compares it

CREATE INDEX accounts_of_admins ON accounts (name) WHERE is_admin = 1;

-- Each start of a server that has no admin adds one. They all go when there is an admin.
CREATE TABLE setup_codes (
    code_hash TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL
);

CREATE TABLE admin_log (
    number INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    actor TEXT, -- null for the admin key
    action TEXT NOT NULL,
    account TEXT,
    subject TEXT -- the id of a game, a tournament or an import; the action says which
);

CREATE INDEX admin_log_by_actor ON admin_log (actor);
CREATE INDEX admin_log_by_account ON admin_log (account);

-- The account that made a game which was played here. Only admins see it.
CREATE TABLE game_creators (
    game_key INTEGER PRIMARY KEY,
    account TEXT NOT NULL
);

CREATE INDEX game_creators_by_account ON game_creators (account);
