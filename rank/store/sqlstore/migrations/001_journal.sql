-- The one row of this table ties the database to its Redis.
CREATE TABLE rankcast_site (
    id       TEXT    NOT NULL,
    adopting BOOLEAN NOT NULL -- the data that Redis had is still being copied in
);

-- A shard's cells are its pages, overlaid with its journal entries after "folded".
CREATE TABLE rankcast_shards (
    id            BIGINT PRIMARY KEY,        -- random: a shard made again shares nothing with the old one
    name          TEXT UNIQUE,               -- NULL once destroyed, until it has been cleared
    version       BIGINT NOT NULL DEFAULT 0, -- with hash and rev, the head
    hash          TEXT   NOT NULL DEFAULT '',
    rev           BIGINT NOT NULL DEFAULT 0,
    folded        BIGINT NOT NULL DEFAULT 0, -- the version up to which entries are in the pages
    fold_turn     BIGINT NOT NULL DEFAULT 0, -- only the fold that began last may write
    fold_until    BIGINT NOT NULL DEFAULT 0, -- in Unix seconds: until then no other fold begins
    expiring      BIGINT NOT NULL DEFAULT 0, -- entries up to this version are deleted at "expires"
    expires       BIGINT NOT NULL DEFAULT 0, -- in Unix seconds; 0 if no folded entry is left
    journal_bytes BIGINT NOT NULL DEFAULT 0, -- of the entries after "folded"
    page_bytes    BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE rankcast_journal (
    shard    BIGINT NOT NULL,
    version  BIGINT NOT NULL,
    hash     TEXT   NOT NULL,
    previous TEXT   NOT NULL, -- the hash at the version before
    rev      BIGINT NOT NULL,
    writer   TEXT   NOT NULL, -- with seq, the batch id
    seq      BIGINT NOT NULL,
    effect   BYTEA  NOT NULL,
    PRIMARY KEY (shard, version)
);

CREATE TABLE rankcast_pages (
    shard      BIGINT NOT NULL,
    table_name BYTEA  NOT NULL,
    last_id    BYTEA  NOT NULL,
    cells      BYTEA  NOT NULL,
    PRIMARY KEY (shard, table_name, last_id)
);

-- Compressing would hold up every write, for data that is soon replaced.
--postgres ALTER TABLE rankcast_journal ALTER effect SET STORAGE EXTERNAL;
--postgres ALTER TABLE rankcast_pages ALTER cells SET STORAGE EXTERNAL;
