//! The game as rows to be stored, and back; and playing on under rules that have changed.

use super::Game;
use super::foresight::Foresight;
use crate::combat::Combat;
use crate::config::{Landscape, Relief, WorldConfig};
use crate::entity::Ids;
use crate::hook::{HookSet, Memory};
use crate::life::{Down, Player, Playfield, place, presence};
use crate::npc::{self, Npc, Npcs};
use crate::round;
use crate::save::{RestoreError, RowKind, Save, v1};
use crate::scoreboard::Scoreboard;
use crate::tick::{Context, Outbox, Stats};
use crate::world::GroundItem;
use glam::DVec3;
use secondwind_protocol::{BlockPos, EntityId, Name, Tick, movement};
use std::collections::BTreeSet;
use std::sync::Arc;

/// The highest that a save may have. Each leaves room to count on from it.
const LAST_TICK: Tick = Tick(1 << 53);
const LAST_ID: u32 = u32::MAX - (1 << 24);
/// No world has a border as far out as this.
const FARTHEST: i32 = 2_000_000;

impl Game {
    /// The rows that have changed since the last call. They all hold the state of this one tick.
    pub fn take_changes(&mut self) -> Save {
        let mut save = Save::default();
        save.put(RowKind::World, "world", Some(&self.world_row()));
        for player in self.field.players.take_changes() {
            save.put(RowKind::Player, player.id().entity().0, Some(&player.to_row()));
        }
        for id in self.field.players.take_deleted() {
            save.set(RowKind::Player, id.entity().0.to_string(), None);
        }
        for (id, npc) in self.npcs.take_changes() {
            save.put(RowKind::Npc, id.entity().0, npc.map(Npc::to_row).as_ref());
        }
        for (id, item) in self.field.ground.take_changes() {
            save.put(RowKind::Item, id.entity().0, item.map(GroundItem::to_row).as_ref());
        }
        for (key, value) in self.hooks.memory_mut().take_changes() {
            save.put(RowKind::Memory, key, value);
        }
        for place in self.field.terrain.take_unsaved() {
            let edits = self.field.terrain.edited().get(&place);
            save.put_section(place, edits.map(|edits| edits.cells().collect()));
        }
        let placed = Some(self.placed_row());
        if placed != self.saved_placed {
            save.put(RowKind::Placed, "placed", placed.as_ref());
            self.saved_placed = placed;
        }
        save
    }

    /// Every row.
    pub fn save(&self) -> Save {
        let mut save = Save::default();
        save.put(RowKind::World, "world", Some(&self.world_row()));
        for player in self.field.players.everyone() {
            save.put(RowKind::Player, player.id().entity().0, Some(&player.to_row()));
        }
        for npc in self.npcs.iter() {
            save.put(RowKind::Npc, npc.id().entity().0, Some(&npc.to_row()));
        }
        for item in self.field.ground.iter() {
            save.put(RowKind::Item, item.id().entity().0, Some(&item.to_row()));
        }
        for (key, value) in self.hooks.memory().entries() {
            save.put(RowKind::Memory, key, Some(value));
        }
        for (&place, edits) in self.field.terrain.edited() {
            save.put_section(place, Some(edits.cells().collect()));
        }
        save.put(RowKind::Placed, "placed", Some(&self.placed_row()));
        save
    }

    pub(super) fn world_row(&self) -> v1::World {
        v1::World {
            seed: self.config.seed.bits(),
            terrain: terrain_row(&self.config),
            tick: self.now,
            last_id: self.ids.last(),
            aim: self.combat.rng().clone(),
            round: self
                .field
                .scoreboard
                .to_row(self.npcs.kills().clone(), self.npcs.respawn_rows()),
            stats: self.outbox.totals().to_row(),
            memory: serde_json::Map::new(),
            replaced_seed: self.replaced_seed,
            dice: self.dice,
        }
    }

    fn placed_row(&self) -> v1::Placed {
        v1::Placed {
            spawns: self.npcs.placed().to_vec(),
            supplies: self.field.ground.placed().to_vec(),
        }
    }

