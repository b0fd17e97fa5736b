#!lua flags=allow-oom
-- Deletes a shard's state. Its tables become unreadable, and free_tables.lua deletes them.
--
-- KEYS     the shard's state
-- ARGV[1]  the channel
-- ARGV[2]  the shard
-- Reply    OK, or the error JOURNALLED

if redis.call('HEXISTS', KEYS[1], 'life') == 1 then
  return redis.error_reply('JOURNALLED')
end
local version, hash = cmsgpack.unpack(redis.call('HGET', KEYS[1], 'head') or cmsgpack.pack(0, ''))
redis.call('HSET', KEYS[1], 'head', '') -- a write for WAIT to cover, even if the shard is already gone
redis.call('UNLINK', KEYS[1])
redis.pcall('PUBLISH', ARGV[1], cmsgpack.pack(ARGV[2], version, hash, 0, '', 0, {}, {}, ''))
return redis.status_reply('OK')
