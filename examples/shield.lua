-- A knockdown shield: the downed block hits from the front, until it has taken all that it can.
local STRENGTH = 60
local HALF_WIDTH = 60 -- Degrees to each side of the way that they face.

local function set_shield(player, strength)
  game.memory["shield_" .. player] = strength
  game.line(player, strength and string.format("Shield: %.0f", strength))
end

game.on("downed", function(event) set_shield(event.player, STRENGTH) end)
game.on("revived", function(event) set_shield(event.player, nil) end)
game.on("died", function(event) set_shield(event.player, nil) end)

game.before("damage", function(hit)
  local strength = game.memory["shield_" .. hit.target]
  if strength and hit.angle and hit.angle <= HALF_WIDTH then
    local blocked = math.min(hit.amount, strength)
    hit.amount = hit.amount - blocked
    set_shield(hit.target, strength - blocked)
  end
end)
