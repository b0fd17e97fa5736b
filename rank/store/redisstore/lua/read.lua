#!lua flags=no-writes
-- Answers queries about one shard.
--
-- KEYS     the shard's state, its directory, then the keys of each table
-- ARGV[1]  the tables and the steps: see query.lua
-- Reply    MessagePack: the head (version, hash, rev), then the answers.
--          Nil if the shard does not exist.

local head = redis.call('HGET', KEYS[1], 'head')
if not head then
  return false
end

--include tables.lua
--include query.lua

run(1, #steps + 1)
return head .. cmsgpack.pack(answers)
