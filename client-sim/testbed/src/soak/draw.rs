//! A random world under random rules.

use super::Soak;
use crate::invariants::room::Room;
use crate::invariants::{COIN, RELIC};
use crate::scenario::{Draft, Mismatch};
use crate::{Coverage, Setup, WorldSource};
use rand::RngExt;
use rand_pcg::Pcg32;
use secondwind_protocol::{BlockPos, Zone};
use secondwind_worlds::{PRESETS, WORLDS};
use serde_json::{Value, json};
use std::sync::LazyLock;

/// How many draws in a row may be refused.
const DRAWS: u32 = 200;
/// With every key changed, some worlds refuse nearly every draw. So after each of this many
/// refusals, fewer keys are changed.
const EASE_EVERY: u32 = 40;

/// Values to try for the keys that take neither a switch nor an ordinary number.
const CHOICES: [(&str, &[&str]); 23] = [
    ("death.lost_items", &["destroy", "drop"]),
    ("death.respawn", &["timer", "never", "beacon", "duel"]),
    ("death.respawn_point", &["none", "[0.5,0,0.5]", "[3.5,319,3.5]"]),
    ("down.on_disconnect", &["die_on_return", "keep_body", "pause", "die"]),
    ("down.skip_causes", &["[]", "['void']", "['fall','lava','explosion']"]),
    ("down.when_alone", &["down", "die"]),
    ("lives.spend_on", &["death", "down"]),
    ("player.class", &["none", "soldier", "medic"]),
    ("revive.by", &["anyone", "team", "nobody"]),
    ("revive.effects", &["{}", "{wounded=3}", "{soak_poison=4}", "{soak_daze=1}"]),
    ("revive.helpers", &["1", "2", "3"]),
    ("revive.item", &["none", "bandage", "syringe"]),
    ("ring.centre", &["none", "[6,64,-3]"]),
    (
        "ring.phases",
        &[
            "[{wait_seconds=1,close_seconds=6,radius=6,damage=10}]",
            "[{wait_seconds=0,close_seconds=4,radius=8,damage=5},{wait_seconds=3,close_seconds=0,radius=0,damage=60}]",
            "[{wait_seconds=1,close_seconds=1,radius=0,damage=5}]",
        ],
    ),
    ("ring.radius", &["0", "10", "30"]),
    ("round.class_choice", &["[]", "['soldier','medic']"]),
    ("round.min_players", &["0", "1", "2", "3"]),
    ("round.on_stage_change", &["revive", "fail"]),
    ("scaling.count_percent", &["[10,100,300]"]),
    ("scaling.damage_percent", &["[1,50,1000]"]),
    ("scaling.health_percent", &["[1000,50,1]"]),
    ("scaling.lives", &["[1,2,3]", "[1,1,4]"]),
    ("self_revive.item", &["none", "bandage", "revive_kit"]),
];

/// The effects and the NPC that the soak adds to every world, for its commands to use.
const CONTENT: [&str; 4] = [
    "effects.soak_poison={health_per_second=-15,damage_dealt_percent=50}",
    "effects.soak_daze={speed_percent=0,can_attack=false,can_act=false}",
    "effects.soak_haste={speed_percent=200,damage_taken_percent=200,health_per_second=5}",
    "npcs.soak_pinner={health=60,pins=true,weapon={damage=2,cooldown_seconds=0.5,effects={wounded=1}}}",
];

/// Rules under which a down can be stalled and a rescue hogged within a game's half minute. Keys
/// that are drawn one by one would seldom fall together so.
const STALLABLE: [(&str, &str); 7] = [
    ("down.seconds", "4"),
    ("down.gravestone_seconds", "1"),
    ("revive.channel_seconds", "1"),
    ("revive.pauses_timer", "true"),
    ("self_revive.item", "revive_kit"),
    ("self_revive.charges", "2"),
    ("self_revive.seconds", "3"),
];

/// The keys that shape a whole round. Only some games draw them, since a lobby, a ring or a time
/// limit leaves less of the half minute for downs.
const ROUND_KEYS: [&str; 11] = [
    "round.fill_with_bots",
    "round.min_players",
    "round.ready_seconds",
    "round.countdown_seconds",
    "round.team_choice",
    "round.class_choice",
    "round.team_size",
    "round.late_join",
    "round.limit_seconds",
    "ring.",
    "scaling.",
];

/// Every key under `[rules]`, and its value in the `flat` world. New keys are found here too.
static KEYS: LazyLock<Vec<(String, Value)>> = LazyLock::new(|| {
    let flat = json!(WorldSource::new("flat").load().expect("the built-in worlds load"));
    let entries = |table: &Value| table.as_object().cloned().unwrap_or_default();
    let mut keys = Vec::new();
    for (table, rules) in entries(&flat["rules"]) {
        keys.extend(entries(&rules).into_iter().map(|(key, v)| (format!("{table}.{key}"), v)));
    }
    keys
});

