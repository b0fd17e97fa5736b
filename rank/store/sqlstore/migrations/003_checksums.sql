-- Each page and entry ends in a checksum, which the program adds to the existing
-- rows in this same transaction. The columns get new names, so that a node that
-- knows nothing of checksums can neither misread a row nor write one without.
ALTER TABLE rankcast_pages RENAME COLUMN cells TO checked_cells;
ALTER TABLE rankcast_shards ADD COLUMN page_sum BIGINT NOT NULL DEFAULT 0; -- the sum of its pages' checksums
ALTER TABLE rankcast_shards ADD COLUMN folded_sum BIGINT NOT NULL DEFAULT 0; -- the checksum of its name and its head at "folded"
ALTER TABLE rankcast_journal RENAME COLUMN effect TO checked_effect;

-- This stops the folds that are under way.
UPDATE rankcast_shards SET fold_turn = fold_turn + 1, fold_until = 0;

-- The one row of this table is about the SQLite file as a whole.
--sqlite CREATE TABLE rankcast_file (
--sqlite     cleared   BIGINT  NOT NULL, -- the commits of the shards whose rows are gone
--sqlite     erased    BOOLEAN NOT NULL, -- erased data was deleted, and no VACUUM is set for it yet
--sqlite     vacuum_at BIGINT  NOT NULL  -- in Unix seconds; 0 for never
--sqlite );
--sqlite INSERT INTO rankcast_file VALUES (0, EXISTS (SELECT 1 FROM rankcast_shards), 0);

-- Entries are deleted in order, once they are folded. So when that of an erase goes, no row has the erased data.
-- An ordinary entry starts with the byte 2. One from release 0.1.0 has no such mark, and may be an erase.
--sqlite CREATE TRIGGER rankcast_entry_deleted AFTER DELETE ON rankcast_journal WHEN substr(old.checked_effect, 1, 1) <> x'02'
--sqlite BEGIN UPDATE rankcast_file SET erased = TRUE; END;
--sqlite CREATE TRIGGER rankcast_shard_cleared AFTER DELETE ON rankcast_shards
--sqlite BEGIN UPDATE rankcast_file SET erased = TRUE, cleared = cleared + old.version + 1; END;
