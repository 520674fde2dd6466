//! What Lua scripts can hear, decide and do, and that they keep the product's promises.

use secondwind_sim::protocol::{Event, Refusal, Request, Ticks};
use secondwind_sim::testbed::{Scenario, Sim, Soak};
use secondwind_tests::{Player, Scripted, Serve, run};
use serde_json::{Value, json};
use std::path::Path;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples");

fn commands(sim: &mut Sim, lines: &[&str]) {
    for line in lines {
        sim.command(line).unwrap();
    }
}

fn get(sim: &mut Sim, path: &str) -> Value {
    sim.lookup(path).unwrap()
}

fn count(sim: &Sim, name: &str) -> usize {
    sim.events().iter().filter(|stamped| stamped.event.name() == name).count()
}

#[test]
fn each_example_is_short_and_passes_its_scenario_and_the_soak() {
    let files = Scenario::find(EXAMPLES).unwrap();
    assert_eq!(files.len(), 7);
    for file in files {
        let failure = Scenario::load(&file).unwrap().run().failure;
        assert_eq!(failure.map(|failure| failure.to_string()), None);
        let script = std::fs::read_to_string(file.with_extension("lua")).unwrap();
        assert!(script.lines().count() < 40, "{file:?}");
        let world = Scripted::new(&script, "[items]\nbanner = {}");
        let soak = Soak::in_world(world.0.path().to_str().unwrap()).unwrap();
        for seed in 0..3 {
            soak.run(seed).unwrap_or_else(|violation| panic!("{file:?}: {violation}"));
        }
    }
}

#[test]
fn a_script_decides_what_a_lethal_hit_does() {
    let script = r#"game.before("lethal", function(hit)
        if hit.cause == "fall" then return false end
        if hit.amount > 200 then hit.outcome = "die" end
    end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage ana 500 --cause fall"]);
    assert_eq!(
        (get(&mut sim, "players.ana.health"), count(&sim, "second_chance")),
        (json!(1.0), 0)
    );
    commands(&mut sim, &["damage ana 500", "damage bo 150"]);
    assert_eq!(get(&mut sim, "players.ana.deaths"), 1);
    assert_eq!(get(&mut sim, "players.bo.state"), "downed");
}

#[test]
fn no_script_can_keep_a_body_in_the_void() {
    let script = r#"game.before("damage", function() return false end)
        game.before("lethal", function() return false end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage bo 500", "damage ana 500 --cause void"]);
    assert_eq!((get(&mut sim, "players.ana.state"), count(&sim, "damaged")), (json!("dead"), 1));
}

#[test]
fn an_offer_shows_a_refusal_and_its_reason_and_working_it_out_changes_nothing() {
    let script = r#"game.before("revive", function(try)
        game.memory.asked = (game.memory.asked or 0) + 1
        if not game.memory.open then return false, "not yet, " .. try.by end
        try.seconds = 0.5
    end)
    game.command("open", "allows revives", function() game.memory.open = true end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage ana 500", "tp bo 20.5 64 0.5"]);
    let revive_offer = |sim: &mut Sim| {
        let mut offers = sim.view("bo").unwrap().offers().iter();
        let offer = offers.find(|offer| matches!(offer.request, Request::Revive(_))).unwrap();
        (offer.refusal, offer.reason.clone(), offer.advised)
    };
    assert_eq!(
        revive_offer(&mut sim),
        (Some(Refusal::NotAllowed), Some("not yet, bo".into()), false)
    );
    assert_eq!(get(&mut sim, "memory"), json!({}));

    commands(&mut sim, &["tp bo 1.5 64 0.5"]);
    sim.act("bo", "revive ana".parse().unwrap()).unwrap();
    let told = Event::Told { player: "bo".into(), text: "not yet, bo".into() };
    assert!(sim.client("bo").unwrap().take_events().iter().any(|it| it.event == told));
    assert_eq!((get(&mut sim, "memory.asked"), count(&sim, "revive_started")), (json!(1), 0));

    sim.act("ana", "say /open".parse().unwrap()).unwrap();
    assert_eq!(revive_offer(&mut sim), (None, None, true));
    sim.act("bo", "revive ana".parse().unwrap()).unwrap();
    sim.run(Ticks(10)).unwrap();
    assert_eq!(get(&mut sim, "players.ana.state"), "alive");
}

#[test]
fn a_script_sets_the_health_and_place_of_a_revive_and_the_place_is_safe() {
    let script = r#"game.before("stand_up", function(up)
        up.health, up.x, up.y = 7, 1e12, 10
    end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage ana 500", "revive ana"]);
    let ana = get(&mut sim, "players.ana");
    assert_eq!((&ana["health"], &ana["y"]), (&json!(7.0), &json!(64.0)));
    assert!((50.0..64.0).contains(&ana["x"].as_f64().unwrap()), "{ana}");
}

#[test]
fn a_script_turns_npcs_away_from_a_player_and_stays_their_finishers() {
    let script = r#"game.before("target", function(choice) return choice.player ~= "ana" end)
        game.before("action", function(try) return try.action ~= "finish" end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["tp bo 5.5 64 0.5", "summon elite 1.5 64 0.5 --tag boss"]);
    sim.run(Ticks(8)).unwrap();
    commands(&mut sim, &["damage boss 1 --by ana", "damage bo 500"]);
    sim.run(Ticks(100)).unwrap();
    assert_eq!(get(&mut sim, "npcs.boss.target"), "bo");
    assert_eq!((count(&sim, "target_acquired"), count(&sim, "finisher_started")), (1, 0));
}

#[test]
fn a_script_can_give_a_wiped_team_one_more_chance() {
    let script = r#"game.before("round_end", function()
        if game.memory.spared then return end
        game.memory.spared = true
        for _, player in ipairs(game.players()) do game.respawn(player) end
        return false
    end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["kill ana", "kill bo"]);
    sim.run(Ticks(5)).unwrap();
    assert_eq!(
        (get(&mut sim, "players.ana.state"), count(&sim, "round_ended")),
        (json!("alive"), 0)
    );
    commands(&mut sim, &["kill ana", "kill bo"]);
    assert_eq!(count(&sim, "round_ended"), 1);
}

