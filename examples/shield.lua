-- A knockdown shield: the downed block hits from the front, until it has taken all that it can.
local STRENGTH = 60
local HALF_WIDTH = 60 -- Degrees to each side of the way that they face.

local function set_shield(player, strength)
  game.memory["shield_" .. player] = strength
  game.line(player, strength and string.format("Shield: %.0f", strength))
end

-- The memory outlasts a round, so every way in which a down can end must take the shield away.
local function drop_shield(player)
  if game.memory["shield_" .. player] then set_shield(player, nil) end
end

game.on("downed", function(event) set_shield(event.player, STRENGTH) end)
for _, name in ipairs({ "revived", "died", "respawned", "joined" }) do
  game.on(name, function(event)
    if game.get("players." .. event.player .. ".state") ~= "downed" then drop_shield(event.player) end
  end)
end
game.on("round_ended", function()
  for _, player in ipairs(game.players()) do drop_shield(player) end
end)

game.before("damage", function(hit)
  local strength = game.memory["shield_" .. hit.target]
  if strength and hit.angle and hit.angle <= HALF_WIDTH then
    local blocked = math.min(hit.amount, strength)
    hit.amount = hit.amount - blocked
    set_shield(hit.target, strength - blocked)
  end
end)
