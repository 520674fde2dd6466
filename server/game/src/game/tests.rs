//! Players who are not present cost a tick nothing, and rows read back as they were written.

use super::Game;
use crate::config::example;
use crate::life::Players;
use crate::npc::Npcs;
use crate::save::v1;
use crate::scoreboard::Scoreboard;
use crate::tick::{Command, Order, Orders, Stats};
use crate::world::Ground;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

fn tick(game: &mut Game, admin: Vec<Order>) -> Vec<u8> {
    let report = game.tick(&Orders { admin, ..Orders::default() }, |_| {});
    game.fingerprint(&report)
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

fn parse<T: DeserializeOwned>(row: &Value) -> T {
    serde_json::from_value(row.clone()).unwrap()
}

/// The rows are from games of the first release. Where a player has no place, the tick on which
/// they left is 0, because nothing reads it and it is not kept.
#[test]
fn every_kind_of_version_1_row_survives_the_live_state() {
    for line in include_str!("version-1-rows.jsonl").lines() {
        let (shelf, row): (String, Value) = serde_json::from_str(line).unwrap();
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
                let scoreboard = Scoreboard::from_row(&world.round);
                let npcs = Npcs::from_row(world.round);
                let round = scoreboard.to_row(npcs.kills().clone(), npcs.respawn_rows());
                json!(v1::World { round, stats: Stats::from_row(world.stats).to_row(), ..world })
            }
        };
        assert_eq!(written, row);
    }
}
