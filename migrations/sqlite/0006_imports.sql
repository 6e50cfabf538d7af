ALTER TABLE imports ADD COLUMN name TEXT;

-- Equal for the imports of one account, of the admin key, or of one guest who showed an import's token.
ALTER TABLE imports ADD COLUMN owner TEXT NOT NULL DEFAULT '';
UPDATE imports SET owner = coalesce(account, 'import ' || id);

-- The id of the account's token that made the import. The import's own token works only while that one does.
ALTER TABLE imports ADD COLUMN account_token TEXT;

-- Set when an undo begins. The import takes no more games, and its row goes once its games have.
ALTER TABLE imports ADD COLUMN is_undone INTEGER NOT NULL DEFAULT 0;

CREATE INDEX imports_by_account ON imports (account, created_at);

-- The games that an import found to be stored already. Another owner's undo does not delete them.
CREATE TABLE import_duplicates (
    game_key INTEGER NOT NULL,
    import_id TEXT NOT NULL,
    PRIMARY KEY (game_key, import_id)
) WITHOUT ROWID;

CREATE INDEX import_duplicates_by_import ON import_duplicates (import_id, game_key);

CREATE INDEX likenesses_by_game ON likenesses (game_key);
