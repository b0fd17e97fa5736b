-- A shard's state has these fields for the last batch of each writer:
--
--   w:<writer>   MessagePack: the batch's seq, and the Unix time of its commit
--   r:<writer>   the batch's receipt

local function deleteWritersBefore(time)
  for _, field in ipairs(redis.call('HKEYS', KEYS[1])) do
    local writer = string.match(field, '^w:(.*)')
    if writer and select(2, cmsgpack.unpack(redis.call('HGET', KEYS[1], field))) < time then
      redis.call('HDEL', KEYS[1], field, 'r:' .. writer)
    end
  end
end
