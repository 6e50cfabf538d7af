CREATE TABLE tournaments (
    id TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    status TEXT NOT NULL,
    organiser TEXT, -- null for the admin key
    is_unlisted BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    pairings BIGINT NOT NULL, -- how many it has
    plan TEXT NOT NULL, -- JSON; it never changes
    progress TEXT NOT NULL -- JSON, with the entrants
);

CREATE INDEX tournaments_by_time ON tournaments (created_at, id);
CREATE INDEX tournaments_by_organiser ON tournaments (organiser, status);

-- A result is copied here, so that it outlasts its game.
CREATE TABLE pairings (
    tournament TEXT NOT NULL,
    place BIGINT NOT NULL, -- from 0, in the order of rounds and boards
    round BIGINT NOT NULL,
    first_entrant BIGINT NOT NULL, -- from 0
    second_entrant BIGINT, -- null for a bye
    opening BIGINT NOT NULL,
    game TEXT,
    outcome TEXT, -- JSON
    PRIMARY KEY (tournament, place)
);

CREATE INDEX pairings_by_game ON pairings (game);
