//! Warnings about rules that work, but are likely to play badly.

use crate::config::{
    Concern, Id, OnStageChange, Rescuers, Rules, Seconds, SpendOn, Until, WhenAlone, WorldConfig,
};
use crate::world::Terrain;
use glam::DVec3;
use secondwind_protocol::path::Path;
use secondwind_protocol::{BlockPos, Ticks};
use serde::Serialize;
use std::sync::Arc;

/// Anything quicker is over before a player can react.
const REACTION_SECONDS: f64 = 1.0;
/// Nobody goes down this often in one round or life.
const ENDLESS_CHARGES: u32 = 10;
/// The most places that walks are measured to, and how many cells each search may look at.
const LANDMARKS: usize = 32;
const SEARCH_BUDGET: usize = 50_000;

/// Something to think about before people play a world.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// The kind of warning.
    pub concern: Concern,
    /// What was found, with the figures.
    pub text: String,
    /// The world's reason for accepting it, if it gives one.
    pub accepted: Option<String>,
}

impl WorldConfig {
    /// Looks for bad tuning in a valid world.
    pub fn warnings(&self) -> Vec<Warning> {
        let found = [
            (Concern::ShortBleedOut, self.short_bleed_out()),
            (Concern::RisklessRevive, self.riskless_revive()),
            (Concern::FullHealthRevive, self.full_health_revive()),
            (Concern::OneHitRedown, self.one_hit_redown()),
            (Concern::UnlimitedSelfRevives, self.unlimited_self_revives()),
            (Concern::SoloNoWayUp, self.solo_no_way_up()),
            (Concern::UnannouncedNoRevives, self.unannounced_no_revives()),
            (Concern::UnannouncedFinisher, self.unannounced_finisher()),
        ];
        let warn = |(concern, text): (Concern, Option<String>)| Some(self.warning(concern, text?));
        let about_downs = found.into_iter().filter(|_| self.rules.down.enabled);
        let one_team = (Concern::OneTeam, self.lack_of_rivals().map(|(_, fault)| fault.into()));
        about_downs.chain([one_team]).filter_map(warn).chain(self.unread_round_keys()).collect()
    }

    /// The one warning that is about a mistake rather than a taste, so a server gives it too.
    #[doc(hidden)]
    pub fn unread_round_keys(&self) -> Option<Warning> {
        let Rules { round, lives, wipe, admission, ring, scaling, .. } = &self.rules;
        let differs = |key: Seconds, default| key.ticks() != Ticks::from_seconds(default);
        let keys = [
            ("round.restart_seconds", differs(round.restart_seconds, 10.0)),
            ("round.on_stage_change", round.on_stage_change == OnStageChange::Fail),
            ("round.last_team", round.last_team),
            ("round.min_players", round.min_players.get() > 0),
            ("round.ready_seconds", differs(round.ready_seconds, 0.0)),
            ("round.countdown_seconds", differs(round.countdown_seconds, 0.0)),
            ("round.team_choice", round.team_choice),
            ("round.class_choice", !round.class_choice.is_empty()),
            ("round.team_size", round.team_size.get() > 0),
            ("round.fill_with_bots", round.fill_with_bots),
            ("round.late_join", !round.late_join),
            ("round.limit_seconds", differs(round.limit_seconds, 0.0)),
            ("ring.phases", !ring.phases.is_empty()),
            ("scaling.lives", !scaling.lives.is_empty()),
            ("lives.shared", lives.shared.get() > 0),
            ("lives.spend_on", lives.spend_on == SpendOn::Down),
            ("wipe.when_all_down", wipe.when_all_down),
            ("wipe.grace_seconds", differs(wipe.grace_seconds, 30.0)),
            ("admission.places", admission.places.get() > 0),
            ("admission.reserve_seconds", differs(admission.reserve_seconds, 300.0)),
        ];
        let set: Vec<&str> =
            keys.into_iter().filter(|&(_, is_set)| is_set).map(|(key, _)| key).collect();
        if round.enabled || set.is_empty() {
            return None;
        }
        let text = format!("round.enabled is false, so these do nothing: {}", set.join(", "));
        Some(self.warning(Concern::UnreadRoundKeys, text))
    }

    fn warning(&self, concern: Concern, text: String) -> Warning {
        Warning { concern, text, accepted: self.accepted_warnings.get(&concern).cloned() }
    }

