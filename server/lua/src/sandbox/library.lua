-- Lua's standard library, less all that could reach outside the game, hide state, catch a spent
-- budget or differ between two runs. What loops in C is charged for, since no instruction is counted there.

local math, string, table = math, string, table
local own_maths, search, sorted_keys, charge, weigh, weigh_arguments, SHORT_BYTES = ...

local function copy(from, names, to)
  for name in names:gmatch("%S+") do
    to[name] = from[name]
  end
  return to
end

-- Every function that can make a string longer than its arguments passes that string through this.
local function weighed(text)
  if #text > SHORT_BYTES then
    weigh(text)
  end
  return text
end

local meter = setmetatable({}, { __concat = function(_, text) return weighed(text) end })

local library = copy(_ENV, "_VERSION ipairs select type", {})

-- A table or a function would show its address.
function library.tostring(...)
  local kind = type((...))
  return (kind == "table" or kind == "function") and kind or tostring(...)
end

function library.tonumber(...)
  local text = ...
  if type(text) == "string" and #text > SHORT_BYTES then
    charge(#text)
  end
  return tonumber(...)
end

function library.error(message)
  error(library.tostring(message), 0)
end

function library.assert(...)
  local holds, message = ...
  if holds then
    return ...
  end
  library.error(select("#", ...) < 2 and "assertion failed!" or message)
end

-- Tables are walked in order of key, with a cursor: the sorted keys, and how far it has come.

local function new_cursor(t)
  if type(t) ~= "table" then
    error("a table was expected, and this is " .. type(t))
  end
  local meta = getmetatable(t)
  return { keys = sorted_keys(meta and meta.contents() or t), at = 0 }
end

local RANKS = { boolean = 1, number = 2, string = 3 }

local function is_before(a, b)
  if type(a) ~= type(b) then
    return (RANKS[type(a)] or error("invalid key to 'next'")) < RANKS[type(b)]
  end
  return type(a) == "boolean" and (b and not a) or type(a) ~= "boolean" and a < b
end

-- How many of the keys are not after `key`, which may have been cleared since it was visited.
local function count_up_to(keys, key)
  local low, high = 0, #keys
  while low < high do
    local middle = (low + high) // 2 + 1
    if is_before(key, keys[middle]) then
      high = middle - 1
    else
      low = middle
    end
  end
  return low
end

local function advance(cursor, t, after)
  local keys, at = cursor.keys, cursor.at
  if after == nil then
    at = 0
  elseif keys[at] ~= after then
    at = count_up_to(keys, after)
  end
  for at = at + 1, #keys do
    local key = keys[at]
    local value = t[key]
    if value ~= nil then
      cursor.at = at
      return key, value
    end
  end
  return nil
end

function library.pairs(t)
  local cursor = new_cursor(t)
  return function(_, after) return advance(cursor, t, after) end, t, nil
end

-- The cursor of each table that `next` is walking in this call.
local cursors

local function forget_cursors()
  cursors = nil
end

function library.next(t, after)
  cursors = cursors or {}
  if after == nil or not cursors[t] then
    local cursor = new_cursor(t)
    cursors[t] = cursor
  end
  return advance(cursors[t], t, after)
end

library.math = copy(
  math,
  "abs ceil deg floor fmod huge max maxinteger min mininteger modf pi rad sqrt tointeger type ult",
  own_maths
)

library.string = copy(search, "find gsub match", copy(string, "len lower reverse sub upper", {}))

local function weighed_arguments(...)
  if select("#", ...) > 8 then
    weigh_arguments(select("#", ...))
  end
  return ...
end

function library.string.byte(...)
  return weighed_arguments(string.byte(...))
end

function library.string.char(...)
  return weighed(string.char(...))
end

function library.string.rep(text, count, between)
  charge(count / 4)
  return weighed(string.rep(text, count, between))
end

function library.string.format(pattern, ...)
  local values, at = table.pack(...), 0
  for conversion in string.gmatch(pattern, "%%[-+ #%d.]*(.)") do
    at = conversion == "%" and at or at + 1
    if conversion == "p" then
      error("`%p` would show an address")
    elseif conversion == "s" then
      values[at] = library.tostring(values[at])
    end
  end
  -- Writing out a large number takes far longer than copying its digits.
  local text = string.format(pattern, table.unpack(values, 1, values.n))
  charge(string.len(pattern) / 4 + 20 * at + (at > 0 and math.min(#text, 400 * at) or 0))
  return weighed(text)
end

function library.string.gmatch(text, pattern, position)
  local from, last_end = search.gmatch_start(text, pattern, position), nil
  local function found(stop, ...)
    if stop then
      from, last_end = stop, stop
    end
    return ...
  end
  return function() return found(search.gmatch_next(text, pattern, from, last_end)) end
end

library.table = copy(table, "pack", {})

-- The sum is a float, which cannot wrap round.
local function charge_for_range(first, last, each)
  charge((last + 1.0 - first) * each)
end

function library.table.concat(list, between, first, last)
  charge_for_range(first or 1, last or #list, 4)
  return weighed(table.concat(list, between, first, last))
end

function library.table.unpack(list, first, last)
  weigh_arguments((last or #list) + 1.0 - (first or 1))
  return table.unpack(list, first, last)
end

function library.table.move(list, first, last, ...)
  charge_for_range(first, last, 1)
  return table.move(list, first, last, ...)
end

function library.table.insert(list, ...)
  if select("#", ...) > 1 then
    charge_for_range((...), #list, 1)
  end
  return table.insert(list, ...)
end

function library.table.remove(list, position)
  if position then
    charge_for_range(position, #list, 1)
  end
  return table.remove(list, position)
end

-- Lua's own sort picks its pivots by the clock, so equal items would come out in any order.
local function merge_sort(list, first, last, comes_first, left)
  if first >= last then
    return
  end
  local middle = (first + last) // 2
  merge_sort(list, first, middle, comes_first, left)
  merge_sort(list, middle + 1, last, comes_first, left)
  table.move(list, first, middle, 1, left)
  local from_left, from_right, left_count = 1, middle + 1, middle - first + 1
  for at = first, last do
    if from_left > left_count then
      break
    elseif from_right <= last and comes_first(list[from_right], left[from_left]) then
      list[at], from_right = list[from_right], from_right + 1
    else
      list[at], from_left = left[from_left], from_left + 1
    end
  end
end

local function is_less(a, b)
  return a < b
end

function library.table.sort(list, comes_first)
  if type(list) ~= "table" then
    error("a table was expected, and this is " .. type(list))
  end
  merge_sort(list, 1, #list, comes_first == nil and is_less or comes_first, {})
end

return library, meter, forget_cursors
