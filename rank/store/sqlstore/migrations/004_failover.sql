-- Redis may hold a shard that rankcast_shards lacks. If it is named here it was
-- destroyed. Otherwise the database lost it in a failover, and takes it back.
CREATE TABLE rankcast_destroyed (
    name TEXT PRIMARY KEY
);

-- The nodes that reach PostgreSQL through a pooler, and so cannot show themselves by a lock.
CREATE TABLE rankcast_nodes (
    node    TEXT   PRIMARY KEY,
    expires BIGINT NOT NULL -- in Unix milliseconds, by the database's clock
);
