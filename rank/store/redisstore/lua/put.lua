-- The steps that change tables, for commit.lua and repair.lua:
--
--   op        arguments
--   PUT       id, value
--   PUT_ALL   n, then n pairs   as ZADD takes them for a plain table that is not dense, or HSET for records;
--                               no other step may use the table
--   DROP                        the table is declared with all three keys

local written = {} -- the tables that were changed, by name
local reported = {} -- the names whose sizes go in the notice

-- updateDistinct updates the distinct keys after a row went from old to new.
local function updateDistinct(t, old, new)
  if new then
    call('ZADD', t.distinct, t.plain and new or '0', new)
  end
  if not old then
    return
  elseif t.plain then
    if call('ZCOUNT', t.rows, old, old) == 0 then
      call('ZREMRANGEBYSCORE', t.distinct, old, old)
    end
  else
    local member = call('ZRANGEBYLEX', t.rows, '[' .. old, '+', 'LIMIT', '0', '1')[1]
    if not member or string.sub(member, 1, t.keyLen) ~= old then
      call('ZREM', t.distinct, old)
    end
  end
end

local function bufferRow(t, score, member)
  local args = bufferedRows[t.rows] or { n = 0 }
  args[args.n + 1], args[args.n + 2], args.n, bufferedRows[t.rows] = score, member, args.n + 2, args
  if args.n >= CHUNK then
    flushRows(t)
  end
end

local function remove(t, member)
  local removed = call('ZREM', t.rows, member)
  sizes[t.rows] = sizes[t.rows] and sizes[t.rows] - removed
end

local function putRow(t, id, new)
  local old = (t.distinct or not t.plain) and value(t, id)
  if not t.plain then
    if old and bufferedFields[t.hash] and bufferedFields[t.hash][id] then -- the old row may still be buffered
      flushRows(t)
    end
    if old then
      remove(t, old .. id)
    end
    if new then
      bufferRow(t, '0', new .. id)
    end
  elseif new then
    bufferRow(t, new, id)
  else
    flushRows(t)
    remove(t, id)
  end
  if t.distinct then
    flushRows(t)
    updateDistinct(t, old, new)
  end
end

ops[PUT] = function(t, at)
  local id, new = steps[at], steps[at + 1]
  if t.rows then
    putRow(t, id, new)
    reported[t.name] = true
  end
  if t.hash then
    local fields = bufferedFields[t.hash] or {}
    fields[id], bufferedFields[t.hash] = new, fields
  end
  written[t.name] = t
  return at + 2
end

ops[PUT_ALL] = function(t, at)
  local last = at + 2 * steps[at]
  callInChunks(t.rows and 'ZADD' or 'HSET', t.rows or t.hash, steps, at + 1, last)
  written[t.name], reported[t.name] = t, t.plain
  return last + 1
end

ops[DROP] = function(t, at)
  call('UNLINK', t.rows, t.hash, t.distinct)
  sizes[t.rows], sizes[t.hash], bufferedFields[t.hash] = 0, 0, nil
  written[t.name], reported[t.name] = t, true
  return at
end

-- flushAll writes the buffered rows and fields, and updates the directory. It returns the
-- names and sizes for the notice.
local function flushAll()
  for _, t in ipairs(tables) do
    flushRows(t)
    if t.hash then
      flushHash(t)
    end
  end
  local report = {}
  for name, t in pairs(written) do
    local cells = size(t)
    if cells > 0 then
      call('ZADD', DIRECTORY, '0', name)
    else
      call('ZREM', DIRECTORY, name)
    end
    if reported[name] then
      report[#report + 1] = name
      report[#report + 1] = cells
    end
  end
  return report
end

-- LIST reads the directory, so it must see the changes before it.
local list = ops[LIST]
ops[LIST] = function(t, at)
  flushAll()
  return list(t, at)
end
