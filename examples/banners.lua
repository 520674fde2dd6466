-- Banners for beacons: the dead drop a banner, and a teammate must carry one to a pad to call anyone back.
game.on("died", function(event)
  local path = "players." .. event.player
  local x, y, z = game.get(path .. ".x"), math.max(game.get(path .. ".y"), 0), game.get(path .. ".z")
  game.place("banner", x, y, z)
  game.mark(game.get(path .. ".team"), "Banner", x, y, z)
end)

game.on("picked_up", function(event)
  if event.item == "banner" then
    game.unmark(game.get("players." .. event.player .. ".team"), "Banner")
  end
end)

game.before("action", function(it)
  if it.action == "beacon" and game.get("players." .. it.by .. ".items.banner") == 0 then
    return false, "Fetch a banner first"
  end
end)

game.on("beacon_started", function(event) game.memory["caller_of_" .. event.player] = event.by end)
game.on("beacon_interrupted", function(event) game.memory["caller_of_" .. event.player] = nil end)

game.on("respawned", function(event)
  local caller = game.memory["caller_of_" .. event.player]
  game.memory["caller_of_" .. event.player] = nil
  if caller then game.take(caller, "banner") end
end)
