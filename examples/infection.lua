-- Infection: one player turns, and whoever dies joins them. Any survivor wins by outlasting the clock.
game.on("round_started", function()
  game.banner("One of you is infected")
  game.after(10, "outbreak")
end)

game.timer("outbreak", function()
  local survivors = game.players("survivors")
  if #survivors > 1 and #game.players("infected") == 0 then
    game.kill(survivors[game.random(#survivors)])
  end
end)

game.on("died", function(event)
  game.team(event.player, "infected")
  game.respawn(event.player)
end)

game.before("stand_up", function(up)
  if game.get("players." .. up.player .. ".team") == "infected" then
    up.health = 60
    game.banner(up.player, "You are infected: hunt the survivors")
  end
end)

game.on("respawned", function()
  if #game.players("survivors") == 0 then
    game.win("infected")
  end
end)

game.before("round_end", function(ending)
  if ending.reason == "time_limit" then
    ending.team = "survivors"
  end
end)
