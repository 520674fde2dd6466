-- The revived get up with empty hands, and have to pick their weapon up again.
game.on("revived", function(event)
  local weapon = game.get("players." .. event.player .. ".holding")
  if weapon ~= "none" then
    game.drop(event.player, weapon)
    game.banner(event.player, "You dropped your " .. weapon)
  end
end)
