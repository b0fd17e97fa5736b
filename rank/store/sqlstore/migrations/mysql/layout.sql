-- The whole of the latest layout, for MySQL and MariaDB. The numbered migrations explain the columns.
--
-- Each of these statements commits by itself, so each must be safe to repeat. The program runs them all whenever
-- rankcast_migrations lacks a number, and adds the missing numbers only after the last.

-- The journal's text is in binary columns, which ignore neither letter case nor trailing spaces.
CREATE TABLE IF NOT EXISTS rankcast_site (
    id       VARBINARY(255) PRIMARY KEY,
    adopting BOOLEAN NOT NULL
);

CREATE TABLE IF NOT EXISTS rankcast_shards (
    id            BIGINT PRIMARY KEY,
    name          VARBINARY(255) UNIQUE,
    version       BIGINT NOT NULL DEFAULT 0,
    hash          VARBINARY(255) NOT NULL DEFAULT '',
    rev           BIGINT NOT NULL DEFAULT 0,
    folded        BIGINT NOT NULL DEFAULT 0,
    fold_turn     BIGINT NOT NULL DEFAULT 0,
    fold_until    BIGINT NOT NULL DEFAULT 0,
    expiring      BIGINT NOT NULL DEFAULT 0,
    expires       BIGINT NOT NULL DEFAULT 0,
    journal_bytes BIGINT NOT NULL DEFAULT 0,
    page_bytes    BIGINT NOT NULL DEFAULT 0,
    page_sum      BIGINT NOT NULL DEFAULT 0,
    folded_sum    BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS rankcast_journal (
    shard          BIGINT NOT NULL,
    version        BIGINT NOT NULL,
    hash           VARBINARY(255) NOT NULL,
    previous       VARBINARY(255) NOT NULL,
    rev            BIGINT NOT NULL,
    writer         VARBINARY(255) NOT NULL,
    seq            BIGINT NOT NULL,
    checked_effect LONGBLOB NOT NULL,
    PRIMARY KEY (shard, version)
) ROW_FORMAT = DYNAMIC;

-- The key takes all of the 3,072 bytes that InnoDB allows.
CREATE TABLE IF NOT EXISTS rankcast_pages (
    shard         BIGINT NOT NULL,
    table_name    VARBINARY(1016) NOT NULL,
    last_id       VARBINARY(2048) NOT NULL,
    checked_cells LONGBLOB NOT NULL,
    PRIMARY KEY (shard, table_name, last_id)
) ROW_FORMAT = DYNAMIC;

CREATE TABLE IF NOT EXISTS rankcast_destroyed (
    name VARBINARY(255) PRIMARY KEY
);

CREATE TABLE IF NOT EXISTS rankcast_nodes (
    node    VARBINARY(255) PRIMARY KEY,
    expires BIGINT NOT NULL
);

-- Only MySQL has this table. A transaction changes one of its rows to make sure that its commit syncs the log.
CREATE TABLE IF NOT EXISTS rankcast_barriers (
    id      BIGINT PRIMARY KEY,
    commits BIGINT NOT NULL
);

CREATE TABLE IF NOT EXISTS rankcast_standings_boards (
    board VARBINARY(255) PRIMARY KEY,
    stamp VARBINARY(255) NOT NULL
);

-- Users read these as text. The two servers have different names for the collation that compares it byte for byte.
CREATE TABLE IF NOT EXISTS rankcast_standings_generations (
    generation  BIGINT PRIMARY KEY,
    board       VARCHAR(128) NOT NULL,
    window_name VARCHAR(128) NOT NULL,
    period      VARCHAR(128) NOT NULL,
    segment     VARCHAR(128) NOT NULL,
    as_of       DATETIME(3) NOT NULL, -- in UTC; a TIMESTAMP would end in 2038
    digest      VARCHAR(128) NOT NULL,
    shown       BOOLEAN NOT NULL,
    INDEX rankcast_standings_shown (board, window_name, period, segment),
    INDEX rankcast_standings_unshown (board, shown)
) ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80000 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

CREATE TABLE IF NOT EXISTS rankcast_standings_rows (
    generation BIGINT NOT NULL,
    "rank"     BIGINT,
    player     VARCHAR(128) NOT NULL,
    score      VARCHAR(128) NOT NULL,
    tiebreak   BIGINT,
    name       VARCHAR(255) NOT NULL,
    tiebreaks  VARCHAR(255), -- as JSON, MySQL would round fractions to doubles
    played     BIGINT,
    status     VARCHAR(128),
    details    TEXT,
    PRIMARY KEY (player, generation),
    INDEX rankcast_standings_by_rank (generation, "rank")
) ROW_FORMAT = DYNAMIC CHARACTER SET utf8mb4 /*!80000 COLLATE utf8mb4_0900_bin */ /*M! COLLATE utf8mb4_nopad_bin */;

CREATE OR REPLACE VIEW rankcast_standings AS
SELECT g.board, g.window_name AS "window", g.period, g.segment, r.player, CAST(r.score AS DECIMAL(38, 18)) AS score, r."rank", g.as_of,
       NULLIF(r.name, '') AS name, r.tiebreak, r.score AS score_text, r.tiebreaks, r.played, r.status, r.details
FROM rankcast_standings_generations AS g JOIN rankcast_standings_rows AS r ON r.generation = g.generation
WHERE g.shown;
