//! A call that fails is undone alone, and its failure is counted but floods nothing.

use secondwind_sim::protocol::{Event, Ticks};
use secondwind_sim::testbed::{Sim, SimError};
use secondwind_tests::Scripted;
use serde_json::json;

fn reports(sim: &Sim) -> Vec<&str> {
    let texts = sim.events().iter().filter_map(|stamped| match &stamped.event {
        Event::ScriptFailed { text, .. } | Event::ScriptLog { text, .. } => Some(text.as_str()),
        _ => None,
    });
    texts.collect()
}

#[test]
fn the_other_handlers_stand_and_the_failed_one_is_called_again() {
    let script = r#"local scratch = { 0 }
        local function bump(list) list[1] = list[1] + 1 return list[1] end
        game.before("damage", function(hit) hit.amount = hit.amount / 2 end)
        game.before("damage", function(hit)
          hit.amount, game.memory.large = 0, hit.amount > 10 and bump(scratch) and error("too large")
        end)
        game.before("damage", function() game.memory.scratch = bump(scratch) end)"#;
    let mut sim = Scripted::new(script, "").start();
    assert!(matches!(sim.command("damage ana 40"), Err(SimError::Script(_))));
    assert_eq!(sim.lookup("memory").unwrap(), json!({ "scratch": 1 }));
    sim.command("damage ana 10").unwrap();
    assert_eq!(sim.lookup("players.ana.health").unwrap(), 80.0);
}

#[test]
fn a_fault_on_every_tick_is_reported_once_a_minute_and_counted_each_time() {
    let script = "game.every(0.05, function()\n\
        if game.memory.broken then print('at', game.get('tick')) error(game.get('tick')) end end)\n\
        game.on('script_failed', function() error('again') end)\n\
        game.on('chat', function() game.memory.broken = true end)";
    let mut sim = Scripted::new(script, "").start();
    sim.command("say break").unwrap();
    let failed_ticks = (0..1300).filter(|_| sim.tick().is_err()).count();
    assert_eq!((failed_ticks, reports(&sim).len()), (2, 2 * 3));
    // Each report sets off the second handler, and so does the report of that handler's failure.
    let scene = json!(sim.host().unwrap().game().scene());
    assert_eq!(scene["script_failures"], 1300 + 2 * 2);
}

#[test]
fn a_command_that_keeps_failing_is_logged_once_and_answered_each_time() {
    let mut sim = Scripted::new("game.command('oops', '', function() error('no') end)", "").start();
    for _ in 0..3 {
        sim.act("ana", "say /oops".parse().unwrap()).unwrap();
    }
    assert_eq!(reports(&sim), ["`/oops` from ana failed: rule.lua:1: no"]);
    assert_eq!(sim.events().iter().filter(|it| it.event.name() == "told").count(), 3);
}

#[test]
fn each_call_has_its_own_budget_of_commands() {
    let script = r#"for _, name in ipairs({ "one", "two" }) do
        game.on("downed", function()
          for _ = 1, 900 do game.heal("bo", 1) end
          game.memory[name] = true
        end)
    end"#;
    let mut sim = Scripted::new(script, "").start();
    sim.command("damage ana 500").unwrap();
    assert_eq!(sim.lookup("memory").unwrap(), json!({ "one": true, "two": true }));
}

#[test]
fn a_handler_that_has_had_its_share_of_a_tick_still_makes_its_ordinary_calls() {
    let script = r#"game.on("downed", function()
          for _, loops in ipairs({ 6e5, 6e5, 6e5, 6e5, 6e5, 6e5, 6e5, 6e5, 100 }) do game.after(0, "work", loops) end
        end)
        game.timer("work", function(loops)
          for _ = 1, loops do end
          game.memory.done = (game.memory.done or 0) + 1
        end)"#;
    let mut sim = Scripted::new(script, "").start();
    sim.command("damage ana 500").unwrap();
    assert!(sim.run(Ticks(2)).unwrap_err().to_string().contains("its share of this tick"));
    assert_eq!(sim.lookup("memory.done").unwrap(), 7 + 1);
}
