//! Lobbies, rings and waves, where a scenario cannot say it. `tests/scenarios/rounds` has the rest.

use secondwind_sim::hud::Banner;
use secondwind_sim::protocol::Ticks;
use secondwind_sim::testbed::{Setup, Sim, WorldSource};

fn source(world: &str, settings: &[&str]) -> WorldSource {
    settings.iter().fold(WorldSource::new(world), |world, setting| world.set(setting))
}

fn start(world: &str, settings: &[&str]) -> Sim {
    Setup::new(source(world, settings)).unwrap().start().unwrap()
}

fn ask(sim: &mut Sim, name: &str, line: &str) -> String {
    sim.act(name, format!("say {line}").parse().unwrap()).unwrap();
    sim.client(name).unwrap().take_notices().concat()
}

#[test]
fn anyone_may_ask_who_is_here_and_what_they_may_type() {
    let mut sim = start("flat", &[]);
    sim.join("ana").unwrap();
    sim.join("bo").unwrap();
    sim.command("damage bo 500").unwrap();
    let who = "2 online\nana (alive, team players)\nbo (downed, team players)";
    assert_eq!([ask(&mut sim, "ana", "/who"), ask(&mut sim, "ana", "/list")], [who, who]);
    let help = ask(&mut sim, "ana", "/help");
    assert!(help.contains("/who") && !help.contains("kick"), "{help}");

    sim.command("op ana").unwrap();
    assert!(ask(&mut sim, "ana", "/help").contains("kick"));
    assert_eq!(ask(&mut sim, "ana", "/who"), who);
}

#[test]
fn a_long_lobby_counts_those_whom_it_does_not_list() {
    let mut sim = start(
        "flat",
        &[
            "rules.preset=squad",
            "rules.round.min_players=200",
            "border=32",
            "duel_room=[[1,64,1],[3,64,3]]",
        ],
    );
    (1..=102).for_each(|number| sim.join(&format!("p{number}")).unwrap());
    let lobby = sim.view("p102").unwrap().lobby().unwrap();
    assert_eq!((lobby.players, lobby.members.len()), (102, 100));
    let who = ask(&mut sim, "p1", "/who");
    assert!(who.contains("p50 (in the lobby)\nand 52 more"), "{who}");
    assert_eq!(ask(&mut sim, "p1", "/mission status"), "waiting: the lobby needs 98 more players");
}

#[test]
fn the_hud_has_the_lobby_and_then_the_ring() {
    let mut sim = start("island", &["rules.round.countdown_seconds=0"]);
    sim.join("ana").unwrap();
    let hud = sim.view("ana").unwrap().hud().unwrap();
    assert_eq!(hud.lobby.unwrap().teams.len(), 8);
    assert_eq!((hud.closing_ring, hud.banners), (None, vec![]));

    sim.join("bo").unwrap();
    sim.run(Ticks::from_seconds(31.0)).unwrap();
    sim.command("tp ana 110 64 110").unwrap();
    sim.run(Ticks(2)).unwrap();
    let hud = sim.view("ana").unwrap().hud().unwrap();
    assert_eq!((hud.lobby, hud.closing_ring.unwrap().phase), (None, 1));
    assert!(hud.banners.contains(&Banner::OutsideRing));
    assert!(!sim.view("bo").unwrap().hud().unwrap().banners.contains(&Banner::OutsideRing));
}

#[test]
fn keys_that_cannot_make_a_round_are_refused_by_name() {
    let phase = |radius| format!("{{wait_seconds=1,close_seconds=1,radius={radius},damage=1}}");
    let growing = format!("rules.ring.phases=[{},{}]", phase(5), phase(6));
    let endless = format!("rules.ring.phases=[{}]", vec![phase(5); 33].join(","));
    let teams: Vec<String> = (0..65).map(|number| format!("{{name='t{number}'}}")).collect();
    let teams = format!("teams=[{}]", teams.join(","));
    for (world, setting, key, why) in [
        ("island", &*growing, "ring.phases[1].radius", "never grows"),
        ("island", &endless, "ring.phases", "at most 32"),
        ("island", &teams, "round.team_choice", "at most 64"),
        ("island", "rules.round.class_choice=['cook']", "class_choice[0]", "no class `cook`"),
        ("island", "teams[1].loadout=[{item='cake'}]", "teams[1].loadout[0]", "no item `cake`"),
        ("island", "classes.medic.loadout=[{item='vest',count=40}]", "medic.loadout", "not fit"),
        ("arena", "rules.round.team_choice=true", "round.team_choice", "round.min_players"),
        ("outpost", "rules.round.team_size=2", "round.team_size", "needs teams"),
        ("outpost", "rules.scaling.health_percent=[0]", "health_percent", "from 1 to 1000"),
        ("outpost", "stages[0].phases[0].spawns[0].every_seconds=5", "every_seconds", "cleared"),
        ("outpost", "stages[0].phases[0].spawns[0].every_seconds=0", "every_seconds", "once a"),
        ("outpost", "stages[2].phases[0].spawns[0].every_seconds=5", "every_seconds", "`tag`"),
        ("graveyard", "spawns[0].every_seconds=5", "every_seconds", "only a phase"),
        ("outpost", "structures[0].shape=oval", "structures[0].walls", "only a box"),
    ] {
        let error = source(world, &[setting]).load().unwrap_err().to_string();
        assert!(error.contains(key) && error.contains(why), "{setting}: {error}");
    }
}