pub(super) fn pick<T: Copy>(rng: &mut Pcg32, among: &[T]) -> T {
    among[rng.random_range(0..among.len() as u32) as usize]
}

/// Draws until the loader accepts, and returns the world and its sealed rooms. A draw may be refused
/// only in words that name one of the keys that it set.
pub(super) fn world(
    rng: &mut Pcg32,
    soak: &Soak,
    server_keys: &[&str],
    coverage: &mut Coverage,
) -> Result<(Draft, Setup, Vec<Room>), Mismatch> {
    let built_in = rng.random_ratio(1, 10).then(|| pick(rng, WORLDS).0);
    let (name, (map, rooms)) = match soak.world.as_deref().or(built_in) {
        Some(name) => (name, Default::default()),
        None => ("flat", small_map(rng)),
    };
    let mut unruled = Draft { world: name.into(), ..Draft::default() };
    let tokens = [format!("items.{COIN}.stack=10000"), format!("items.{RELIC}.durability=100")];
    let keys = map.iter().chain(&tokens).map(String::as_str).chain(CONTENT);
    server_keys.iter().copied().chain(keys).for_each(|key| unruled.set(key));

    let share_changed = pick(rng, &[0.0, 0.1, 0.3, 1.0]);
    let share_of_round = pick(rng, &[0.0, 0.0, 0.0, 0.5]);
    for draw in 0..DRAWS {
        let (mut draft, ease) = (unruled.clone(), f64::from(1 + draw / EASE_EVERY));
        if soak.draws_rules {
            rules(rng, share_changed / ease, share_of_round / ease)
                .iter()
                .for_each(|key| draft.set(key));
        }
        let why = match draft.setup() {
            Ok(setup) => return Ok((draft, setup, rooms)),
            Err(error) => error.to_string(),
        };
        if !soak.draws_rules || !KEYS.iter().any(|(key, _)| why.contains(&format!("rules.{key}"))) {
            return Err(Mismatch::new(
                "a world",
                format!("rules were refused with no key named: {why}"),
            ));
        }
        coverage.add("rules refused at load", 1);
    }
    Err(Mismatch::new("a world", format!("{DRAWS} draws of rules in a row were refused")))
}

/// A world so small that everyone meets, at the bottom, the middle or the top of the height range.
fn small_map(rng: &mut Pcg32) -> (Vec<String>, Vec<Room>) {
    let y = pick(rng, &[3, 64, 64, 280]);
    let kind = pick(rng, &["flat", "flat", "hills"]);
    let mut map = vec![
        format!("seed={}", rng.random::<u32>()),
        format!("border={}", pick(rng, &[12, 16, 24])),
        format!("terrain={{kind='{kind}',height={y},clearing=12}}"),
        format!("spawn=[0.5,{y},0.5]"),
        // Strong and quick, so that someone unconscious can be brought round in the time.
        "items.bandage.treatment={seconds=1,heal=50}".into(),
        "items.epinephrine.treatment={seconds=0.5,resilience={amount=150,seconds=2}}".into(),
        "classes.medic.loadout=[{item='saline'}]".into(),
        format!("pads=[[3,{y},3],[-3,{y},3]]"),
        format!("duel_room=[[-5.5,{y},-5.5],[-3.5,{y},-5.5]]"),
    ];
    let pit = |x, depth, block| {
        structure(Zone::between(BlockPos::new(x, depth, 7), BlockPos::new(x + 2, y - 1, 9)), block)
    };
    let mut structures = vec![pit(-8, y - 2, "lava"), pit(-1, y - 3, "water"), pit(6, 0, "air")];
    let mut rooms = Vec::new();
    // Bots search at length for a way into a sealed room, so most maps have none.
    if rng.random_ratio(1, 4) {
        let flood = pick(rng, &["water", "water", "lava"]);
        for (x, z, filling) in [(3, -6, "air"), (7, 0, flood)] {
            let room = Room::at(BlockPos::new(x, y, z));
            structures
                .extend([structure(room.with_shell, "bedrock"), structure(room.inside, filling)]);
            rooms.push(room);
        }
        // It lies against the dry room's wall, as near as can be to someone outside.
        map.push(format!("supplies=[{{item='arrow',count=8,at=[3.3,{y},-4.5]}}]"));
    }
    map.push(format!("structures=[{}]", structures.join(",")));
    if rng.random_ratio(1, 4) {
        map.push("effects.limp={speed_percent=60,below_health_percent=50}".into());
    }
    if rng.random_ratio(1, 3) {
        map.push("teams=[{name='red',loadout=[{item='bandage'}]},{name='blue'}]".into());
    }
    if rng.random_ratio(1, 3) {
        let at = format!("at=[-4.5,{y},0.5]");
        let off = rng.random::<bool>();
        let wave = format!("spawns=[{{npc='raider',{at}}}],supplies=[{{item='bandage',{at}}}]");
        let waves = wave.replacen("npc=", "every_seconds=5,hidden=[4,12],npc=", 1);
        let first = format!("{{name='hold',{waves},until={{seconds=8}}}}");
        let last = format!("{{name='fight',{wave},no_revives={off},until='cleared'}}");
        map.push(format!("stages=[{{name='a',phases=[{first}]}},{{name='b',phases=[{last}]}}]"));
        map.push("drops=[{npc='raider',item='revive_kit',for_each_without=true}]".into());
    }
    if rng.random() {
        let items =
            ["sword", "pistol", "bullet", "bandage", "epinephrine", "revive_kit", "helmet", COIN];
        map.push(format!("loadout=[{}]", items.map(|item| format!("{{item='{item}'}}")).join(",")));
    }
    (map, rooms)
}

