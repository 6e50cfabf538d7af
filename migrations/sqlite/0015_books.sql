-- A tournament's starting positions. They have a row of their own, so that a change to the tournament does not rewrite them.
-- A tournament from before this table has them in its plan.
CREATE TABLE books (
    tournament TEXT PRIMARY KEY,
    positions TEXT NOT NULL -- JSON
);
