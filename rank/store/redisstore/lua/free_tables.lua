#!lua flags=allow-oom
-- Frees some tables of a shard that was destroyed.
--
-- KEYS   the shard's state, its directory, then every key that the tables can have
-- ARGV   the tables' names
-- Reply  1, or 0 if the shard exists again and so was left alone

if redis.call('EXISTS', KEYS[1]) == 1 then
  return 0
end
redis.call('UNLINK', unpack(KEYS, 3))
redis.call('ZREM', KEYS[2], unpack(ARGV))
return 1
