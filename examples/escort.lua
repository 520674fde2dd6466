-- Bring the guide east, to x = 40. The guide follows whoever calls, and can be downed and revived.
game.on("joined", function(event)
  if event.player ~= "guide" and game.get("players.guide.bot") == nil then
    game.bot_add("idle", nil, nil, "guide")
  end
end)

game.on("round_ended", function()
  game.bot_goal("guide")
end)

game.command("come", "have the guide follow you", function(player)
  game.bot_goal("guide", "follow", player)
end)

game.on("died", function(event)
  if event.player == "guide" then
    game.abandon()
  end
end)

game.every(0.5, function()
  if game.get("players.guide.state") == "alive" and game.get("players.guide.x") >= 40 then
    game.win("players")
  end
end)