fn structure(zone: Zone, block: &str) -> String {
    let [from, to] = [zone.min, zone.max].map(|BlockPos { x, y, z }| format!("[{x},{y},{z}]"));
    format!("{{from={from},to={to},block='{block}'}}")
}

/// A preset, with this share of all the keys changed. Times are changed more often than that,
/// since a game lasts only half a minute.
fn rules(rng: &mut Pcg32, share_changed: f64, share_of_round: f64) -> Vec<String> {
    let any = pick(rng, PRESETS).0;
    let preset = pick(rng, &["gravestone", "squad", any, any]);
    let mut rules = vec![format!("rules.preset={preset}")];
    if rng.random_ratio(1, 4) {
        rules.extend(["rules.revive.helpers=2".into(), "rules.director.enabled=true".into()]);
    }
    let fixed: &[_] = if rng.random_ratio(1, 6) { &STALLABLE } else { &[] };
    rules.extend(fixed.iter().map(|(key, value)| format!("rules.{key}={value}")));
    for (key, usual) in KEYS.iter().filter(|(key, _)| fixed.iter().all(|(other, _)| other != key)) {
        let is_time = key.ends_with("seconds") || key.ends_with("rate");
        let is_long = usual.as_f64() > Some(4.0);
        let least = if is_time && is_long {
            0.9
        } else if is_time {
            0.3
        } else {
            0.0
        };
        let shapes_round = ROUND_KEYS.iter().any(|start| key.starts_with(start));
        if rng.random_bool(if shapes_round { share_of_round } else { share_changed.max(least) }) {
            rules.extend(value(rng, key, usual).map(|value| format!("rules.{key}={value}")));
        }
    }
    if share_of_round > 0.0 {
        rules.push("rules.round.enabled=true".into());
    }
    rules
}

fn value(rng: &mut Pcg32, key: &str, usual: &Value) -> Option<String> {
    if let Some((_, choices)) = CHOICES.iter().find(|(of, _)| *of == key) {
        return Some(pick(rng, choices).into());
    }
    let number = match usual.as_f64() {
        _ if usual.is_boolean() => return Some(rng.random::<bool>().to_string()),
        None => return None,
        Some(_) if key == "round.limit_seconds" => pick(rng, &[0.05, 6.0, 20.0]),
        Some(_) if key == "down.seconds" => pick(rng, &[0.0, 0.05, 2.0, 6.0, 10.0, 10.0]),
        Some(_) if key.ends_with("rate") => pick(rng, &[0.0, 1.5, 50.0]),
        Some(_) if key.ends_with("seconds") => pick(rng, &[0.0, 0.05, 0.5, 1.0, 2.0, 4.0, 8.0]),
        Some(_) if key.ends_with("percent") => pick(rng, &[0.0, 0.0, 10.0, 50.0, 100.0]),
        Some(0.0) => pick(rng, &[0.0, 1.0, 2.0, 3.0, 30.0]),
        Some(usual) => (usual * pick(rng, &[0.5, 1.0, 1.0])).ceil(),
    };
    Some(number.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::SeedableRng;

    #[test]
    fn every_rule_can_be_drawn() {
        assert!(KEYS.iter().any(|(key, _)| key == "down.seconds"));
        for (key, usual) in KEYS.iter() {
            assert!(
                value(&mut Pcg32::seed_from_u64(0), key, usual).is_some(),
                "{key} needs choices"
            );
        }
    }
}