    /// Plays on from a save, or starts afresh from an empty one. The people who were online leave.
    pub fn restore(config: Arc<WorldConfig>, save: &Save) -> Result<Self, RestoreError> {
        let damaged = |why| RestoreError::damaged(RowKind::World, "world", why);
        let Some((_, row)) = save.read::<v1::World>(RowKind::World).next().transpose()? else {
            let has_game_rows = save.rows().next().is_some();
            return if has_game_rows {
                Err(damaged("it is missing"))
            } else {
                Ok(Self::new(config))
            };
        };
        let config = with_seed_in_play(config, row.seed, row.replaced_seed);
        check_same_terrain(row.seed, &row.terrain, &config)?;
        if row.tick > LAST_TICK
            || row.last_id > LAST_ID
            || row.round.progress.stage > LAST_ID as usize
        {
            return Err(damaged("its tick, last id or stage is impossible"));
        }
        let memory =
            save.read(RowKind::Memory).map(|row| row.map(|(key, it)| (key.to_owned(), it)));
        let scoreboard = Scoreboard::from_row(&row.round, row.tick);
        let mut game = Self {
            now: row.tick,
            ids: Ids::after(row.last_id),
            outbox: Outbox::with_totals(Stats::from_row(row.stats)),
            field: Playfield { scoreboard, ..Playfield::new(config.clone()) },
            npcs: Npcs::from_row(row.round),
            combat: Combat::new(row.aim),
            hooks: HookSet::new(Memory::restore(memory.collect::<Result<_, _>>()?, row.memory)),
            foresight: Foresight::default(),
            replaced_seed: row.replaced_seed,
            dice: row.dice,
            saved_placed: None,
            cut_off: Vec::new(),
            config,
        };
        for section in save.sections() {
            let (place, section) = section?;
            game.field.terrain.restore(place, section);
        }
        restore_entities(&mut game.field, &mut game.npcs, save, row.last_id)?;
        if let Some((_, placed)) = save.read::<v1::Placed>(RowKind::Placed).next().transpose()? {
            game.npcs.restore_placed(placed.spawns);
            game.field.ground.restore_placed(placed.supplies);
        } else {
            game.npcs.infer_placed(&game.config.spawns);
            game.field.ground.infer_placed(&game.config.supplies);
        }
        game.fit_to_rules();

        game.cut_off = game.field.players.people().map(|it| it.name().clone()).collect();
        let (field, _, _, _, ref mut ctx) = game.parts_mut();
        round::duel::call_off(field, ctx);
        for id in field.players.people().map(Player::id).collect::<Vec<_>>() {
            // They did not choose to leave, and cannot come back at once to defend themselves.
            field.players[id].end_fight();
            presence::disconnect(field, ctx, id);
        }
        // With nobody online the round waits, so this cannot end it.
        let _ = round::wipe::judge_consciousness(field, ctx);
        Ok(game)
    }

    /// The people who left because the game was restored.
    pub fn take_cut_off(&mut self) -> Vec<Name> {
        std::mem::take(&mut self.cut_off)
    }

    /// Checks that a save was made on the terrain of `config`, without restoring it.
    pub fn check_terrain(config: &Arc<WorldConfig>, save: &Save) -> Result<(), RestoreError> {
        // A damaged row is reported when the game is restored.
        let Some(Ok((_, row))) = save.read::<v1::World>(RowKind::World).next() else {
            return Ok(());
        };
        let config = with_seed_in_play(config.clone(), row.seed, row.replaced_seed);
        check_same_terrain(row.seed, &row.terrain, &config)
    }

    /// Checks that games of the world `old` could go on in the world `new`.
    pub fn check_reload(old: &WorldConfig, new: &WorldConfig) -> Result<(), RestoreError> {
        if new.name() != old.name() {
            return Err(RestoreError::OtherName);
        }
        check_same_terrain(old.seed.bits(), &terrain_row(old), new)
    }

    /// A fresh game of the same world, with no hooks yet. A seed that is given shapes its terrain
    /// and is its dice for good.
    pub fn afresh(&self, seed: Option<u64>) -> Result<Self, String> {
        let mut config = self.config.clone();
        let mut replaced_seed = self.replaced_seed;
        if let Some(seed) = seed {
            replaced_seed.get_or_insert(config.seed.bits());
            config = Arc::new(config.reseeded(seed).map_err(|why| format!("the seed: {why}"))?);
            config.validate().map_err(|why| format!("with seed {seed}, {why}"))?;
        }
        Ok(Self { replaced_seed, dice: seed, ..Self::new(config) })
    }

    /// What a change to `new` would not bring about at once in this game, each in a few words.
    pub fn deferred_changes(&self, new: &WorldConfig) -> Vec<&'static str> {
        let (old, Playfield { players, scoreboard, .. }) = (&*self.config, &self.field);
        let has_players = !players.holding_places().is_empty();
        let begun = |config| scoreboard.begun_phases(config).map(|it| (&it.spawns, &it.supplies));
        let has_other_health = |npc: &Npc| {
            new.npcs.get(&**npc.kind_name()).is_some_and(|kind| kind.health != npc.kind(old).health)
        };
        let changes = [
            (
                !begun(old).eq(begun(new)),
                "phases that have begun keep the NPCs and supplies that they began with",
            ),
            (
                has_players && !old.all_loadouts().eq(new.all_loadouts()),
                "players who have been issued a loadout keep it",
            ),
            (
                has_players && old.team_names() != new.team_names(),
                "players who are in a team stay in it",
            ),
            (self.npcs.iter().any(has_other_health), "NPCs that are alive keep their health"),
        ];
        changes.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }

    /// Plays on under new rules. Downs, timers and effects keep the terms that they began with.
    pub fn reconfigure(&mut self, config: Arc<WorldConfig>) -> Result<(), RestoreError> {
        let config = with_seed_in_play(config, self.config.seed.bits(), self.replaced_seed);
        Self::check_reload(&self.config, &config)?;
        self.field.terrain.reshape(config.clone());
        self.field.players.revise_all();
        self.config = config;
        self.fit_to_rules();

        let (field, npcs, _, _, ref mut ctx) = self.parts_mut();
        round::cycle::start_if_played(field, npcs, ctx);
        Ok(())
    }

    /// Lets go of what the world in force has no place for, and adds what is new in it.
    fn fit_to_rules(&mut self) {
        let (field, npcs, _, _, ref mut ctx) = self.parts_mut();
        for id in npcs.ids(|npc| !ctx.config.has_npc(npc.kind_name())) {
            npc::death::remove(npcs, field, ctx, id);
        }
        round::cycle::populate(field, npcs, ctx);
        round::cycle::release_the_waiting(field, ctx);
        free_the_walled_in(field, npcs, ctx);
    }
}

