-- Measures how far apart the two closest players are.
game.command("gap", "measure", function()
  local least = math.huge
  local all = game.players()
  for i = 1, #all do
    for j = i + 1, #all do
      local a, b = game.get("players." .. all[i]), game.get("players." .. all[j])
      least = math.min(least, math.sqrt((a.x - b.x) ^ 2 + (a.z - b.z) ^ 2))
    end
  end
  game.memory.gap = least
end)
