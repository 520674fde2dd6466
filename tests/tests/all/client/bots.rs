//! A client against the real server, in virtual time: prediction, actions and behaviours.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use secondwind_sim::protocol::movement::Input;
use secondwind_sim::protocol::{DVec3, Event, Interruption, Method, Refusal, Ticks};
use secondwind_sim::testbed::{Setup, Sim, WorldSource};
use secondwind_sim::{Action, ActionError};
use secondwind_tests::{finish, program};

/// The flat world under `preset` and further `rules`, with these players at the spawn.
pub fn flat(preset: &str, rules: &[&str], players: &[&str]) -> Sim {
    let world = WorldSource::new("flat").set(&format!("rules.preset={preset}"));
    let world = rules.iter().fold(world, |world, rule| world.set(&format!("rules.{rule}")));
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    players.iter().for_each(|name| sim.join(name).unwrap());
    sim
}

/// Runs steps as a scenario writes them: `/COMMAND`, `NAME: ACTION`, or a number of seconds.
pub fn run(sim: &mut Sim, steps: &[&str]) {
    for step in steps {
        let done = match (step.strip_prefix('/'), step.split_once(": ")) {
            (Some(command), _) => sim.command(command).map(drop),
            (_, Some((name, action))) => sim.act(name, action.parse().unwrap()).map(drop),
            _ => sim.run(Ticks::from_seconds(step.parse().unwrap())),
        };
        done.unwrap_or_else(|error| panic!("{step}: {error}"));
    }
}

fn perform(sim: &mut Sim, name: &str, action: &str) -> Result<(), ActionError> {
    sim.perform(name, action.parse().unwrap(), Ticks(2400)).unwrap().expect("the action ends")
}

fn position(sim: &mut Sim, name: &str) -> DVec3 {
    let along = |axis| sim.lookup(&format!("players.{name}.{axis}")).unwrap().as_f64().unwrap();
    DVec3::from_array(["x", "y", "z"].map(along))
}

fn happened(sim: &Sim, wanted: impl Fn(&Event) -> bool) -> bool {
    sim.events().iter().any(|stamped| wanted(&stamped.event))
}

/// Ana runs and jumps at random for 30 s, over hills, water and walls.
fn romp(seed: u64, link: &str) -> Sim {
    let world =
        WorldSource::new("graveyard").set("seed=1").set("spawns=[]").set("terrain.clearing=2");
    let setup =
        Setup::new(world.set("rules.hazards.fall_damage=0").set("rules.hazards.drowning_damage=0"))
            .unwrap();
    let mut sim = setup.seed(seed).link(link.parse().unwrap()).start().unwrap();
    sim.join("ana").unwrap();
    let mut rng = Pcg32::seed_from_u64(seed);
    for _ in 0..30 {
        let (x, z, facing, jump, sprint) = rng.random();
        sim.client("ana").unwrap().steer(Some(Input { x, z, facing, jump, sprint }));
        sim.run(Ticks(20)).unwrap();
    }
    sim.client("ana").unwrap().steer(None);
    sim.run(Ticks(200)).unwrap();
    sim
}

#[test]
fn prediction_matches_the_server_bit_for_bit() {
    for seed in 0..8 {
        let mut sim = romp(seed, "perfect");
        let truth = position(&mut sim, "ana");
        let client = sim.client("ana").unwrap();
        assert_eq!((client.corrections(), client.view().position()), (0, truth), "seed {seed}");
        assert!(truth.distance(client.view().briefing().spawn) > 1.0);
    }
}

#[test]
fn prediction_ends_where_the_server_does_after_loss_and_delay() {
    for seed in 0..4 {
        let mut sim = romp(seed, "awful");
        assert_eq!(position(&mut sim, "ana"), sim.view("ana").unwrap().position(), "seed {seed}");
    }
}

#[test]
fn a_new_wall_and_a_down_in_the_middle_of_a_walk_leave_both_ends_agreeing() {
    let mut sim = flat("squad", &[], &["ana", "bo"]);
    run(&mut sim, &["ana: walk 1 0", "1", "/fill 6 64 -2 6 66 2 stone", "/damage ana 500", "3"]);
    assert_eq!(position(&mut sim, "ana"), sim.view("ana").unwrap().position());
    assert_eq!(position(&mut sim, "ana").x, 5.7);
}

