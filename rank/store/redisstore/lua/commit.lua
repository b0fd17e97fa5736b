-- Commits a batch. Redis does not roll back a script that fails, so Go checks every argument
-- first, and a full Redis refuses the script before it starts: see scripts.go.
--
-- KEYS     the shard's state, its directory, then the keys of each table
-- ARGV[1]  the tables and the steps: see query.lua and put.lua. Each change
--          starts with the index of the next change.
-- ARGV[2]  MessagePack, one flat array: for each change n, then n expected cells
--          (table, id, value). It is not unpacked if Seen is current, and is empty if exact.
-- ARGV[3]  MessagePack: channel, shard, writer, seq, batch id, rev, create, the
--          version and hash that were seen, exact, private, and the resend window in seconds.
--          With a journal, also the journal's version and hash, and the intent.
-- ARGV[4]  the note
-- ARGV[5]  1 if WAIT follows
-- Reply    the receipt, in MessagePack: the notice without its note; for each
--          refused change its index and its expected cells' values; the answers.
--          With a journal the tail comes first, and a tail alone means STALE.
--          Or an error that starts STALE, LATE, UNFREED, UNREADY or JOURNALLED.
--
-- A notice is the shard, the previous version and hash, the head, an array of
-- names and sizes. When it is published, the indexes of the refused changes and
-- ARGV[1] follow, for the nodes that copy the shard, and last the bytes of the note.
-- A private batch has an empty string in place of ARGV[1].
--
-- The state is a hash. Its field head is MessagePack: version, hash, rev. The
-- other fields are described in writers.lua and tail.lua.

--include tables.lua
--include query.lua
--include put.lua
--include tail.lua
--include writers.lua

local MAX_UNCONFIRMED = 64

local channel, shard, writer, seq, batchID, rev, create, seenVersion, seenHash, exact, private, resendWindow,
  journalVersion, journalHash, intent = cmsgpack.unpack(ARGV[3])
local head, lastBatch, incarnation, confirmed = unpack(call('HMGET', STATE, 'head', 'w:' .. writer, 'life', 'confirmed'))
local version, hash, headRev = cmsgpack.unpack(head or cmsgpack.pack(0, '', 0))

if intent then
  confirmed = tonumber(confirmed) -- nil if the shard has no incarnation, or is being rebuilt
  if not confirmed or version < journalVersion then
    return redis.error_reply('UNREADY the shard is missing or behind')
  end
  if journalVersion > confirmed and
      journalHash == (journalVersion == version and hash or select(2, cmsgpack.unpack(call('HGET', STATE, moveField(journalVersion))))) then
    deleteMoves(confirmed + 1, journalVersion)
    call('HSET', STATE, 'confirmed', formatInt(journalVersion))
    confirmed = journalVersion
  end
  if version - confirmed >= MAX_UNCONFIRMED then
    return redis.error_reply('UNREADY too much is unconfirmed')
  end
elseif incarnation then
  return redis.error_reply('JOURNALLED')
end

local function reply(receipt)
  return intent and tail() .. receipt or receipt
end

-- replyUnchanged returns the reply for a batch that changed nothing. WAIT covers only the writes of its own
-- connection, so this rewrites the head to make WAIT cover the earlier commits that the reply depends on.
local function replyUnchanged(receipt)
  if ARGV[5] == '1' then
    call('HSET', STATE, 'head', head)
  end
  return reply(receipt)
end

local expected -- ARGV[2]; first and last below are the indexes of one change's cells
local blocked = {} -- by table name and id, the cells that refused changes would have put

local function expectationsHold(first, last)
  for i = first, last, 3 do
    local t, id = tables[expected[i]], expected[i + 1]
    if blocked[t.name] and blocked[t.name][id] or not sameValue(t, value(t, id), expected[i + 2]) then
      return false
    end
  end
  return true
end

local function blockCells(at, stop)
  while at < stop and steps[at] == PUT do
    local name = tables[steps[at + 1]].name
    blocked[name] = blocked[name] or {}
    blocked[name][steps[at + 2]] = true
    at = at + 4
  end
end

-- tryChanges returns {index, value, value, ...} for each change that it refuses.
local function tryChanges(skipChecks)
  expected = not skipChecks and cmsgpack.unpack(ARGV[2])
  local refusals, at, index, first, last = {}, 1, 0, 0, 0
  while steps[at] do
    if expected then
      first, last = last + 2, last + 1 + 3 * expected[last + 1]
    end
    if skipChecks or expectationsHold(first, last) then
      run(at + 1, steps[at])
    else
      blockCells(at + 1, steps[at])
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
  local receipt = seq == lastSeq and call('HGET', STATE, 'r:' .. writer) -- a batch that a repair undid has none
  if receipt then
    return replyUnchanged(receipt)
  elseif seq <= lastSeq then
    return redis.error_reply('LATE batch ' .. batchID .. " came after its writer's batch " .. formatInt(lastSeq))
  end
end

if rev < headRev or not head and not create then
  return intent and tail() or redis.error_reply('STALE the shard is gone or has newer settings')
elseif not head and call('EXISTS', DIRECTORY) == 1 then
  return redis.error_reply('UNFREED the shard was destroyed and still has tables')
end

local unchanged = seenVersion == version and seenHash == hash
if exact and not unchanged then
  local notice = cmsgpack.pack(shard, version, hash, version, hash, headRev, {})
  return (head and replyUnchanged or reply)(notice .. cmsgpack.pack({}, {}))
end

local refusals = tryChanges(exact or head and unchanged)
local moves = rev > headRev or next(written) ~= nil
if moves then
  head = cmsgpack.pack(version + 1, string.sub(redis.sha1hex(hash .. batchID), 1, 16), rev) -- as Position.Next
end
local notice = cmsgpack.pack(shard, version, hash) .. head .. cmsgpack.pack(flushAll())
local receipt = notice .. cmsgpack.pack(refusals, answers)
if not moves then
  return replyUnchanged(receipt)
end

local now = tonumber(call('TIME')[1])
if not lastBatch then
  deleteWritersBefore(now - resendWindow)
end
call('HSET', STATE, 'head', head, 'w:' .. writer, cmsgpack.pack(seq, now), 'r:' .. writer, receipt)
local refused = {}
for i, refusal in ipairs(refusals) do
  refused[i] = refusal[1]
end
if intent then
  call('HSET', STATE, moveField(version + 1), head .. cmsgpack.pack(version, hash, headRev, writer, seq, refused, intent))
end
-- An ACL may forbid this, and the batch stands anyway.
redis.pcall('PUBLISH', channel, notice .. cmsgpack.pack(refused, private and '' or ARGV[1]) .. ARGV[4])
return reply(receipt)
