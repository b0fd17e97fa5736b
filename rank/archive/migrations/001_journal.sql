-- A shard's cells are its pages, overlaid with its journal entries after "folded".
CREATE TABLE rankcast_shards (
    id            BIGINT PRIMARY KEY,        -- random: a shard made again shares nothing with the old one
    name          TEXT UNIQUE,               -- NULL once destroyed, until it has been cleared
    version       BIGINT NOT NULL DEFAULT 0, -- with hash and rev, the head
    hash          TEXT   NOT NULL DEFAULT '',
    rev           BIGINT NOT NULL DEFAULT 0,
    folded        BIGINT NOT NULL DEFAULT 0, -- the version up to which entries are in the pages
    fold_turn     BIGINT NOT NULL DEFAULT 0, -- only the fold that began last may write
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
