-- The standings, for users' own queries. Package mirror fills these tables.

-- Only the holder may write the tables below.
CREATE TABLE rankcast_standings_lease (
    id      BIGINT PRIMARY KEY,
    holder  TEXT   NOT NULL,
    expires BIGINT NOT NULL -- in Unix milliseconds
);
INSERT INTO rankcast_standings_lease VALUES (1, '', 0);

CREATE TABLE rankcast_standings_boards (
    board TEXT PRIMARY KEY,
    stamp TEXT NOT NULL -- the state of the board that is shown; empty if that is no one state
);

-- A generation is one copy of one table. It is filled, then shown, then replaced and deleted.
CREATE TABLE rankcast_standings_generations (
    generation  BIGINT  PRIMARY KEY,
    board       TEXT    NOT NULL,
    window_name TEXT    NOT NULL,
    period      TEXT    NOT NULL,
    segment     TEXT    NOT NULL,
--postgres as_of TIMESTAMPTZ NOT NULL,
--sqlite as_of TEXT NOT NULL,
    digest      TEXT    NOT NULL, -- of its rows; empty if not known
    shown       BOOLEAN NOT NULL
);
CREATE UNIQUE INDEX rankcast_standings_shown ON rankcast_standings_generations (board, window_name, period, segment) WHERE shown;
CREATE INDEX rankcast_standings_unshown ON rankcast_standings_generations (board) WHERE NOT shown;

CREATE TABLE rankcast_standings_rows (
    generation BIGINT NOT NULL,
    rank       BIGINT NOT NULL,
    player     TEXT   NOT NULL,
--postgres score NUMERIC NOT NULL,
--sqlite score TEXT NOT NULL,
    tiebreak   BIGINT,
    name       TEXT   NOT NULL,
    PRIMARY KEY (player, generation)
);
CREATE INDEX rankcast_standings_by_rank ON rankcast_standings_rows (generation, rank);

CREATE VIEW rankcast_standings AS
SELECT g.board, g.window_name AS "window", g.period, g.segment, r.player, CAST(r.score AS NUMERIC) AS score, r.rank, g.as_of,
       NULLIF(r.name, '') AS name, r.tiebreak, CAST(r.score AS TEXT) AS score_text
FROM rankcast_standings_generations AS g JOIN rankcast_standings_rows AS r ON r.generation = g.generation
WHERE g.shown;

-- A table of the user's own that has the short name keeps it.
--postgres DO $$ BEGIN CREATE VIEW standings AS SELECT * FROM rankcast_standings; EXCEPTION WHEN duplicate_table THEN NULL; END $$;
--sqlite CREATE VIEW IF NOT EXISTS standings AS SELECT * FROM rankcast_standings;
