game.before("revive", function(try) return false, "not yet, " .. try.by end)
