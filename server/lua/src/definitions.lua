---@meta
-- Secondwind's API, for the Lua language server. `secondwind init` writes it, and no game runs it.

---@class game
---@field memory table<string, any> Saved, restored and replayed with the game. Use it inside handlers.
game = {}

---@class decision.damage
---@field target string
---@field amount number May be changed.
---@field cause string May be changed.
---@field by? string
---@field zone string May be changed.
---@field angle? number Degrees from straight ahead of the target that it came from.

---@param name "damage"
---@param handler fun(decision: decision.damage): boolean?, string?
function game.before(name, handler) end

---@class decision.lethal
---@field player string
---@field amount number
---@field cause string
---@field by? string
---@field outcome "down"|"die"|"survive" May be changed.

---@param name "lethal"
---@param handler fun(decision: decision.lethal): boolean?, string?
function game.before(name, handler) end

---@class decision.revive
---@field player string
---@field by string
---@field method "channel"|"item"|"skill"|"gravestone"|"self"
---@field seconds number May be changed.

---@param name "revive"
---@param handler fun(decision: decision.revive): boolean?, string?
function game.before(name, handler) end

---@class decision.action
---@field action "dig"|"treat"|"finish"|"beacon"|"drag"|"pin"|"free"
---@field player? string
---@field by string
---@field item? string
---@field seconds number May be changed.

---@param name "action"
---@param handler fun(decision: decision.action): boolean?, string?
function game.before(name, handler) end

---@class decision.stand_up
---@field player string
---@field method? string That of the revive, or nil for a respawn.
---@field health number May be changed.
---@field x number May be changed.
---@field y number May be changed.
---@field z number May be changed.

---@param name "stand_up"
---@param handler fun(decision: decision.stand_up): boolean?, string?
function game.before(name, handler) end

---@class decision.target
---@field npc string
---@field player string May be changed.

---@param name "target"
---@param handler fun(decision: decision.target): boolean?, string?
function game.before(name, handler) end

---@class decision.round_end
---@field reason string
---@field team? string The winner, or nil for a round that is failed. May be changed.

---@param name "round_end"
---@param handler fun(decision: decision.round_end): boolean?, string?
function game.before(name, handler) end

---@class decision.attack
---@field by string
---@field target? string A player's shot has none.
---@field item? string A player's weapon.

---@param name "attack"
---@param handler fun(decision: decision.attack): boolean?, string?
function game.before(name, handler) end

---@class decision.wave
---@field kind string
---@field count integer May be changed.

---@param name "wave"
---@param handler fun(decision: decision.wave): boolean?, string?
function game.before(name, handler) end

---Calls the handler again and again, this many seconds apart.
---@param seconds number
---@param handler fun()
function game.every(seconds, handler) end

---Declares a timer, for `game.after` to start.
---@param name string
---@param handler fun(data: any)
function game.timer(name, handler) end

---Starts a timer, which ends with the round. Its handler is given the data.
---@param seconds number
---@param name string
---@param data? any
function game.after(seconds, name, data) end

---Stops the waiting timers of this name: all of them, or those that were given this data.
---@param name string
---@param data? any
function game.cancel(name, data) end

---States something that must hold at the end of every tick. Return false and a reason if it does not.
---@param name string
---@param handler fun(): boolean?, string?
function game.invariant(name, handler) end

---Lets any player type `/name words` in chat.
---@param name string
---@param help string
---@param handler fun(player: string, words: string[])
function game.command(name, help, handler) end

---The value at a state path, such as `players.ana.health`, or nil.
---@param path string
---@return any
function game.get(path) end

---The names of the players who are present, or of those in one team.
---@param team? string
---@return string[]
function game.players(team) end

---Like `math.random`, by the world's seed.
---@param low? integer
---@param high? integer
---@return number
function game.random(low, high) end

---Puts items in a player's inventory.
---@param player string
---@param item string
---@param count? integer
function game.give(player, item, count) end

---Takes items out of a player's inventory.
---@param player string
---@param item string
---@param count? integer
function game.take(player, item, count) end

---Puts a player's items on the ground.
---@param player string
---@param item string
---@param count? integer
function game.drop(player, item, count) end

