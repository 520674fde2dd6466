-- Each paragraph is the body of a function, which must return the same in the sandbox as in Lua.
local seen, count = { a = 1, b = 2, c = 3, 4, [true] = 5, [false] = 6, [2.5] = 7 }, 0
for key in next, seen do
  seen[key] = nil
  count = count + (next(seen) == nil and 100 or 1)
end
return count, next(seen)

local big, sum = {}, 0
for at = 1, 1000 do big["k" .. at] = at end
for _, value in next, big do sum = sum + value end
return sum

local t, pairs_seen = { x = 1, y = 2, z = 3 }, 0
for _ in next, t do
  for _ in next, t do pairs_seen = pairs_seen + 1 end
end
local step, state, first = pairs({ 10, 20 })
return pairs_seen, step(state, first), step(state, first), step(state, 1), step(state, 2)

return select("#", assert(1)), select("#", assert(1, nil, nil)), math.max(1, assert(tonumber("7")))

local list = {}
for at = 1, 500 do list[at] = at * 7919 % 1009 end
table.sort(list, function(a, b) return a > b end)
return list

local a, b, n, t = "a", "b", 2, { k = "v", ab = 1 }
return a .. b .. 1 .. 2.5, a..b == "ab", "ab" == a..b, 1 + n .. n * 3, -n .. #a, not a and 1 or a .. b,
  t[a .. b], t.k:upper() .. ("x"):rep(2) .. (a .. b):len(), { a .. b; [a .. a] = b .. b },
  a < a .. b, ~n .. a, n .. ~n, 2 ^ n .. "", 0x1p4 .. 1e+1 .. .5

local meter0, text = 1, [==[ ]] .. ]==] .. '\' .. ' .. "--" --[[ .. ]] .. [[
..]] -- it's .. a comment
local function join(...) return ... .. select("#", ...) end
if text .. "" ~= "" then text = text .. meter0 elseif text .. 1 then return end
repeat text = text .. "!" until text .. "" ~= ""
for word in (text .. " z"):gmatch("%a" .. "+") do text = text .. word end
return"<"..text..join("p", "q")

local line = ("word "):rep(48) .. "route = left"
return line:match("(%w+)%s*=%s*(%w+)"), line:match("^%s*(.-)%s*$"), line:match("(.*) (.*) (.*)x?$"),
  ("x"):rep(256):match("(%w+)%s*=%s*(%w+)")

return ("abc"):gsub("%w", { a = 1, b = false }), ("abc"):gsub("", "-"), ("a.b"):gsub("%.", "%%"),
  ("hello world"):gsub("(o)(.)", function(a, b) return b .. a end, 1), ("abc"):gsub("()b", "%1"),
  ("a+b"):find("+", 1, true), ("abab"):find("ab", -2), ("abc"):find("", 10), ("abc"):gmatch(".", 3)()

local counts = {}
for class in ("acdglpsuwxzACDGLPSUWXZ"):gmatch(".") do
  counts[class] = {}
  for byte = 0, 255 do counts[class][byte] = string.char(byte):find("%" .. class) end
end
return counts

return ("%5.2f|%-5d|%x|%g|%c|%%|%s|%s|%q|%q|%10.3s|%a"):format(1.005, 7, 255, 1e20, 65, nil, true, "a\n\0", 1, "abcdef", 1)

return "10" + 5, "0x10" * 1, 7 // 2, 7 % -3, 1 << 62, math.maxinteger + 1, tonumber("z", 36),
  tonumber(" 1e2 "), tonumber("1 2"), math.ult(1, -1), ("abc"):find("b", math.mininteger),
  ("abc"):match("b", math.maxinteger), table.move({ 1, 2, 3 }, 1, 3, 2)
