#!lua
-- Commits a batch. Redis undoes nothing when a script fails, so every argument
-- was checked in Go, and the first line has a full Redis refuse before it starts.
--
-- KEYS     the shard's state, its directory, then the keys of each table
-- ARGV[1]  the tables and the steps: see query.lua and put.lua. Before the steps
--          of each change stands the index at which the next change starts.
-- ARGV[2]  MessagePack, one flat array: for each change n, then n expected cells
--          (table, id, value). It is not unpacked if Seen is current.
-- ARGV[3]  MessagePack: channel, shard, writer, seq, batch id, rev, create, the
--          version and hash that were seen, and the seconds to remember a writer
-- ARGV[4]  the note
-- ARGV[5]  1 if WAIT follows
-- Reply    the receipt, in MessagePack: the notice without its note; for each
--          refused change its index and its expected cells' values; the answers.
--          Or an error that starts STALE, LATE or UNSWEPT.
--
-- A notice is the shard, the previous version and hash, the head, an array of
-- names and sizes, and last the bytes of the note.
--
-- The state is a hash: head (version, hash, rev), and for each writer its last
-- batch's w:<writer> (seq, time) and r:<writer> (receipt).

--include tables.lua
--include query.lua
--include put.lua

local channel, shard, writer, seq, batchID, rev, create, seenVersion, seenHash, memory = cmsgpack.unpack(ARGV[3])
local head, lastBatch = unpack(call('HMGET', STATE, 'head', 'w:' .. writer))

-- unmoved replies for a batch that changed nothing. WAIT covers only what its
-- own connection wrote, so it needs a write to vouch for the earlier ones.
local function unmoved(receipt)
  if ARGV[5] == '1' then
    call('HSET', STATE, 'head', head)
  end
  return receipt
end

local function forgetOldWriters(now)
  for _, field in ipairs(call('HKEYS', STATE)) do
    local other = string.match(field, '^w:(.*)')
    if other and now - select(2, cmsgpack.unpack(call('HGET', STATE, field))) > memory then
      call('HDEL', STATE, field, 'r:' .. other)
    end
  end
end

local expected -- ARGV[2]; first and last below are the indexes of one change's cells
local withheld = {} -- by table name and id, the cells that refused changes would have put

local function holds(first, last)
  for i = first, last, 3 do
    local t, id = tables[expected[i]], expected[i + 1]
    if withheld[t.name] and withheld[t.name][id] or not same(t, value(t, id), expected[i + 2]) then
      return false
    end
  end
  return true
end

local function withhold(at, stop)
  while at < stop and steps[at] == PUT do
    local name = tables[steps[at + 1]].name
    withheld[name] = withheld[name] or {}
    withheld[name][steps[at + 2]] = true
    at = at + 4
  end
end

-- tryChanges returns {index, value, value, ...} for each change that it refuses.
local function tryChanges(trusted)
  expected = not trusted and cmsgpack.unpack(ARGV[2])
  local refusals, at, index, first, last = {}, 1, 0, 0, 0
  while steps[at] do
    if expected then
      first, last = last + 2, last + 1 + 3 * expected[last + 1]
    end
    if trusted or holds(first, last) then
      run(at + 1, steps[at])
    else
      withhold(at + 1, steps[at])
      refusals[#refusals + 1] = { index, first, last }
    end
    at, index = steps[at], index + 1
  end

  for i, refusal in ipairs(refusals) do
    local now = { refusal[1] }
    for cell = refusal[2], refusal[3], 3 do
      now[#now + 1] = value(tables[expected[cell]], expected[cell + 1])
    end
    refusals[i] = now
  end
  return refusals
end

if lastBatch then
  local lastSeq = cmsgpack.unpack(lastBatch)
  if seq == lastSeq then
    return unmoved(call('HGET', STATE, 'r:' .. writer))
  elseif seq < lastSeq then
    return redis.error_reply('LATE batch ' .. batchID .. " came after its writer's batch " .. whole(lastSeq))
  end
end

local version, hash, headRev = 0, '', 0
if head then
  version, hash, headRev = cmsgpack.unpack(head)
end
if rev < headRev or not head and not create then
  return redis.error_reply('STALE the shard is gone or has newer settings')
elseif not head and call('EXISTS', DIRECTORY) == 1 then
  return redis.error_reply('UNSWEPT the shard was destroyed and still has tables')
end

local refusals = tryChanges(head and seenVersion == version and seenHash == hash)
local moves = rev > headRev or next(written) ~= nil
if moves then
  head = cmsgpack.pack(version + 1, string.sub(redis.sha1hex(hash .. batchID), 1, 16), rev) -- as Position.Next
end
local notice = cmsgpack.pack(shard, version, hash) .. head .. cmsgpack.pack(settle())
local receipt = notice .. cmsgpack.pack(refusals, answers)
if not moves then
  return unmoved(receipt)
end

local now = tonumber(call('TIME')[1])
if not lastBatch then
  forgetOldWriters(now)
end
call('HSET', STATE, 'head', head, 'w:' .. writer, cmsgpack.pack(seq, now), 'r:' .. writer, receipt)
redis.pcall('PUBLISH', channel, notice .. ARGV[4]) -- an ACL may forbid it, and the batch stands anyway
return receipt
