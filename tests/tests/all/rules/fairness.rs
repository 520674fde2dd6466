//! The rules are the same for every team.

use secondwind_protocol::{Event, Ticks};
use secondwind_sim::testbed::{Setup, WorldSource};

/// A fight in which `attackers` down, suppress, execute and wipe `defenders`. Each is a team's
/// name and its two members. Returns the events of the fight, with roles in place of names.
fn fight(preset: &str, attackers: [&str; 3], defenders: [&str; 3]) -> Vec<String> {
    let world = WorldSource::new("flat").set(&format!("rules.preset={preset}"));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    ["ana", "bo", "cy", "di"].iter().for_each(|name| sim.join(name).unwrap());
    let ([wolves, hunter, gunner], [sheep, victim, rescuer]) = (attackers, defenders);
    sim.freeze(true);
    for (name, team) in [(hunter, wolves), (gunner, wolves), (victim, sheep), (rescuer, sheep)] {
        sim.command(&format!("team {name} {team}")).unwrap();
        sim.command(&format!("tp {name} 0.5 64 0.5")).unwrap();
    }
    sim.freeze(false);
    sim.command(&format!("give {hunter} sword")).unwrap();
    let start = sim.events().len();

    let mut play = |name: &str, action: String, times| {
        for _ in 0..times {
            sim.act(name, action.parse().unwrap()).unwrap();
            sim.run(Ticks(10)).unwrap();
        }
    };
    play(hunter, "equip sword".into(), 1);
    play(hunter, format!("attack {victim}"), 5);
    play(rescuer, format!("revive {victim}"), 1);
    play(gunner, format!("attack {rescuer}"), 1);
    play(gunner, format!("finish {victim}"), 5);
    play(hunter, format!("attack {rescuer}"), 5);

    let won = |event: &Event| matches!(event, Event::RoundEnded { team: Some(team), .. } if **team == *wolves);
    assert!(
        sim.events().iter().any(|stamped| won(&stamped.event)),
        "{preset}: {wolves} did not win"
    );
    let roles = ["wolves", "hunter", "gunner", "sheep", "victim", "rescuer"];
    let cast = |line: String| {
        let names = attackers.iter().chain(&defenders).zip(roles);
        names.fold(line, |line, (name, role)| line.replace(&format!("\"{name}\""), role))
    };
    let mut events: Vec<String> =
        sim.events()[start..].iter().map(|event| cast(event.to_string())).collect();
    // Within one tick the lower id goes first, which is no advantage.
    events.sort();
    events
}

#[test]
fn swapping_the_teams_mirrors_the_outcome() {
    let (red, blue) = (["red", "ana", "bo"], ["blue", "cy", "di"]);
    for preset in ["royale", "gulag", "ranked"] {
        assert_eq!(fight(preset, red, blue), fight(preset, blue, red), "{preset}");
    }
}