/// The border may have moved in, or a structure may have been built where a body stands.
fn free_the_walled_in(field: &mut Playfield, npcs: &mut Npcs, ctx: &Context) {
    let terrain = &field.terrain;
    let is_walled_in =
        |pos| movement::cells(pos).cells().any(|cell| terrain.ground(cell).is_solid());
    let is_stuck = |player: &&Player| match player.body_in_world() {
        Some(body) => is_walled_in(body.pos()),
        // Looking at the blocks would generate a column for each. They are looked at on joining.
        None => {
            !player.state().in_limbo()
                && !BlockPos::of(player.pos()).within_border(terrain.border())
        }
    };
    let stuck: Vec<_> =
        field.players.everyone().into_iter().filter(is_stuck).map(Player::id).collect();
    for id in npcs.ids(|npc| is_walled_in(npc.pos())) {
        if let Some(npc) = npcs.get_mut(id) {
            npc.relocate(terrain.nearest_safe(npc.pos()));
        }
    }
    for id in stuck {
        place::move_to_safety(field, ctx, id);
    }
}

fn restore_entities(
    field: &mut Playfield,
    npcs: &mut Npcs,
    save: &Save,
    last_id: u32,
) -> Result<(), RestoreError> {
    let mut seen = BTreeSet::new();
    let mut check = |kind, id: EntityId, pos: DVec3| {
        if id.0 <= last_id && seen.insert(id) && BlockPos::of(pos).within_border(FARTHEST) {
            return Ok(());
        }
        Err(RestoreError::damaged(kind, id.0, "its id or position is impossible"))
    };
    for row in save.read::<v1::Player>(RowKind::Player) {
        let (_, row) = row?;
        check(RowKind::Player, row.id, row.body.motion.pos)?;
        let down = field.players.restore(row).state().down();
        for (cell, block) in down.into_iter().flat_map(Down::overlays) {
            field.terrain.put_overlay(cell, block);
        }
    }
    for row in save.read::<v1::Npc>(RowKind::Npc) {
        let (_, row) = row?;
        check(RowKind::Npc, row.id, row.body.motion.pos)?;
        npcs.restore(row);
    }
    for row in save.read::<v1::Item>(RowKind::Item) {
        let (_, row) = row?;
        check(RowKind::Item, row.id, row.pos)?;
        field.ground.restore(row);
    }

    // From here on, every id of a player is trusted to find one.
    let opponents = field.players.present().filter_map(|player| player.state().opponent());
    let mut named = opponents.chain(npcs.iter().filter_map(Npc::target)).map(|id| id.entity());
    match named.find(|&id| field.players.get(id).is_none()) {
        Some(id) => Err(RestoreError::damaged(RowKind::Player, id.0, "it is missing")),
        None => Ok(()),
    }
}

/// A seed that a reset chose outlasts reloads and restarts, while the file keeps the one it had.
fn with_seed_in_play(
    config: Arc<WorldConfig>,
    seed: u64,
    replaced: Option<u64>,
) -> Arc<WorldConfig> {
    if replaced != Some(config.seed.bits()) {
        return config;
    }
    config.reseeded(seed).map_or(config, Arc::new)
}

fn terrain_row(config: &WorldConfig) -> v1::Terrain {
    let Landscape { kind, height, clearing } = config.terrain;
    let kind = match kind {
        Relief::Flat => v1::TerrainKind::Flat,
        Relief::Hills => v1::TerrainKind::Hills,
    };
    v1::Terrain { kind, height: height.get(), clearing: clearing.get() }
}

fn check_same_terrain(
    seed: u64,
    terrain: &v1::Terrain,
    config: &WorldConfig,
) -> Result<(), RestoreError> {
    let given = terrain_row(config);
    if seed == config.seed.bits() && *terrain == given {
        return Ok(());
    }
    let describe =
        |seed, terrain| format!("seed {seed} and terrain {}", serde_json::json!(terrain));
    Err(RestoreError::OtherTerrain {
        saved: describe(seed, terrain),
        given: describe(config.seed.bits(), &given),
    })
}
