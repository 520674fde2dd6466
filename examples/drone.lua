-- A medic's drone: once a medic has begun a revive, the drone finishes it and they can fight on.
local SECONDS = 6
local RECHARGE_SECONDS = 20

game.on("revive_started", function(event)
  local is_medic = game.get("players." .. event.by .. ".class") == "medic"
  if is_medic and event.by ~= event.player and not game.memory["drone_out_" .. event.by] then
    game.memory["drone_out_" .. event.by] = true
    game.start_revive(event.player, event.by, SECONDS)
    game.after(SECONDS + RECHARGE_SECONDS, "recharge", event.by)
  end
end)

game.timer("recharge", function(medic)
  game.memory["drone_out_" .. medic] = nil
  game.tell(medic, "Your drone is ready")
end)

-- A timer ends with its round, and the memory does not.
game.on("respawned", function(event)
  game.memory["drone_out_" .. event.player] = nil
  game.cancel("recharge", event.player)
end)