#[test]
fn goto_goes_round_a_wall_and_says_when_there_is_no_way() {
    let mut sim = flat("gravestone", &[], &["ana"]);
    run(&mut sim, &["/fill 4 64 -8 4 66 8 stone", "/fill 20 64 -1 22 69 1 stone"]);
    assert_eq!(perform(&mut sim, "ana", "goto 8.2 64 0.9"), Ok(()));
    assert!(position(&mut sim, "ana").distance(DVec3::new(8.2, 64.0, 0.9)) < 0.01);
    assert_eq!(perform(&mut sim, "ana", "goto 21.5 70 0.5"), Err(ActionError::NoPath));
    assert_eq!(perform(&mut sim, "ana", "goto 150.5 64 0.5"), Ok(()));
}

#[test]
fn an_action_that_fails_says_why() {
    let mut sim = flat("squad", &[], &["ana", "bo"]);
    assert_eq!(perform(&mut sim, "bo", "revive cy"), Err(ActionError::Unknown("cy".into())));
    assert_eq!(
        perform(&mut sim, "bo", "rescue ana"),
        Err(ActionError::Refused(Refusal::NotDowned))
    );
    run(&mut sim, &["/damage ana 500", "bo: revive ana", "bo: revive ana", "/damage bo 1"]);
    let ends: Vec<_> =
        sim.client("bo").unwrap().take_finished().into_iter().map(|end| end.1).collect();
    assert_eq!(
        ends,
        [Err(ActionError::Replaced), Err(ActionError::Interrupted(Interruption::Damaged))]
    );
    run(&mut sim, &["/team bo others"]);
    assert_eq!(
        perform(&mut sim, "bo", "rescue ana"),
        Err(ActionError::Refused(Refusal::NotTeammate))
    );
}

#[test]
fn a_misspelt_action_is_told_how_it_is_written() {
    let error = |text: &str| text.parse::<Action>().unwrap_err().to_string();
    assert_eq!(error("goto 1 2"), "`goto` is written `goto X Y Z`");
    assert_eq!(error("walk nan 0"), "`nan` is not a number");
    assert!(error("behave bold").contains("idle, wander"));
    assert!(error("fly").contains("goto, walk"));
}

#[test]
fn rescue_does_what_each_mode_needs_from_beyond_sight() {
    for (preset, expected) in
        [("gravestone", Method::Gravestone), ("squad", Method::Channel), ("mmo", Method::Skill)]
    {
        let mut sim = flat(preset, &[], &["ana", "bo"]);
        run(&mut sim, &["/tp ana 90.5 64 0.5", "/fill 88 64 -3 88 66 3 stone", "/damage ana 500"]);
        assert_eq!(perform(&mut sim, "bo", "rescue ana"), Ok(()), "{preset}");
        assert!(happened(
            &sim,
            |event| matches!(event, Event::Revived { method, .. } if *method == expected)
        ));
    }
}

#[test]
fn a_rescue_fails_if_the_patient_dies_and_respawns() {
    let mut sim = flat("gravestone", &["down.seconds=2"], &["ana", "bo"]);
    run(&mut sim, &["/tp ana 40.5 64 0.5", "/damage ana 500"]);
    assert_eq!(
        perform(&mut sim, "bo", "rescue ana"),
        Err(ActionError::Interrupted(Interruption::Moot))
    );
}

#[test]
fn a_medic_stops_the_bleeding_then_gives_blood_then_epinephrine() {
    let mut sim = flat("casualty", &[], &["ana", "bo"]);
    run(&mut sim, &["/damage ana 80", "50"]);
    assert_eq!(perform(&mut sim, "bo", "rescue ana"), Err(ActionError::NoSupplies));
    run(
        &mut sim,
        &["/give bo epinephrine", "/give bo saline", "/give bo bandage", "bo: behave medic", "60"],
    );
    let given = sim.events().iter().filter_map(|stamped| match &stamped.event {
        Event::Treated { item, .. } => Some(&**item),
        _ => None,
    });
    assert_eq!(Vec::from_iter(given), ["bandage", "saline", "epinephrine"]);
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "alive");
}

/// Four players in a phase that gives them nowhere to go.
fn holding_out(preset: &str) -> Sim {
    let world = WorldSource::new("flat").set(&format!("rules.preset={preset}"));
    let world = world.set("stages=[{name='hold', phases=[{name='out', until.seconds=600}]}]");
    let mut sim = Setup::new(world).unwrap().start().unwrap();
    ["ana", "bo", "cy", "dee"].iter().for_each(|name| sim.join(name).unwrap());
    sim
}

