-- Banners for beacons: the dead drop a banner, and calling anyone back at a pad uses one up.
local function get(player, key) return game.get("players." .. player .. "." .. key) end

game.on("died", function(event)
  local name = event.player
  local spot = { team = get(name, "team"), x = get(name, "x"), y = math.max(get(name, "y"), 0), z = get(name, "z") }
  game.memory["banner_of_" .. name] = spot
  game.place("banner", spot.x, spot.y, spot.z)
  game.mark(spot.team, name .. "'s banner", spot.x, spot.y, spot.z)
end)

local function unmark(name)
  local spot = game.memory["banner_of_" .. name]
  game.memory["banner_of_" .. name] = nil
  if spot then game.unmark(spot.team, name .. "'s banner") end
end
game.on("respawned", function(event) unmark(event.player) end)

-- Anyone can take a banner, an enemy too.
game.on("picked_up", function(event)
  local x, z = get(event.player, "x"), get(event.player, "z")
  for _, name in ipairs(event.item == "banner" and game.players() or {}) do
    local spot = game.memory["banner_of_" .. name]
    if spot and math.abs(spot.x - x) + math.abs(spot.z - z) < 4 then unmark(name) end
  end
end)

game.before("action", function(it)
  if it.action == "beacon" and get(it.by, "items.banner") == 0 then return false, "Fetch a banner first" end
end)

-- It is paid as the call begins, so that it cannot be dropped just before the end.
game.on("beacon_started", function(event) game.take(event.by, "banner") end)
game.on("beacon_interrupted", function(event) game.give(event.by, "banner") end)
