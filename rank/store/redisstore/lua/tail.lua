-- The fields that a shard's state has when there is a journal: see store.ShardState.
--
--   life, rebuild, confirmed   Incarnation, Rebuild and Confirmed, as text
--   m:<version>                MessagePack, for each version after confirmed: the head,
--                              the head before, writer, seq, refused changes, intent

local function moveField(version)
  return string.format('m:%d', version)
end

local function deleteMoves(first, last)
  for version = first, last do
    redis.call('HDEL', KEYS[1], moveField(version))
  end
end

-- tail returns, in MessagePack: incarnation, rebuild, confirmed, the head, then each move.
local function tail()
  local incarnation, rebuild, confirmed, head = unpack(redis.call('HMGET', KEYS[1], 'life', 'rebuild', 'confirmed', 'head'))
  head = head or cmsgpack.pack(0, '', 0)
  local version = cmsgpack.unpack(head)
  confirmed = tonumber(confirmed) or version
  local parts = { cmsgpack.pack(incarnation or '0', rebuild or '', confirmed), head }
  for unconfirmed = confirmed + 1, version do
    parts[#parts + 1] = redis.call('HGET', KEYS[1], moveField(unconfirmed))
  end
  return table.concat(parts)
end
