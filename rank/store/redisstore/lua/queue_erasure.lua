#!lua flags=allow-oom
-- Queues an erasure: see receipts.go.
--
-- KEYS     the queue: a sorted set of "<shard> <time>", scored by the time
-- ARGV[1]  the shard
-- Reply    OK

local now = redis.call('TIME')[1]
redis.call('ZADD', KEYS[1], now, ARGV[1] .. ' ' .. now)
return redis.status_reply('OK')