#[test]
fn a_hit_that_a_script_deals_lands_on_the_same_tick_and_a_refused_command_is_logged() {
    let script = r#"game.on("died", function(event)
        game.heal(event.player, 5)
        game.damage("bo", 10)
        game.line("bo", 3)
        game.say(("é"):rep(300):sub(1, -2))
        print("gone", event.player, {})
    end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage ana 500"]);
    sim.act("ana", "give-up".parse().unwrap()).unwrap();
    assert_eq!(get(&mut sim, "players.bo.health"), 90.0);
    assert_eq!(sim.view("bo").unwrap().hud().unwrap().line.as_deref(), Some("3"));
    let logged = sim.events().iter().filter_map(|stamped| match &stamped.event {
        Event::ScriptLog { text, .. } => Some(text.as_str()),
        _ => None,
    });
    assert_eq!(Vec::from_iter(logged), ["gone ana table", "`heal` was refused: ana is dead"]);
    let heard = sim.client("bo").unwrap().take_events();
    assert!(heard.iter().all(|stamped| stamped.event.name() != "script_log"));
}

#[test]
fn timers_and_dice_go_on_through_a_restart_as_they_would_have() {
    let script = r#"game.on("downed", function(event) game.after(3, "later", { who = event.player }) end)
        game.timer("later", function(data) game.memory.rang = { data.who, game.get("tick") } end)
        game.every(1, function()
          game.memory.rolls = game.memory.rolls or {}
          table.insert(game.memory.rolls, math.random(1000))
        end)"#;
    let memory = |restarts: bool| {
        let mut sim = Scripted::new(script, "").start();
        commands(&mut sim, &["damage ana 500"]);
        sim.run(Ticks(30)).unwrap();
        if restarts {
            sim.restart().unwrap();
        }
        sim.run(Ticks(50)).unwrap();
        get(&mut sim, "memory")
    };
    let straight = memory(false);
    assert_eq!(straight["rang"], json!(["ana", 63]));
    assert!(straight["rolls"][3].is_u64() && straight["rolls"][0] != straight["rolls"][1]);
    assert_eq!(memory(true), straight);
}