    /// The quickest way for one player to revive another, as its key and its seconds.
    fn quickest_revive(&self) -> Option<(&'static str, f64)> {
        let rules = &self.rules;
        let class = rules.player.class.get().and_then(|class| self.classes.get(class));
        let ways = [
            (
                "down.gravestone_seconds",
                rules.down.gravestone.then(|| rules.down.gravestone_seconds.ticks()),
            ),
            ("revive.channel_seconds", rules.revive.channel_seconds.nonzero()),
            (
                "the class's cast",
                class.and_then(|class| Some(class.revive.as_ref()?.seconds.ticks())),
            ),
        ];
        let (ticks, key) = ways.into_iter().filter_map(|(key, ticks)| Some((ticks?, key))).min()?;
        (rules.revive.by != Rescuers::Nobody).then_some((key, ticks.seconds()))
    }

    fn short_bleed_out(&self) -> Option<String> {
        let (timer, (_, revive)) =
            (self.rules.down.seconds.nonzero()?.seconds(), self.quickest_revive()?);
        let (from, to, blocks) = self.longest_walk()?;
        let walk = blocks / self.rules.player.walk_speed.get();
        (timer < walk + revive).then(|| {
            format!(
                "down.seconds is {timer}, but the {blocks:.0} blocks from {from} to {to} take \
                 {walk:.1} s to walk, and the revive {revive} s more"
            )
        })
    }

    fn riskless_revive(&self) -> Option<String> {
        let (key, seconds) = self.quickest_revive()?;
        if seconds < REACTION_SECONDS {
            return Some(format!("{key} is {seconds} s, too quick for an enemy to punish"));
        }
        let revive = &self.rules.revive;
        (revive.channel_seconds.nonzero().is_some() && revive.progress_kept_percent.share() == 1.0)
            .then(|| {
                "revive.progress_kept_percent is 100, so hitting a rescuer gains nothing".into()
            })
    }

    fn full_health_revive(&self) -> Option<String> {
        (self.rules.revive.health_percent.share() == 1.0).then(|| {
            format!(
                "revive.health_percent is 100, so going down heals to {}",
                self.rules.player.health.get()
            )
        })
    }

    fn one_hit_redown(&self) -> Option<String> {
        let revive = &self.rules.revive;
        self.quickest_revive()?;
        let bare = revive.heal_delay_seconds.ticks().seconds()
            - revive.invulnerable_seconds.ticks().seconds();
        if bare > 0.0 {
            return Some(format!(
                "revive.heal_delay_seconds outlasts revive.invulnerable_seconds, which leaves a revived \
                 player {bare:.2} s at 1 health"
            ));
        }
        // A world with no NPCs of its own is played with whatever is summoned.
        let spawned = |kind: &Id| {
            self.all_spawns().next().is_none() || self.all_spawns().any(|spawn| spawn.npc == *kind)
        };
        let kinds = self.npcs.iter().filter(|&(name, _)| spawned(name));
        let npcs = kinds.filter_map(|(name, kind)| Some((name, kind.weapon.as_ref()?)));
        let issued = self.all_loadouts().filter(|_| self.rules.combat.pvp);
        let players = issued
            .filter_map(|entry| Some((&entry.item, self.item(entry.item.get()).weapon.as_ref()?)));
        let hits = npcs.chain(players).map(|(name, weapon)| (name.get(), weapon.damage.get()));
        let (name, damage) = hits.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let health = revive.health_percent.of(self.rules.player.health.get()).max(1.0);
        (damage >= health).then(|| {
            format!("a revived player has {health} health, and one {name} hit does {damage}")
        })
    }

    fn unlimited_self_revives(&self) -> Option<String> {
        let (charges, downs) =
            (self.rules.self_revive.charges.get(), self.rules.down.max_per_life.get());
        (charges >= ENDLESS_CHARGES && !(1..ENDLESS_CHARGES).contains(&downs)).then(|| {
            format!("self_revive.charges is {charges}, so in practice a down costs only an item")
        })
    }

