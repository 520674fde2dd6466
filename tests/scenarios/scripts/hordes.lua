game.before("attack", function(it)
  if it.item == "sword" then return false, "No swords here" end
  if it.by == "tame" then return false end
end)

game.before("wave", function(wave)
  game.memory.asked = (game.memory.asked or 0) + 1
  if game.memory.asked == 1 then return false end
  wave.count = wave.count * 2.9
end)

game.timer("bell", function(who)
  game.say("bell for " .. who)
  game.cancel("bell")
end)
game.command("ring", "", function(player)
  game.after(1, "bell", "one")
  game.after(1, "bell", "two")
  game.after(1, "bell", "three")
  game.cancel("bell", "one")
end)

game.command("ambush", "", function()
  local spot = game.hidden_spot(4, 10)
  game.summon("dummy", spot.x, spot.y, spot.z, "lurker")
end)
