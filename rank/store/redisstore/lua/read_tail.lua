#!lua flags=no-writes
-- Returns the tail of a shard.
--
-- KEYS   the shard's state
-- Reply  see tail.lua

--include tail.lua

return tail()