    fn solo_no_way_up(&self) -> Option<String> {
        let rules = &self.rules;
        let supplied = |kit: &Id| {
            self.all_loadouts().any(|entry| entry.item == *kit)
                || self.drops.iter().any(|loot| loot.item == *kit)
                || self.all_supplies().any(|supply| supply.item == *kit)
        };
        let lack = match rules.self_revive.item.get() {
            _ if rules.wipe.when_all_down && rules.round.enabled => return None,
            _ if rules.down.when_alone == WhenAlone::Die && !rules.medical.enabled => return None,
            _ if rules.revive.by == Rescuers::Nobody => "revive.by is \"nobody\"".to_owned(),
            Some(kit) if rules.self_revive.charges.get() > 0 && supplied(kit) => return None,
            Some(kit) if rules.self_revive.charges.get() > 0 => {
                format!("the world has no {}", kit.get())
            }
            _ => "self_revive.charges is 0".to_owned(),
        };
        let wait = rules
            .down
            .seconds
            .nonzero()
            .map_or("with no timer".into(), |timer| format!("for {} s", timer.seconds()));
        Some(format!("a lone player lies down {wait} and cannot get up, since {lack}"))
    }

    fn unannounced_no_revives(&self) -> Option<String> {
        let seconds = self.rules.revive.warning_seconds.ticks().seconds();
        (seconds < REACTION_SECONDS).then(|| {
            format!(
                "revive.warning_seconds is {seconds}, so revives stop before anyone can finish one"
            )
        })
    }

    fn unannounced_finisher(&self) -> Option<String> {
        let rules = &self.rules.finisher;
        let seconds = rules.windup_seconds.ticks().seconds();
        ((rules.by_npcs || rules.by_players) && seconds < REACTION_SECONDS).then(|| {
            format!("finisher.windup_seconds is {seconds}, too short for a teammate to break it")
        })
    }

    /// The longest path between places that the world names, or to its border if it names none.
    /// It is found by walking to the farthest from the spawn, and then to the farthest from there.
    fn longest_walk(&self) -> Option<(BlockPos, BlockPos, f64)> {
        let terrain = Terrain::new(Arc::new(self.clone()));
        let goals = self.phases().filter_map(|phase| match &phase.until {
            Until::Reach(area) => Some(area.from.get().feet().midpoint(area.to.get().feet())),
            _ => None,
        });
        let spawns = self
            .teams
            .iter()
            .map(|team| team.spawn)
            .chain(self.stages.iter().map(|stage| stage.spawn));
        let things = self
            .all_spawns()
            .map(|spawn| spawn.at)
            .chain(self.all_supplies().map(|supply| supply.at));
        let points = spawns.flatten().chain(things).map(|point| point.get());
        let mut places: Vec<DVec3> =
            goals.chain(points).chain(self.pads.iter().map(|pad| pad.get().feet())).collect();
        let spawn = self.spawn.get();
        if places.is_empty() {
            places.push(spawn.with_x(f64::from(terrain.border().min(256)) - 0.5));
        }
        places.sort_by(|a, b| b.distance(spawn).total_cmp(&a.distance(spawn)));
        let places: Vec<DVec3> = places
            .into_iter()
            .take(LANDMARKS)
            .chain([spawn])
            .map(|at| terrain.nearest_safe(at))
            .collect();

        let farthest = |from: DVec3| {
            let walks = places.iter().filter_map(|&to| {
                let path =
                    Path::find(&terrain, from, to, SEARCH_BUDGET, |cell| cell == BlockPos::of(to));
                let stride = |(at, sum): (DVec3, f64), next: BlockPos| {
                    (next.feet(), sum + (next.feet() - at).with_y(0.0).length())
                };
                path.is_complete().then(|| (to, path.remaining().fold((from, 0.0), stride).1))
            });
            walks.max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let start = terrain.nearest_safe(spawn);
        let (end, out) = farthest(start)?;
        // A drop may make the way out longer than any way back.
        let (from, (to, blocks)) = farthest(end)
            .filter(|back| back.1 > out)
            .map_or((start, (end, out)), |back| (end, back));
        Some((BlockPos::of(from), BlockPos::of(to), blocks))
    }
}

#[cfg(test)]
mod tests {
    use crate::config::example;

    #[test]
    fn round_keys_are_warned_of_only_when_they_are_set_and_there_are_no_rounds() {
        let keys = "lives.shared = 3\nadmission.reserve_seconds = 5";
        let warning = example(keys).unread_round_keys().unwrap();
        assert!(warning.text.ends_with("nothing: lives.shared, admission.reserve_seconds"));
        assert_eq!(example("").unread_round_keys(), None);
        assert_eq!(example(&format!("{keys}\nround.enabled = true")).unread_round_keys(), None);
    }
}