---Deals ordinary damage.
---@param who string
---@param amount number
---@param cause? string
---@param zone? string
---@param by? string
function game.damage(who, amount, cause, zone, by) end

---Restores health.
---@param who string
---@param amount number
function game.heal(who, amount) end

---Sets health. An NPC's may be more than its kind starts with.
---@param who string
---@param amount number
function game.health(who, amount) end

---Kills outright.
---@param who string
function game.kill(who) end

---Deletes a body.
---@param who string
function game.remove(who) end

---Stands a downed player up.
---@param player string
function game.revive(player) end

---Brings a dead player back at once.
---@param player string
function game.respawn(player) end

---Moves a player or an NPC.
---@param who string
---@param x number
---@param y number
---@param z number
function game.tp(who, x, y, z) end

---Adds an NPC.
---@param kind string
---@param x number
---@param y number
---@param z number
---@param tag? string
function game.summon(kind, x, y, z, tag) end

---A place that no player can see, from which an NPC could walk to one, or nil.
---@param near number
---@param far number
---@return { x: number, y: number, z: number }?
function game.hidden_spot(near, far) end

---Makes an effect last for this long. With 0 it ends.
---@param who string
---@param name string
---@param seconds number
function game.effect(who, name, seconds) end

---Starts a revive that leaves the rescuer's hands free.
---@param player string
---@param by string
---@param seconds number
function game.start_revive(player, by, seconds) end

---Sets the time that a downed player has left.
---@param player string
---@param seconds number
function game.bleed_out(player, seconds) end

---Sets how often a player has gone down in this life.
---@param player string
---@param count integer
function game.downs(player, count) end

---Puts new items on the ground.
---@param item string
---@param x number
---@param y number
---@param z number
---@param count? integer
function game.place(item, x, y, z, count) end

---Marks a place for a team, whose bots go there.
---@param team string
---@param label string
---@param x number
---@param y number
---@param z number
function game.mark(team, label, x, y, z) end

---Takes a team's marker away.
---@param team string
---@param label string
function game.unmark(team, label) end

---Sends the present phase's waves now.
function game.wave() end

---Changes one block.
---@param x number
---@param y number
---@param z number
---@param block string
function game.setblock(x, y, z, block) end

---Changes every block of a box.
---@param x number
---@param y number
---@param z number
---@param x2 number
---@param y2 number
---@param z2 number
---@param block string
function game.fill(x, y, z, x2, y2, z2, block) end

---Joins a player whom the server plays.
---@param behaviour? "idle"|"wander"|"fighter"|"medic"|"squad"|"chaos"|"griefer" The default is `squad`.
---@param team? string
---@param skill? string `weak`, `normal`, `strong`, or seconds and degrees, as in `0.4/2.5`.
---@param name? string The default is the first of `bot1`, `bot2` and so on that is free.
function game.bot_add(behaviour, team, skill, name) end

---Takes a bot out of the game.
---@param name string
function game.bot_remove(name) end

---Says where a bot is wanted: `"follow", who`, `"goto", x, y, z`, `"hold"`, or `"fetch", item` and
---perhaps a player to bring it to. With no goal, the bot's behaviour decides again.
---@param name string
---@param goal? "follow"|"goto"|"hold"|"fetch"|"none"
---@param ... string|number
function game.bot_goal(name, goal, ...) end

---Puts a player in a team.
---@param player string
---@param team string
function game.team(player, team) end

---Gives a player a class.
---@param player string
---@param class string
function game.class(player, class) end

---Allows revives, or stops them after the warning.
---@param on boolean
function game.revives(on) end

---Adds to a team's pool of lives.
---@param team string
---@param count? integer
function game.lives(team, count) end

---Reaches the next checkpoint.
function game.stage() end

---Ends the round as a win for a team.
---@param team string
function game.win(team) end

---Fails the round.
function game.abandon() end

---Says something to everyone.
---@param text string|number
function game.say(text) end

---Says something to one player.
---@param player string
---@param text string|number
function game.tell(player, text) end

---Shows words across one player's screen. With the text alone, it is everyone's.
---@overload fun(text: string|number)
---@param player string
---@param text string|number
function game.banner(player, text) end

---Keeps a line on a player's HUD. With no text, it takes it away.
---@param player string
---@param text? string|number
function game.line(player, text) end
