-- The standings gain unranked players, whose rank is null, and the columns of the ranking rules.

--postgres ALTER TABLE rankcast_standings_rows ALTER COLUMN rank DROP NOT NULL,
--postgres     ADD COLUMN tiebreaks JSONB, ADD COLUMN played BIGINT, ADD COLUMN status TEXT, ADD COLUMN details TEXT;

-- SQLite cannot drop NOT NULL, so the table is made again. Renaming it would rewrite or refuse users' own views.
--sqlite CREATE TABLE rankcast_standings_old AS SELECT * FROM rankcast_standings_rows;
--sqlite DROP TABLE rankcast_standings_rows;
--sqlite CREATE TABLE rankcast_standings_rows (
--sqlite     generation BIGINT NOT NULL, rank BIGINT, player TEXT NOT NULL, score TEXT NOT NULL, tiebreak BIGINT, name TEXT NOT NULL,
--sqlite     tiebreaks TEXT, played BIGINT, status TEXT, details TEXT,
--sqlite     PRIMARY KEY (player, generation)
--sqlite );
--sqlite INSERT INTO rankcast_standings_rows SELECT *, NULL, NULL, NULL, NULL FROM rankcast_standings_old;
--sqlite DROP TABLE rankcast_standings_old;
--sqlite CREATE INDEX rankcast_standings_by_rank ON rankcast_standings_rows (generation, rank);

-- Replacing a view in PostgreSQL keeps its grants, and the views that depend on it.
--sqlite DROP VIEW IF EXISTS rankcast_standings;
--sqlite CREATE VIEW rankcast_standings AS
--postgres CREATE OR REPLACE VIEW rankcast_standings AS
SELECT g.board, g.window_name AS "window", g.period, g.segment, r.player, CAST(r.score AS NUMERIC) AS score, r.rank, g.as_of,
       NULLIF(r.name, '') AS name, r.tiebreak, CAST(r.score AS TEXT) AS score_text, r.tiebreaks, r.played, r.status, r.details
FROM rankcast_standings_generations AS g JOIN rankcast_standings_rows AS r ON r.generation = g.generation
WHERE g.shown;

-- PostgreSQL fixes the columns of SELECT * when a view is made. The short name is replaced only if it is still Rankcast's.
--postgres DO $$ BEGIN
--postgres     IF pg_get_viewdef(to_regclass('standings')) ~ 'score_text\s+FROM rankcast_standings;$' THEN
--postgres         CREATE OR REPLACE VIEW standings AS SELECT * FROM rankcast_standings;
--postgres     END IF;
--postgres EXCEPTION WHEN invalid_table_definition OR insufficient_privilege THEN NULL;
--postgres END $$;
