#!lua flags=allow-oom
-- Deletes a shard's old receipts: see receipts.go.
--
-- KEYS     the shard's state
-- ARGV[1]  the resend window, in seconds
-- Reply    OK

--include writers.lua

deleteWritersBefore(redis.call('TIME')[1] - ARGV[1])
return redis.status_reply('OK')
