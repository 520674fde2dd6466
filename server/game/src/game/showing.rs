//! What the host may ask of a game. `view/` works out the answers.

use super::Game;
use crate::action::{Facts, Offers};
use crate::config::WorldConfig;
use crate::hook::{ChatCommand, PlayerState, State, Topic};
use crate::life::{Bot, Player, Watching};
use crate::ring;
use crate::tick::Command;
use crate::view::{self, Census, Parts, Revisions, Scene};
use crate::world::{Survey, TilePos};
use secondwind_protocol::hud::{Card, ClosingRing, Lobby, NpcCard, Round, Status};
use secondwind_protocol::state::NoSuchPath;
use secondwind_protocol::{
    Blocks, ColumnPos, DVec3, EntityId, EntityState, Name, OwnBody, RoundStatus, Tick,
};
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Arc;

impl Game {
    /// The latest tick that has run.
    pub fn now(&self) -> Tick {
        self.now
    }

    /// The world being played.
    pub fn config(&self) -> &Arc<WorldConfig> {
        &self.config
    }

    /// The id of a player who has ever joined.
    pub fn player_id(&self, name: &str) -> Option<EntityId> {
        Some(self.field.players.named(name)?.entity())
    }

    /// Whether an NPC goes by this name, or will in a later stage.
    pub fn is_tag(&self, name: &str) -> bool {
        self.npcs.has_tag(&self.config, name)
    }

    /// The players whom the server is to play, lowest id first.
    pub fn bots(&self) -> impl Iterator<Item = (EntityId, &Name, &Bot)> {
        let present = self.field.players.present();
        present.filter_map(|player| Some((player.id().entity(), player.name(), player.bot()?)))
    }

    /// How the server is to play a player, if it is to.
    pub fn bot(&self, id: EntityId) -> Option<&Bot> {
        self.field.players.get(id)?.bot()
    }

    /// Whether a bot has this name for its own, in any capitals.
    pub fn is_name_of_bot(&self, name: &str) -> bool {
        self.bots().any(|(_, other, bot)| !bot.is_stand_in() && other.eq_ignore_ascii_case(name))
    }

    /// Each player who may have gone down or got up since [`Game::take_changes`], with their name
    /// if they are down now. Until that is first called, every downed player is listed.
    pub fn unsaved_downs(&self) -> impl Iterator<Item = (EntityId, Option<&Name>)> {
        self.field.players.unsaved().map(|(id, player)| {
            (
                id.entity(),
                player.filter(|player| player.state().open_down().is_some()).map(Player::name),
            )
        })
    }

    /// A column as clients are sent it, or `None` beyond the border.
    pub fn column(&self, at: ColumnPos) -> Option<Arc<[u8]>> {
        let terrain = &self.field.terrain;
        terrain.has_column(at).then(|| terrain.compressed(at))
    }

    /// A column as the map has it, compressed, if play has changed it.
    pub fn unplayed_column(&self, at: ColumnPos) -> Option<Vec<u8>> {
        self.field.terrain.unplayed(at)
    }

