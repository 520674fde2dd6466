//! The memory fits a large server's players, and costs only what is touched.

use secondwind::{Command, Host, Save, WorldSource};
use secondwind_game::{Game, Order, Orders, RowKind};
use secondwind_lua::LuaHooks;
use secondwind_tests::Scripted;
use serde_json::{Value, json};
use std::sync::Arc;

fn host(world: &Scripted, save: &Save) -> Host {
    let config = WorldSource::new(world.0.path().to_str().unwrap()).load().unwrap();
    Host::new(config.into(), save).unwrap()
}

fn say(host: &mut Host, text: &str) -> Vec<String> {
    host.submit("test", Command::parse(&format!("say {text}")).unwrap());
    host.step().events.iter().map(ToString::to_string).collect()
}

fn memory_keys(save: &Save) -> Vec<&str> {
    save.rows().filter(|&(kind, ..)| kind == RowKind::Memory).map(|(_, key, _)| key).collect()
}

#[test]
fn a_key_for_each_of_100_000_players_fits_and_a_tick_saves_and_hashes_only_what_it_changed() {
    let script = "game.on('chat', function(event) game.memory[event.text].x = 2 end)";
    let world = Scripted::new(script, "");
    let fresh = host(&world, &Save::default());
    let mut save = fresh.game().save();
    let home = json!({ "x": 1, "note": "n".repeat(600) });
    for player in 0..100_000 {
        save.put(RowKind::Memory, format!("home_{player}"), Some(&home));
    }
    let mut game = Game::restore(fresh.config().clone(), &save).unwrap();
    game.set_hooks(vec![Arc::new(LuaHooks::load(&fresh.config().scripts()[0]).unwrap())]);

    let mut orders = Orders::default();
    orders
        .admin
        .push(Order::Command(secondwind_game::Command::Say { text: vec!["home_77".into()] }));
    let report = game.tick(&orders, |_| {});
    assert_eq!(game.lookup("memory.home_77.x").unwrap(), 2);
    assert!(game.fingerprint(&report).bytes().len() < 2000);
    assert_eq!(memory_keys(&game.take_changes()), ["home_77"]);
    assert_eq!(game.state()["memory_left_out"], 99_000);
}

#[test]
fn a_full_memory_fails_only_the_calls_that_would_add_to_it() {
    let script = "game.on('chat', function(event)
        game.memory[event.text] = not game.memory[event.text] and ('x'):rep(1 << 17) or nil
    end)";
    let mut host = host(&Scripted::new(script, ""), &Save::default());
    let fails = |events: Vec<String>| events.iter().any(|it| it.contains("the most is 67108864"));
    assert_eq!((0..600).find(|key| fails(say(&mut host, &format!("k{key}")))), Some(511));
    assert!(host.lookup("memory.k511").is_err());
    say(&mut host, "k0");
    say(&mut host, "k511");
    assert!(host.lookup("memory.k511").is_ok());
}

#[test]
fn the_memory_and_timers_of_a_released_save_go_on() {
    let script = "game.timer('ring', function(data) game.memory.rang = data + game.memory.n end)";
    let world = Scripted::new(script, "");
    let mut save = host(&world, &Save::default()).game().save();
    let (_, mut row) = save.read::<Value>(RowKind::World).next().unwrap().unwrap();
    let timers = json!([{ "due": 2, "name": "ring", "data": 3 }]);
    row["memory"] = json!({ "n": 4, ".timers of rule.lua": timers });
    save.put(RowKind::World, "world", Some(&row));

    let mut host = host(&world, &save);
    let mut game = Game::restore(host.config().clone(), &save).unwrap();
    assert_eq!(memory_keys(&game.take_changes()), [".timers of rule.lua", "n"]);
    host.step();
    host.step();
    assert_eq!(host.lookup("memory").unwrap(), json!({ "n": 4, "rang": 7 }));
}
