-- The queries, for read.lua and commit.lua. ARGV[1] is MessagePack: the tables,
-- then the steps. The steps are one flat array, so that Lua need not allocate a table for
-- each. A step is an op, the number of a table, and its own arguments:
--
--   op          arguments                            adds to the answers
--   GET         n, then n ids                        their values, or none if there are no records
--   SIZE                                             the size
--   PLACE_IDS   n, then n ids                        their keys, then a place for each key
--   PLACE_KEY   key, id                              a place
--   RANGE       key, id, skip, offset, limit, w, a   a page
--   AROUND      key, id, limit, w, a                 a page
--   LIST        from, to, reverse, limit             the names
--   SCAN        cursor, count                        the next cursor, then the ids
--
-- A place is the number of rows before it and, with dense ties, the places ahead. A page is the
-- reply to ZRANGE and, unless that is empty, the number of rows before it, the places ahead of it,
-- and the rows' records from the table numbered w, if that has any. If a is not 0, that table's follow.

local GET, SIZE, PLACE_IDS, PLACE_KEY, RANGE, AROUND, LIST = 1, 2, 3, 4, 5, 6, 7
local PUT, DROP, PUT_ALL = 8, 9, 11 -- see put.lua
local SCAN = 10

local specs, steps = cmsgpack.unpack(ARGV[1])
local tables = bindKeys(specs)

local answers, answered = {}, 0
local function answer(found)
  answered = answered + 1
  answers[answered] = found
end

local function answerPlace(t, key, id)
  answer(countBelow(t, t.rows, t.unique and key .. id or key))
  if t.distinct then
    answer(countBelow(t, t.distinct, key))
  end
end

local function idsOf(t, rows)
  local ids = {}
  for i = 1, t.plain and #rows / 2 or #rows do
    ids[i] = t.plain and rows[2 * i - 1] or string.sub(rows[i], t.keyLen + 1)
  end
  return ids
end

local function answerPage(t, start, limit, records, extras)
  local count = min(limit, size(t) - start)
  if count <= 0 then
    return answer({})
  end
  local first, last = formatInt(start), formatInt(start + count - 1)
  local rows, key
  if t.plain then
    rows = call('ZRANGE', t.rows, first, last, 'WITHSCORES')
    key = rows[2]
  else
    rows = call('ZRANGE', t.rows, first, last)
    key = string.sub(rows[1], 1, t.keyLen)
  end
  answer(rows)
  answer(start)
  answer((start == 0 or t.unique) and start or countBelow(t, t.distinct or t.rows, key))
  answer(records and size(records) > 0 and values(records, idsOf(t, rows), 1, count) or {})
  if extras then
    answer(size(extras) > 0 and values(extras, idsOf(t, rows), 1, count) or {})
  end
end

-- isGreater compares bytes, where Lua's own > would consult the locale.
local function isGreater(a, b)
  for i = 1, min(#a, #b) do
    local x, y = string.byte(a, i), string.byte(b, i)
    if x ~= y then
      return x > y
    end
  end
  return #a > #b
end

-- countToCursor counts the rows up to and including (key, id), which need not exist.
local function countToCursor(t, key, id)
  if id == '' then
    return countBelow(t, t.rows, key)
  elseif not t.plain then
    return call('ZLEXCOUNT', t.rows, '-', '[' .. key .. id)
  elseif sameValue(t, value(t, id), key) then
    return indexOf(t, id) + 1
  end
  -- No command ranks a member that does not exist, so binary-search the rows with this key.
  local low, high = countBelow(t, t.rows, key), countThrough(t, key)
  while low < high do
    local middle = math.floor((low + high) / 2)
    if isGreater(call('ZRANGE', t.rows, formatInt(middle), formatInt(middle))[1], id) then
      high = middle
    else
      low = middle + 1
    end
  end
  return low
end

-- countToPlace counts the rows that have fewer than the given number of places ahead.
local function countToPlace(t, places)
  if places == 0 or t.unique or places >= size(t) then
    return places
  elseif not t.distinct then
    return countThrough(t, keyAt(t, t.rows, places - 1))
  end
  local key = keyAt(t, t.distinct, places)
  return key and countBelow(t, t.rows, key) or size(t)
end

-- Each op takes the index of its arguments, and returns the index of the next step.
local ops = {}

ops[GET] = function(t, at)
  local last = at + steps[at]
  answer(values(t, steps, at + 1, last))
  return last + 1
end

ops[SIZE] = function(t, at)
  answer(size(t))
  return at
end

ops[PLACE_IDS] = function(t, at)
  local last = at + steps[at]
  local keys = values(t, steps, at + 1, last)
  answer(keys)
  for i = 1, #keys do
    if keys[i] then
      answerPlace(t, keys[i], steps[at + i])
    end
  end
  return last + 1
end

ops[PLACE_KEY] = function(t, at)
  answerPlace(t, steps[at], steps[at + 1])
  return at + 2
end

ops[RANGE] = function(t, at)
  local key, id, skip, offset, limit, with, also = unpack(steps, at, at + 6)
  local start = max(countToPlace(t, skip), key and countToCursor(t, key, id) or 0)
  answerPage(t, start + offset, limit, tables[with], tables[also])
  return at + 7
end

ops[AROUND] = function(t, at)
  local key, id, limit, with, also = unpack(steps, at, at + 4)
  local index = key and countToCursor(t, key, id) or indexOf(t, id)
  if index then
    answerPage(t, max(0, min(index - math.floor(limit / 2), size(t) - limit)), limit, tables[with], tables[also])
  else
    answer({})
  end
  return at + 5
end

ops[LIST] = function(_, at)
  local from, to, reverse, limit = unpack(steps, at, at + 3)
  answer(call(reverse and 'ZREVRANGEBYLEX' or 'ZRANGEBYLEX', DIRECTORY, from, to, 'LIMIT', '0', limit))
  return at + 4
end

ops[SCAN] = function(t, at)
  local found = call(t.plain and 'ZSCAN' or 'HSCAN', t.hash or t.rows, steps[at], 'COUNT', steps[at + 1])
  local ids = {}
  for i = 1, #found[2] / 2 do
    ids[i] = found[2][2 * i - 1]
  end
  answer(found[1])
  answer(ids)
  return at + 2
end

-- run executes the steps from index at up to, but not including, index stop.
local function run(at, stop)
  while at < stop do
    local op, t = steps[at], tables[steps[at + 1]]
    if t and op ~= PUT then
      flushRows(t)
    end
    at = ops[op](t, at + 2)
  end
end
