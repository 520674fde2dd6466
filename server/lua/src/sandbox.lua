-- Lua's standard library, less all that could reach outside the game, hide state, catch a spent
-- budget or differ between two runs. What loops in C is charged for, since no instruction is counted there.

local math, string, table = math, string, table
local own_maths, sorted_keys, charge = ...

local function copy(from, names)
  local to = {}
  for name in names:gmatch("%S+") do
    to[name] = from[name]
  end
  return to
end

-- A table or a function would show its address.
local function to_text(value)
  local kind = type(value)
  return (kind == "table" or kind == "function") and kind or tostring(value)
end

local function keys_of(t)
  if type(t) ~= "table" then
    error("a table was expected, and this is " .. type(t))
  end
  local meta = getmetatable(t)
  return sorted_keys(meta and meta.contents() or t)
end

local library = copy(_ENV, "assert ipairs select tonumber type")
library.tostring = to_text

function library.error(message)
  error(to_text(message), 0)
end

function library.assert(holds, message, ...)
  if not holds then
    library.error(message or "assertion failed")
  end
  return holds, message, ...
end

function library.pairs(t)
  local keys, at = keys_of(t), 0
  return function()
    repeat
      at = at + 1
    until keys[at] == nil or t[keys[at]] ~= nil
    if keys[at] ~= nil then
      return keys[at], t[keys[at]]
    end
  end
end

function library.next(t, after)
  local is_past = after == nil
  for key, value in library.pairs(t) do
    if is_past then
      return key, value
    end
    is_past = key == after
  end
  return nil
end

library.math = own_maths
for name, value in pairs(copy(math, "abs ceil deg floor fmod huge max maxinteger min mininteger modf pi rad sqrt tointeger type")) do
  library.math[name] = value
end

library.string = copy(string, "char len lower reverse sub upper")

function library.string.byte(text, first, last)
  charge(last and #text or 0)
  return string.byte(text, first, last)
end

function library.string.rep(text, count, between)
  charge(count / 10)
  return string.rep(text, count, between)
end

function library.string.format(pattern, ...)
  if string.find(string.gsub(pattern, "%%%%", ""), "%%[-%d]*p") then
    error("`%p` would show an address")
  end
  local values = table.pack(...)
  for at = 1, values.n do
    if type(values[at]) ~= "number" then
      values[at] = to_text(values[at])
    end
  end
  return string.format(pattern, table.unpack(values, 1, values.n))
end

-- A pattern can backtrack for years, so it pays for its worst case: each repeat may end anywhere.
local function charge_for_search(text, pattern)
  if #pattern > 256 then
    error("a pattern may be at most 256 bytes long")
  end
  local bare = string.gsub(string.gsub(pattern, "%%b..", "*"), "%%.", "x")
  local _, repeats = string.gsub(string.gsub(bare, "%b[]", "x"), "[*+-]", "")
  local _, optionals = string.gsub(bare, "?", "")
  local starts = string.sub(pattern, 1, 1) == "^" and 0 or 1
  local steps = #pattern / 10 * 2.0 ^ optionals
  for count = 1, repeats + starts do
    steps = steps * (#text + count) / count
  end
  charge(steps / 100)
end

for _, name in ipairs({ "find", "gmatch", "gsub", "match" }) do
  library.string[name] = function(text, pattern, ...)
    local is_plain = name == "find" and select(2, ...)
    if is_plain then
      charge(#text * #pattern / 100)
    else
      charge_for_search(to_text(text), to_text(pattern))
    end
    return string[name](text, pattern, ...)
  end
end

library.table = copy(table, "pack")

for _, name in ipairs({ "concat", "insert", "remove", "unpack" }) do
  library.table[name] = function(list, ...)
    local is_at_end = (name == "insert" and select("#", ...) == 1) or (name == "remove" and ... == nil)
    if not is_at_end then
      local last = name == "unpack" and select(2, ...) or 0
      charge(math.max(#list, last - (name == "unpack" and ... or 0)))
    end
    return table[name](list, ...)
  end
end

-- Lua's own sort picks its pivots by the clock, so equal items would come out in any order.
function library.table.sort(list, is_before)
  is_before = is_before or function(a, b) return a < b end
  local function sort(first, last)
    if first >= last then
      return
    end
    local middle = (first + last) // 2
    sort(first, middle)
    sort(middle + 1, last)
    local left, from_left, from_right = table.move(list, first, middle, 1, {}), 1, middle + 1
    for at = first, last do
      if from_left > middle - first + 1 then
        break
      elseif from_right <= last and is_before(list[from_right], left[from_left]) then
        list[at], from_right = list[from_right], from_right + 1
      else
        list[at], from_left = left[from_left], from_left + 1
      end
    end
  end
  sort(1, #list)
end

return library
