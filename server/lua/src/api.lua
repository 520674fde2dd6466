-- The `game` table, and the two ways in: running a script's file, and calling one of its handlers.

local library, meter, forget_cursors, declare, declarations, functions = ...

-- These are set only while a handler runs. `bridge` calls into the game.
local bridge, loaded, is_loaded

local function ask(name, ...)
  if not bridge then
    error("the game can be read and changed only inside a handler, such as that of `game.on`")
  end
  return bridge(name, ...)
end

-- Anything that a script could change and that outlasts a tick would be state that is not saved.
local function read_only(name, contents)
  return setmetatable({}, {
    __index = contents,
    __newindex = function() error("`" .. name .. "` cannot be changed") end,
    contents = function() return contents end,
  })
end

-- Each entry of the memory is fetched when a handler first touches it, and stored when it ends.
local function load_entry(_, key)
  if not (is_loaded and is_loaded[key]) then
    local value = ask("recall", key)
    loaded[key], is_loaded[key] = value, true
  end
  return loaded[key]
end

local memory = setmetatable({}, {
  __index = load_entry,
  __newindex = function(_, key, value)
    load_entry(nil, key)
    loaded[key] = value
  end,
  contents = function()
    for _, key in ipairs(ask("keys")) do
      load_entry(nil, key)
    end
    return loaded
  end,
})

local game = { memory = memory }
for _, name in ipairs(declarations) do
  game[name] = function(...)
    if bridge then
      error("`game." .. name .. "` belongs at the top of the file, outside any handler")
    end
    declare(name, ...)
  end
end
for _, name in ipairs(functions) do
  game[name] = function(...) return ask(name, ...) end
end

function library.print(...)
  local words = table.pack(...)
  for at = 1, words.n do
    words[at] = library.tostring(words[at])
  end
  if bridge then
    bridge("print", table.concat(words, " "))
  end
end

library.math.random = game.random
library.game = game
getmetatable("").__index = library.string
for _, name in ipairs({ "game", "math", "string", "table" }) do
  library[name] = read_only(name, library[name])
end

local globals = setmetatable({}, { __index = library, contents = function() return library end })

local function run_file(file)
  bridge, loaded, is_loaded = nil, nil, nil
  for name in next, globals do
    globals[name] = nil
  end
  forget_cursors()
  return file(meter)
end

local function call(new_bridge, handler, ...)
  bridge, loaded, is_loaded = new_bridge, {}, {}
  forget_cursors()
  local allowed, reason = handler(...)
  if next(is_loaded) == nil then
    return allowed, reason
  end
  return allowed, reason, is_loaded, loaded
end

return globals, run_file, call