#[test]
fn keys_come_in_order_sorts_are_stable_and_a_table_of_the_file_hides_no_state() {
    let script = r#"local seen = {}
        game.every(0.05, function()
          local keys, ranked = {}, { "bb", "a", "cc", "d" }
          for key in pairs({ z = 1, m = 1, [2] = 1, a = 1, [1.5] = 1 }) do keys[#keys + 1] = key end
          table.sort(ranked, function(a, b) return #a < #b end)
          local function add(list) list[#list + 1] = true end
          add(seen)
          game.memory.found = { keys, ranked, #seen, ("%s %d"):format(seen, 3), ("a b"):match("(%a) b") }
        end)"#;
    let mut sim = Scripted::new(script, "").start();
    let expected = json!([[1.5, 2, "a", "m", "z"], ["a", "d", "bb", "cc"], 1, "table 3", "a"]);
    assert_eq!(get(&mut sim, "memory.found"), expected);
}

#[test]
fn reload_swaps_a_script_and_keeps_the_old_if_the_new_is_bad() {
    let halving =
        |by| format!("game.before('damage', function(hit) hit.amount = hit.amount / {by} end)");
    let world = Scripted::new(&halving(2), "");
    let mut sim = world.start();
    world.write("\nif then");
    assert!(sim.command("reload").unwrap_err().to_string().contains("rule.lua:2"));
    commands(&mut sim, &["damage ana 40"]);
    world.write(&format!("\u{feff}-- saved on Windows\r\n{}\r\n", halving(4)));
    commands(&mut sim, &["reload", "damage ana 40"]);
    assert_eq!(get(&mut sim, "players.ana.health"), 70.0);
}

#[test]
fn a_server_reports_a_fault_once_and_its_recording_replays_without_the_files() {
    let script = "game.command('roll', 'throws a die', function(player, words)\n\
        game.memory.roll = game.random(6) + words[1]\ngame.tell(player, 'rolled') end)\n\
        game.on('chat', function(event) return event.text + 1 end)";
    let world = Scripted::new(script, "");
    let folder = world.0.path();
    let server = Serve::start(folder, ". --record take.jsonl");
    let ana = Player::join(&server, "ana");
    ana.act("say /help").unwrap();
    ana.is_told("/roll: throws a die");
    server.ctl("op ana");
    ana.act("say /roll 10").unwrap();
    assert!(server.state("memory.roll").as_u64().unwrap() > 10);
    ana.act("say /roll").unwrap();
    server.logged(&[
        "script_log",
        "`/roll` from ana failed: rule.lua:2: attempt to perform arithmetic",
    ]);
    ana.act("say /roll 100").unwrap();
    assert!(server.state("memory.roll").as_u64().unwrap() > 100, "a player cannot stop a script");
    ana.act("say hello").unwrap();
    ana.act("say again").unwrap();
    server.logged(&["ERROR", "script_failed", "rule.lua:4: attempt to"]);
    server.ctl("reload");
    ana.act("say /roll 20").unwrap();
    assert!(server.state("memory.roll").as_u64().unwrap().abs_diff(23) <= 3);
    assert_eq!(server.log().matches("script_failed").count(), 1);
    assert_eq!(server.metric("script_failures_total"), 3.0);
    server.ctl("stop");
    server.wait();

    std::fs::remove_file(folder.join("rule.lua")).unwrap();
    assert!(run(folder, "replay take.jsonl").ok().starts_with("verified"));
}

#[test]
fn check_and_serve_refuse_a_script_that_does_not_load_and_init_copies_one_that_does() {
    let world = Scripted::new("\n\ngame.on('revivd', print)", "");
    let folder = world.0.path();
    for line in ["check .", "serve . --bind 127.0.0.1:0 --admin 127.0.0.1:0"] {
        run(folder, line).failed(2, &["rule.lua:3", "no event `revivd`"]);
    }
    world.write("game.on('revived', print)");
    run(folder, "init copy --from .").ok();
    run(folder, "check copy").ok();
    let definitions = std::fs::read_to_string(folder.join("copy/secondwind.d.lua")).unwrap();
    assert!(definitions.starts_with("---@meta") && definitions.contains("event.revived"));
}

#[test]
fn a_fault_fails_a_scenario_with_its_line() {
    let world = Scripted::new("game.on('joined', function()\n  error('no')\nend)", "");
    let write = |name: &str, text: &str| std::fs::write(world.0.path().join(name), text).unwrap();
    write("case.toml", "scripts = ['rule.lua']\nsteps = ['ana: join', 'expect joined']");
    let scenario = Scenario::load(Path::new(world.0.path()).join("case.toml")).unwrap();
    assert!(scenario.run().failure.unwrap().to_string().contains("rule.lua:2: no"));
}

#[test]
fn a_timer_runs_only_in_the_round_or_the_pause_that_started_it() {
    let script = r#"game.timer("ring", function(name) game.memory.rang = (game.memory.rang or "") .. name end)
        game.on("downed", function() game.after(1, "ring", "round ") end)
        game.on("round_ended", function()
          game.after(1, "ring", "pause ")
          game.after(1, "ring", "again ")
          game.after(3, "ring", "late ")
        end)"#;
    let mut sim = Scripted::new(script, "round.restart_seconds = 2").start();
    commands(&mut sim, &["damage ana 500", "win players"]);
    sim.run(Ticks(100)).unwrap();
    assert_eq!(get(&mut sim, "memory.rang"), "pause again ");
    let save = sim.host().unwrap().game().save();
    assert!(save.rows().all(|(_, key, _)| !key.contains("timer")));
}

#[test]
fn a_tag_that_is_computed_stays_the_npcs_after_its_death_and_a_restart() {
    let script = r#"game.on("chat", function(event) game.summon("dummy", 5, 64, 5, event.text) end)
        game.on("damaged", function(event)
          game.memory.seen = { event.target, game.players(), game.get("players.ana.health") == nil }
        end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["say ana", "kill ana", "save"]);
    sim.restart().unwrap();
    sim.join("ana").unwrap();
    commands(&mut sim, &["damage ana 1"]);
    let seen = get(&mut sim, "memory.seen");
    assert_eq!((&seen[0], &seen[1][0], &seen[2]), (&json!("@ana"), &json!("@ana"), &json!(true)));
}

#[test]
fn a_script_reads_the_same_state_as_an_operator() {
    let script = r#"game.on("downed", function()
        local each = {}
        for field in pairs(game.get("players.bo")) do each[field] = game.get("players.bo." .. field) end
        game.memory.bo = each
    end)"#;
    let mut sim = Scripted::new(script, "").start();
    commands(&mut sim, &["damage bo 33.3", "damage ana 500"]);
    assert_eq!(get(&mut sim, "memory.bo"), get(&mut sim, "players.bo"));
}
