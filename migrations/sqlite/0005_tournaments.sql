CREATE TABLE tournaments (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    status TEXT NOT NULL,
    organiser TEXT, -- null for the admin key
    is_unlisted INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    pairings INTEGER NOT NULL, -- how many it has
    plan TEXT NOT NULL, -- JSON; it never changes
    progress TEXT NOT NULL -- JSON, with the entrants
);

CREATE INDEX tournaments_by_time ON tournaments (created_at, id);
CREATE INDEX tournaments_by_organiser ON tournaments (organiser, status);

-- A result is copied here, so that it outlasts its game.
CREATE TABLE pairings (
    tournament TEXT NOT NULL,
    place INTEGER NOT NULL, -- from 0, in the order of rounds and boards
    round INTEGER NOT NULL,
    first_entrant INTEGER NOT NULL, -- from 0
    second_entrant INTEGER, -- null for a bye
    opening INTEGER NOT NULL,
    game TEXT,
    outcome TEXT, -- JSON
    PRIMARY KEY (tournament, place)
) WITHOUT ROWID;

CREATE INDEX pairings_by_game ON pairings (game);
