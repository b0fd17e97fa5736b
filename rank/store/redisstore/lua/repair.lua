-- Takes one step of a repair: see store.Step.
--
-- KEYS     the shard's state, its directory, then the keys of each table
-- ARGV[1]  the tables and the steps: see put.lua
-- ARGV[2]  MessagePack: channel, shard, the states from and to, each as {incarnation,
--          rebuild, version, hash, rev, confirmed}, and the spent batches as {writer, seq, ...}
-- Reply    OK, or an error that starts CONFLICT

--include tables.lua
--include query.lua
--include put.lua
--include tail.lua

local channel, shard, from, to, spent = cmsgpack.unpack(ARGV[2])
local incarnation, rebuild, confirmed, head = unpack(call('HMGET', STATE, 'life', 'rebuild', 'confirmed', 'head'))
local version, hash = cmsgpack.unpack(head or cmsgpack.pack(0, ''))
confirmed = tonumber(confirmed) or version

local function matches(state)
  return state[1] == (incarnation or '0') and state[2] == (rebuild or '') and state[3] == version and state[4] == hash
end

if not matches(from) then
  return matches(to) and redis.status_reply('OK') or redis.error_reply('CONFLICT the shard is not as it was seen')
end

run(1, #steps + 1)
flushAll()

local toIncarnation, toRebuild, toVersion, toHash, toRev, toConfirmed = unpack(to)
if toVersion == 0 then
  call('HDEL', STATE, 'head')
  if head then
    redis.pcall('PUBLISH', channel, cmsgpack.pack(shard, version, hash, 0, '', 0, {}, {}, ''))
  end
else
  call('HSET', STATE, 'head', cmsgpack.pack(toVersion, toHash, toRev))
end

if toIncarnation == '0' and toRebuild == '' then
  call('UNLINK', STATE)
elseif toRebuild ~= '' then
  call('UNLINK', STATE)
  call('HSET', STATE, 'life', toIncarnation, 'rebuild', toRebuild)
else
  toConfirmed = min(max(confirmed, toConfirmed), toVersion)
  deleteMoves(confirmed + 1, min(toConfirmed, version))
  deleteMoves(max(confirmed, toVersion) + 1, version)
  call('HDEL', STATE, 'rebuild')
  call('HSET', STATE, 'life', toIncarnation, 'confirmed', formatInt(toConfirmed))
end

local now = tonumber(call('TIME')[1])
for i = 1, #spent, 2 do
  local last = call('HGET', STATE, 'w:' .. spent[i])
  call('HSET', STATE, 'w:' .. spent[i], cmsgpack.pack(max(spent[i + 1], last and cmsgpack.unpack(last) or 0), now))
  call('HDEL', STATE, 'r:' .. spent[i])
end
return redis.status_reply('OK')
