-- A removed message keeps its row, without its account and text, so that its number is not used again.
CREATE TABLE messages (
    game_key BIGINT NOT NULL,
    number BIGINT NOT NULL,
    side BIGINT NOT NULL,
    account TEXT, -- null for a guest
    text TEXT,
    at BIGINT NOT NULL,
    PRIMARY KEY (game_key, number)
);

CREATE INDEX messages_by_account ON messages (account);

-- The seats that have muted their game.
CREATE TABLE mutes (
    game_key BIGINT NOT NULL,
    side BIGINT NOT NULL,
    PRIMARY KEY (game_key, side)
);
