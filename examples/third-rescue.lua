-- Every third rescue of a round earns the team a life. Anyone can ask how many there have been.
local RESCUES_FOR_A_LIFE = 3

game.on("round_started", function()
  game.memory.rescues = 0
end)

game.on("revived", function(event)
  if event.by == nil or event.by == event.player then
    return
  end
  game.memory.rescues = (game.memory.rescues or 0) + 1
  if game.memory.rescues % RESCUES_FOR_A_LIFE == 0 then
    game.lives(game.get("players." .. event.by .. ".team"), 1)
    game.banner(event.by .. " has earned the team a life")
  end
end)

game.command("rescues", "how many rescues there have been", function(player)
  game.tell(player, "Rescues this round: " .. (game.memory.rescues or 0))
end)