    /// Who may follow whom.
    pub fn watching(&self) -> Watching<'_> {
        Watching::new(&self.field, &self.config, self.now)
    }

    /// The terrain as players see it.
    pub fn blocks(&self) -> &impl Blocks {
        &self.field.terrain
    }

    /// A player's own body, with no count of inputs yet.
    pub fn own_body(&self, id: EntityId) -> Option<OwnBody> {
        Some(view::entities::own_body(self.parts(), self.field.players.get(id)?))
    }

    /// Everything that can be seen, lowest id first within each kind. Limbo is out of sight.
    pub fn entities(&self) -> impl Iterator<Item = EntityState> {
        view::entities::visible(self.parts())
    }

    /// The director's pressure as a share of its peak, if the world has a director.
    pub fn pressure(&self) -> Option<f64> {
        view::scene::pressure(self.parts())
    }

    /// What only this player is told about themselves.
    pub fn status(&self, id: EntityId) -> Option<Status> {
        Some(view::hud::status(self.parts(), self.field.players.get(id)?))
    }

    /// The tick on which a player's breath runs out, while their head is under water.
    pub fn breath_ends(&self, id: EntityId) -> Option<Tick> {
        let body = self.field.players.get(id)?.body_in_world()?;
        body.breath_ends(self.now, &self.config.rules.hazards)
    }

    /// What the next tick would answer to players' requests, if nothing changed before it.
    pub fn offers(&self) -> Offers<'_> {
        Offers::new(
            Facts::of_next_tick(&self.config, self.now, &self.field, &self.combat),
            self.foresight.offers(),
        )
    }

    /// Every player who is online or in the world, as their own team knows them, lowest id first.
    pub fn cards(&self) -> impl Iterator<Item = Card> {
        view::hud::cards(self.parts()).map(|(_, derive)| derive())
    }

    /// The players of [`Self::cards`], each with a function that derives their card.
    pub fn lazy_cards(&self) -> impl Iterator<Item = (EntityId, impl FnOnce() -> Card)> {
        view::hud::cards(self.parts())
    }

    /// Which players' cards and statuses are as they were.
    pub fn revisions(&self) -> Revisions<'_> {
        Revisions::new(&self.field)
    }

    /// Every NPC that has a tag, lowest id first.
    pub fn npc_cards(&self) -> impl Iterator<Item = NpcCard> {
        let tagged = self.npcs.iter().filter(|npc| npc.tag().is_some());
        tagged.map(|npc| view::hud::npc_card(self.parts(), npc))
    }

    /// The round as it is for everyone, and each team's lives where there is a pool.
    pub fn round(&self) -> (Round, BTreeMap<Name, u32>) {
        view::round::describe(self.parts())
    }

    /// How many more players would get a place, now or when the next round starts. `None` if there
    /// is no limit.
    pub fn free_places(&self) -> Option<u32> {
        view::round::free_places(self.parts())
    }

    /// The names of the players who are online, or have a body or a place kept for them.
    pub fn present_names(&self) -> impl Iterator<Item = &Name> {
        self.field.players.present().map(Player::name)
    }

    /// How the round stands, without the cost of describing it.
    pub fn round_status(&self) -> RoundStatus {
        view::round::status(self.parts()).0
    }

    /// Whether a team is out of the round.
    pub fn is_wiped(&self, team: &str) -> bool {
        self.field.scoreboard.is_wiped(team)
    }

    /// Whether the lobby is open.
    pub fn is_in_lobby(&self) -> bool {
        self.field.scoreboard.is_in_lobby(&self.config.rules)
    }

    /// The lobby, while it is open.
    pub fn lobby(&self) -> Option<Lobby> {
        view::lobby::describe(self.parts())
    }

    /// The phase that the ring is in, while there is one.
    pub fn ring(&self) -> Option<ClosingRing> {
        ring::current(&self.field.scoreboard, &self.config, self.now)
    }

    /// For each team, the members who have asked its bots to stay with them.
    pub fn leaders(&self) -> BTreeMap<Name, Vec<EntityId>> {
        view::hud::leaders(self.parts())
    }

    /// The whole state as JSON, but for blocks.
    pub fn state(&self) -> Value {
        let mut state = view::paths::whole(self.parts());
        if let Some(Ok(memory)) = self.hooks.memory().lookup("memory").filter(|_| self.has_hooks())
        {
            state["memory"] = memory;
            if let left_out @ 1.. = self.hooks.memory().left_out() {
                state["memory_left_out"] = left_out.into();
            }
        }
        state
    }

    /// The value at a state path, such as `players.ana.health` or `blocks.10,64,10`.
    pub fn lookup(&self, path: &str) -> Result<Value, NoSuchPath> {
        if path.split('.').next() == Some("offers") {
            return view::offers::lookup(self.parts(), &self.offers(), path);
        }
        self.hooks.memory().lookup(path).unwrap_or_else(|| view::paths::lookup(self.parts(), path))
    }

    /// The position inside the world that is nearest to any place at all.
    pub fn confine(&self, place: DVec3) -> DVec3 {
        self.field.terrain.confine(place)
    }

    /// The main facts about a player who has ever joined.
    pub fn player(&self, name: &str) -> Option<PlayerState> {
        self.parts().player(name)
    }

    /// The state of every player who is online, or has a body or a place kept for them.
    pub fn players(&self) -> Vec<PlayerState> {
        self.parts().players()
    }

    /// The line of text on a player's HUD, if they have one.
    pub fn line(&self, id: EntityId) -> Option<&String> {
        self.field.players.get(id)?.choices().line.as_ref()
    }

    /// Whether it has hooks.
    pub fn has_hooks(&self) -> bool {
        !self.hooks.is_empty()
    }

    /// The commands that the latest tick carried out, for operators and for hooks.
    pub fn commands(&self) -> &[Command] {
        self.outbox.commands()
    }

    /// The kinds of decision that a hook changed or refused in the latest tick.
    pub fn overruled(&self) -> &[Topic] {
        self.hooks.overruled()
    }

    /// The chat commands that the hooks declare.
    pub fn chat_commands(&self) -> impl Iterator<Item = &ChatCommand> {
        self.hooks.chat_commands()
    }

    /// Whether a line of chat is one of [`Game::chat_commands`].
    pub fn is_chat_command(&self, line: &str) -> bool {
        self.hooks.has_command(line)
    }

    /// Totals for the world, or for one player if there is such a player.
    pub fn stats(&self, player: Option<&str>) -> Option<Value> {
        let players = &self.field.players;
        match player {
            Some(name) => Some(players[players.named(name)?].stats().describe()),
            None => Some(self.outbox.totals().describe()),
        }
    }

    /// What a map shows now, but for the terrain: see [`Game::survey`].
    pub fn scene(&self) -> Scene {
        view::scene::take(self.parts(), self.hooks.total_failures())
    }

    /// The data needed to draw a tile, or `None` beyond the border. No column is loaded.
    pub fn survey(&self, at: TilePos) -> Option<Survey> {
        self.field.terrain.survey(at)
    }

    /// Counts everything. It is cheap enough to do on every tick of a small game.
    pub fn census(&self) -> Census {
        view::census::take(self.parts())
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            config: &self.config,
            now: self.now,
            field: &self.field,
            npcs: &self.npcs,
            projectiles: self.combat.projectiles(),
            totals: self.outbox.totals(),
        }
    }
}