#[test]
fn a_squad_sends_its_nearest_member_and_the_next_only_if_that_one_stays() {
    for (bo, rescuer) in [("bo: behave squad", "bo"), ("bo: behave idle", "cy")] {
        let mut sim = holding_out("squad");
        run(&mut sim, &["/tp ana 20.5 64 0.5", "/tp bo 8.5 64 0.5", "/tp cy 4.5 64 0.5"]);
        run(&mut sim, &[bo, "cy: behave squad", "dee: behave squad", "/damage ana 500", "20"]);
        assert!(happened(
            &sim,
            |event| matches!(event, Event::Revived { by: Some(by), .. } if &**by == rescuer)
        ));
        assert!(!happened(
            &sim,
            |event| matches!(event, Event::ReviveStarted { by, .. } if &**by == "dee")
        ));
        let cover = position(&mut sim, "dee").distance(position(&mut sim, "ana"));
        assert!((3.0..9.0).contains(&cover), "dee covers them from {cover} blocks");
    }
}

#[test]
fn a_downed_bot_calls_for_help_crawls_to_cover_and_uses_its_kit() {
    let mut sim = holding_out("squad");
    run(
        &mut sim,
        &["/tp ana 100.5 64 0.5", "/fill 102 64 2 102 66 5 stone", "/give ana revive_kit"],
    );
    run(&mut sim, &["/damage ana 500", "/summon bear 115.5 64 0.5", "ana: behave squad", "10"]);
    assert!(happened(&sim, |event| matches!(event, Event::Pinged { .. })));
    assert!(!sim.view("ana").unwrap().sees(DVec3::new(115.5, 64.0, 0.5)));
    run(&mut sim, &["20"]);
    assert!(happened(&sim, |event| matches!(
        event,
        Event::Revived { method: Method::SelfRevive, .. }
    )));
}

#[test]
fn a_squad_breaks_a_finisher_before_it_fights_anything_nearer() {
    let mut sim = holding_out("squad");
    run(
        &mut sim,
        &["/tp ana 30.5 64 0.5", "/give bo rifle", "/give bo bullet 99", "/tp bo 10.5 64 0.5"],
    );
    run(&mut sim, &["/damage ana 500", "/summon elite 31.5 64 0.5", "/summon elite 7.5 64 0.5"]);
    run(&mut sim, &["bo: behave squad", "2.5"]);
    assert!(happened(&sim, |event| matches!(
        event,
        Event::FinisherInterrupted { reason: Interruption::Damaged, .. }
    )));
}

#[test]
fn a_quick_revive_in_no_danger_needs_no_drag() {
    let mut sim = flat("tactical", &["revive.channel_seconds=3"], &["ana", "bo"]);
    run(&mut sim, &["/fill 2 64 2 2 66 8 stone", "/summon bear 40.5 64 0.5", "/damage ana 500"]);
    run(&mut sim, &["bo: behave squad", "4"]);
    assert!(!happened(&sim, |event| matches!(event, Event::DragStarted { .. })));
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "alive");
}

#[test]
fn a_squad_drags_an_exposed_body_to_cover_and_revives_it_there() {
    let mut sim = holding_out("tactical");
    run(&mut sim, &["/fill 2 64 2 2 66 8 stone", "/summon bear 40.5 64 0.5", "/damage ana 500"]);
    run(&mut sim, &["bo: behave squad", "20"]);
    assert!(happened(&sim, |event| matches!(event, Event::DragStarted { .. })));
    assert_eq!(sim.lookup("players.ana.state").unwrap(), "alive");
    assert!(position(&mut sim, "ana").z > 1.0);
}

#[test]
fn chaos_stays_within_the_rate_limit() {
    for preset in ["gravestone", "royale", "casualty"] {
        let mut sim = flat(preset, &[], &["ana", "bo"]);
        run(&mut sim, &["ana: behave chaos", "bo: behave chaos", "120"]);
        assert_eq!(sim.client("ana").unwrap().goodbye(), None);
        assert!(happened(&sim, |event| matches!(event, Event::Refused { .. })));
    }
}

#[test]
fn a_demo_of_an_unknown_world_names_the_known_ones() {
    finish(program("secondwind-sim").args(["demo", "nowhere"])).failed(2, &["nowhere", "outpost"]);
}

/// The README's `demo`, as a user runs it. It plays for half a minute of real time.
#[test]
fn the_demo_tells_the_story_of_a_gravestone() {
    let output = program("secondwind-sim").arg("demo").output().unwrap();
    let story = String::from_utf8_lossy(&output.stdout);
    let moments = ["downed by bear", "(out_of_range)", "(gravestone)", "× arrow", "(gave_up)"];
    let places = moments.map(|moment| story.find(moment).expect(moment));
    assert!(output.status.success() && places.is_sorted(), "{story}");
}
