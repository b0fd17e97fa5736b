#!lua flags=no-writes
-- Reads a part of one table, whatever its kind: see tables.lua.
--
-- KEYS     the shard's state, then the table's rows, hash and distinct keys
-- ARGV[1]  the cursor
-- ARGV[2]  about how many cells to read
-- Reply    MessagePack: the head; whether the table has rows, a hash and distinct keys;
--          its size; the next cursor; one flat array of ids and values

local call = redis.call
local rows, fields = call('ZCARD', KEYS[2]), call('HLEN', KEYS[3])
local found = call(fields > 0 and 'HSCAN' or 'ZSCAN', KEYS[fields > 0 and 3 or 2], ARGV[1], 'COUNT', ARGV[2])
return (call('HGET', KEYS[1], 'head') or cmsgpack.pack(0, '', 0)) ..
  cmsgpack.pack(rows > 0, fields > 0, call('EXISTS', KEYS[4]) == 1, math.max(rows, fields), found[1], found[2])
