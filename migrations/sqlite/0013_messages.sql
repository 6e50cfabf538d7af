-- A removed message keeps its row, without its account and text, so that its number is not used again.
CREATE TABLE messages (
    game_key INTEGER NOT NULL,
    number INTEGER NOT NULL,
    side INTEGER NOT NULL,
    account TEXT, -- null for a guest
    text TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (game_key, number)
);

CREATE INDEX messages_by_account ON messages (account);

-- The seats that have muted their game.
CREATE TABLE mutes (
    game_key INTEGER NOT NULL,
    side INTEGER NOT NULL,
    PRIMARY KEY (game_key, side)
);
