local BOSS = "tank"
game.command("boss", "calls the boss", function() game.summon("dummy", 5.5, 64, 0.5, BOSS) end)
game.command("banish", "sends it away", function() game.kill(BOSS) end)
game.command("rest", "heals you", function(player) game.heal(player, 5) end)
game.on("damaged", function(event) game.memory.last_hit = event.target end)
game.before("damage", function(hit)
  if hit.target == BOSS then hit.amount = 1 end
end)
