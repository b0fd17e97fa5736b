-- How a table is stored, for every script that reads or changes one.
--
--   kind     rows (sorted set)         hash
--   records                            id -> value
--   plain    id, scored by its key
--   keyed    key..id, scored 0         id -> key
--
-- With dense ties, a second sorted set holds each distinct key once.
--
-- A plain key stays decimal text throughout, because Lua prints numbers with
-- only 14 digits. As in Redis's own replies, false stands for no cell.

local call, unpack, min, max = redis.call, unpack, math.min, math.max
local STATE, DIRECTORY = KEYS[1], KEYS[2]

local RECORDS, PLAIN = 0, 1 -- store.Kind
local DENSE, UNIQUE = 1, 2 -- store.Ties
local CHUNK = 1000 -- unpack fails at 8,000 values

-- These are indexed by Redis key, since one batch may use a name for several kinds of table.
local sizes = {} -- the cached sizes
local bufferedFields = {} -- for a hash, the fields that are not yet written
local bufferedRows = {} -- for a sorted set, the arguments of the next ZADD, and their number n

-- bindKeys pairs each {name, kind, key length, ties} with its keys.
local function bindKeys(specs)
  local tables, taken = {}, 2
  local function take()
    taken = taken + 1
    return KEYS[taken]
  end
  for i, spec in ipairs(specs) do
    local name, kind, keyLen, ties = unpack(spec)
    local rows = kind ~= RECORDS and take()
    local hash = kind ~= PLAIN and take()
    local distinct = rows and ties == DENSE and take()
    tables[i] = {
      name = name, rows = rows, hash = hash, distinct = distinct,
      plain = kind == PLAIN, keyLen = keyLen, unique = ties == UNIQUE,
    }
  end
  return tables
end

-- formatInt prints an integer in full: Redis 7.2.0 would pass a round number on as 1e+9.
local function formatInt(n)
  return string.format('%d', n)
end

local function callInChunks(command, key, args, first, last)
  for from = first, last, CHUNK do
    call(command, key, unpack(args, from, min(from + CHUNK - 1, last)))
  end
end

-- flushHash writes a table's buffered fields, and returns the key of its hash.
local function flushHash(t)
  local fields = bufferedFields[t.hash]
  if fields then
    local set, deleted, n = {}, {}, 0
    for id, value in pairs(fields) do
      if value then
        set[n + 1], set[n + 2], n = id, value, n + 2
      else
        deleted[#deleted + 1] = id
      end
    end
    callInChunks('HSET', t.hash, set, 1, n)
    callInChunks('HDEL', t.hash, deleted, 1, #deleted)
    bufferedFields[t.hash], sizes[t.hash] = nil, nil
  end
  return t.hash
end

-- flushRows writes a table's buffered rows in one ZADD.
local function flushRows(t)
  local args = bufferedRows[t.rows]
  if args and args.n > 0 then
    local growth = call('ZADD', t.rows, unpack(args, 1, args.n))
    sizes[t.rows], args.n = sizes[t.rows] and sizes[t.rows] + growth, 0
  end
end

local function value(t, id)
  if t.plain then
    flushRows(t)
    return call('ZSCORE', t.rows, id)
  end
  local fields = bufferedFields[t.hash]
  if fields and fields[id] ~= nil then
    return fields[id]
  end
  return call('HGET', t.hash, id)
end

local function size(t)
  local key = t.rows or flushHash(t)
  sizes[key] = sizes[key] or call(t.rows and 'ZCARD' or 'HLEN', key)
  return sizes[key]
end

-- values looks up ids[first] to ids[last], where first <= last. For an empty table of records it
-- returns an empty array, which saves work because most boards have several such tables.
local function values(t, ids, first, last)
  if not t.rows and size(t) == 0 then
    return {}
  end
  local command, key = 'ZMSCORE', t.rows
  if not t.plain then
    command, key = 'HMGET', flushHash(t)
  end
  local found = call(command, key, unpack(ids, first, min(first + CHUNK - 1, last)))
  for from = first + CHUNK, last, CHUNK do
    for i, v in ipairs(call(command, key, unpack(ids, from, min(from + CHUNK - 1, last)))) do
      found[from - first + i] = v
    end
  end
  return found
end

-- sameValue compares two values. Redis may print a score differently from how it was given.
local function sameValue(t, a, b)
  return a == b or t.plain and a and b and tonumber(a) == tonumber(b)
end

-- countBelow counts the members with a smaller key in set, which is t.rows or t.distinct.
local function countBelow(t, set, key)
  if t.plain then
    return call('ZCOUNT', set, '-inf', '(' .. key)
  end
  return call('ZLEXCOUNT', set, '-', '(' .. key)
end

-- countThrough counts the rows with this key or a smaller one.
local function countThrough(t, key)
  if t.plain then
    return call('ZCOUNT', t.rows, '-inf', key)
  end
  local stem, last = string.match(key, '^(.*)([^\255])')
  return stem and countBelow(t, t.rows, stem .. string.char(string.byte(last) + 1)) or size(t)
end

-- keyAt returns the key at an index of set, or nothing past its end.
local function keyAt(t, set, index)
  local entry = call('ZRANGE', set, formatInt(index), formatInt(index), 'WITHSCORES')
  if t.plain then
    return entry[2]
  end
  return entry[1] and string.sub(entry[1], 1, t.keyLen)
end

-- indexOf returns the number of rows before a row, or false if it is not there.
local function indexOf(t, id)
  if t.plain then
    return call('ZRANK', t.rows, id)
  end
  local key = value(t, id)
  return key and call('ZRANK', t.rows, key .. id)
end
