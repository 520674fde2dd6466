//! What a game holds is bounded, the absent cost it nothing, and its rows read back as written.

use super::Game;
use crate::config::example;
use crate::life::Players;
use crate::npc::Npcs;
use crate::save::v1;
use crate::scoreboard::Scoreboard;
use crate::tick::{Command, Order, Orders, Position, Stats};
use crate::world::Ground;
use secondwind_protocol::{Block, BodyZone, Cause, Tick};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn tick(game: &mut Game, admin: Vec<Order>) -> Vec<u8> {
    let report = game.tick(&Orders { admin, ..Orders::default() }, |_| {});
    game.fingerprint(&report).bytes().to_vec()
}

/// A game in which `ana` plays, long after so many others have come and gone.
fn after_visitors(rules: &str, visitors: u32) -> Game {
    let mut game = Game::new(example(rules).into());
    let visits = (0..visitors).flat_map(|number| {
        let name = format!("visitor{number}");
        [Order::Join(name.as_str().into()), Order::Leave(name.into())]
    });
    tick(&mut game, [Order::Join("ana".into())].into_iter().chain(visits).collect());
    for _ in 0..30 {
        tick(&mut game, Vec::new());
    }
    game.take_changes();
    game
}

#[test]
fn a_tick_hashes_and_saves_nobody_who_has_gone() {
    let lapsed = "round.enabled = true\nadmission.reserve_seconds = 1";
    let turned_away = "round.enabled = true\nadmission.places = 1";
    for rules in ["", lapsed, turned_away] {
        let [few, many] = [300, 3000].map(|visitors| {
            let mut game = after_visitors(rules, visitors);
            assert_eq!(game.lookup("players.visitor7.online"), Ok(json!(false)));
            let hashed = tick(&mut game, Vec::new()).len();
            (hashed, game.take_changes().rows().count(), game.cards().count())
        });
        assert_eq!(few, many, "under {rules:?}");
    }
}

#[test]
fn a_change_to_someone_who_has_gone_is_hashed_and_saved() {
    let [one, two] = [1, 2].map(|count| {
        let mut game = after_visitors("", 10);
        let give = Command::Give { player: "visitor7".into(), item: "arrow".into(), count };
        let hashed = tick(&mut game, vec![Order::Command(give)]);
        assert!(game.take_changes().rows().any(|(.., row)| row.unwrap().contains("visitor7")));
        hashed
    });
    assert_ne!(one, two);
}

#[test]
fn a_path_gives_what_the_whole_state_has_there() {
    let game = after_visitors("", 3);
    let state = game.state();
    for path in ["tick", "round.status", "stats", "players", "players.ana", "players.visitor1.x"] {
        let pointer = format!("/{}", path.replace('.', "/"));
        assert_eq!(game.lookup(path).ok().as_ref(), Some(state.pointer(&pointer).unwrap()));
    }
    let error = game.lookup("players.bo.health").unwrap_err().to_string();
    assert!(error.contains("there is no `bo` among [ana, visitor0, "), "{error}");
}

#[test]
fn the_whole_state_says_how_many_of_the_absent_it_leaves_out() {
    let game = after_visitors("", 1007);
    let state = game.state();
    assert_eq!(
        (state["players"].as_object().unwrap().len(), &state["players_left_out"]),
        (1001, &json!(7))
    );
    assert!(state["players"]["visitor0"].is_null() && game.lookup("players.visitor0.x").is_ok());
}

#[test]
fn past_the_limit_the_body_that_has_been_kept_longest_goes() {
    let game = after_visitors("round.enabled = true", 5002);
    let state_of = |name: &str| game.lookup(&format!("players.{name}.state")).unwrap();
    assert_eq!(game.cards().count(), 5000);
    assert_eq!(["ana", "visitor2", "visitor3"].map(state_of), ["alive", "dead", "alive"]);
}

fn replies(
    game: &mut Game,
    commands: impl Iterator<Item = Command>,
) -> Vec<Result<String, String>> {
    let admin = commands.map(Order::Command).collect();
    let report = game.tick(&Orders { admin, ..Orders::default() }, |_| {});
    report.replies.into_iter().map(|reply| reply.map_err(|why| why.to_string())).collect()
}

fn summon(kind: &str) -> Command {
    Command::Summon { kind: kind.into(), at: Position { x: 3.5, y: 64.0, z: 0.5 }, tag: None }
}

