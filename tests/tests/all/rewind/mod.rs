//! Going back to a moment of a game: clones, seeking, watching, shrinking and races.

mod cloning;
mod invariants;
mod races;
mod seeking;
mod watching;

use secondwind_protocol::Ticks;
use secondwind_tests::Scripted;

/// A bug: whoever has been revived once is never revived again.
const BUGGY: &str = r#"
game.on("revived", function(event) game.memory[event.player] = "saved" end)
game.before("revive", function(try)
  if game.memory[try.player] then return false, "already saved" end
end)"#;
const FIXED: &str =
    r#"game.on("revived", function(event) game.memory[event.player] = "saved" end)"#;

/// A world in which only a revive ends a down.
fn timerless(script: &str) -> Scripted {
    Scripted::new(script, "down.seconds = 0")
}

/// The tick of ana's second down in [`stuck_game`].
const SECOND_DOWN: u64 = 251;
const LAST_TICK: u64 = 450;

/// The buggy world, with `stuck.rec`: bo revives ana, and cannot when she is down again.
fn stuck_game() -> Scripted {
    let world = timerless(BUGGY);
    let mut sim = world.load().unwrap().record(true).start().unwrap();
    sim.join("ana").unwrap();
    sim.join("bo").unwrap();
    for until in [SECOND_DOWN - 1, LAST_TICK] {
        sim.command("damage ana 500").unwrap();
        sim.act("bo", "revive ana".parse().unwrap()).unwrap();
        sim.run(Ticks((until - sim.now().0) as u32)).unwrap();
    }
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "downed");
    let file = secondwind::compress_recording(sim.recording().unwrap()).unwrap();
    std::fs::write(world.0.path().join("stuck.rec"), file).unwrap();
    world
}