#[test]
fn a_summon_past_the_limit_is_refused() {
    let mut game = Game::new(example("").into());
    let replies = replies(&mut game, std::iter::repeat_n(summon("dummy"), 10_001));
    assert!(replies[9_999].is_ok() && replies[10_000].as_ref().unwrap_err().contains("10000 NPCs"));
}

#[test]
fn a_thin_fill_is_bounded_by_the_sections_that_it_touches() {
    let mut config = example("");
    config.border = parse(&json!(100_000));
    let fill = |x2| Command::Fill { x: 0, y: 70, z: 0, x2, y2: 70, z2: 4, block: Block::Dirt };
    let replies = replies(&mut Game::new(config.into()), [16_383, 16_384].map(fill).into_iter());
    assert!(replies[0].is_ok() && replies[1].as_ref().unwrap_err().contains("1025 cubes"));
}

#[test]
fn past_the_limit_the_next_stack_to_expire_goes_early() {
    let mut ground = Ground::default();
    for id in 1..=10_002 {
        let stack = json!({ "item": "arrow", "count": 1, "durability": null });
        let expires = (id > 1).then_some(100 + id);
        ground.restore(parse(
            &json!({ "id": id, "stack": stack, "pos": [0, 64, 0], "expires": expires }),
        ));
    }
    ground.remove_spent(Tick(0));
    let first: Vec<u32> = ground.iter().take(2).map(|item| item.id().entity().0).collect();
    assert_eq!((first, ground.iter().count()), (vec![1, 4], 10_000));
}

#[test]
fn a_player_who_is_forgotten_in_a_fight_leaves_nothing_behind() {
    let mut game = after_visitors("down.gravestone = true\ndown.targetable = true", 0);
    let hit = Command::Damage {
        who: "ana".into(),
        amount: 500.0,
        cause: Cause::Melee,
        zone: BodyZone::Torso,
        by: None,
    };
    replies(&mut game, [summon("bear"), hit.clone()].into_iter());
    for _ in 0..10 {
        tick(&mut game, Vec::new());
    }
    assert_eq!(game.lookup("npcs.bear#2.target"), Ok(json!("ana")));

    let mut save = game.save();
    tick(&mut game, vec![Order::Command(hit), Order::Forget("ana".into())]);
    save.merge(game.take_changes());
    let restored = Game::restore(game.config().clone(), &save).unwrap();
    for game in [game, restored] {
        assert_eq!(game.lookup("players"), Ok(json!({})));
        assert_eq!(game.lookup("blocks.0,64,0"), Ok(json!("air")));
    }
}

fn parse<T: DeserializeOwned>(row: &Value) -> T {
    serde_json::from_value(row.clone()).unwrap()
}

/// The rows are from games of the first release. Where a player has no place, the tick on which
/// they left is 0, because nothing reads it and it is not kept.
#[test]
fn every_kind_of_version_1_row_survives_the_live_state() {
    for line in include_str!("version-1-rows.jsonl").lines() {
        let (shelf, mut row): (String, Value) = serde_json::from_str(line).unwrap();
        let written = match shelf.as_str() {
            "player" => json!(Players::default().restore(parse(&row)).to_row()),
            "npc" => {
                let mut npcs = Npcs::default();
                npcs.restore(parse(&row));
                json!(npcs.iter().next().unwrap().to_row())
            }
            "item" => {
                let mut ground = Ground::default();
                ground.restore(parse(&row));
                json!(ground.iter().next().unwrap().to_row())
            }
            _ => {
                let world: v1::World = parse(&row);
                let scoreboard = Scoreboard::from_row(&world.round, world.tick);
                let npcs = Npcs::from_row(world.round);
                let round = scoreboard.to_row(npcs.kills().clone(), npcs.respawn_rows());
                json!(v1::World { round, stats: Stats::from_row(world.stats).to_row(), ..world })
            }
        };
        // These two timers are now among the timed effects.
        for name in ["invulnerable", "wounded"] {
            let timers = row.get_mut("effects").and_then(Value::as_object_mut);
            let until = timers.and_then(|it| it.remove(&format!("{name}_until")));
            if let Some(until) = until.filter(|until| *until != 0) {
                row["timed_effects"][name]["until"] = until;
            }
        }
        assert!(has_all_of(&written, &row), "{row}\nbecame\n{written}");
    }
}

/// Whether `new` is `old`, but for fields that have been added.
fn has_all_of(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(fields) => {
            fields.iter().all(|(key, old)| new.get(key).is_some_and(|new| has_all_of(new, old)))
        }
        _ => new == old,
    }
}
