//! `secondwind check` warns of bad tuning, with the figures.

use secondwind::{Concern, WorldSource};
use secondwind_tests::run;

fn warning(concern: Concern, settings: &[&str]) -> Option<String> {
    let world = settings
        .iter()
        .fold(WorldSource::new("flat").set("rules.preset=squad"), |world, one| world.set(one));
    let mut warnings = world.load().unwrap().warnings().into_iter();
    warnings.find(|warning| warning.concern == concern).map(|warning| warning.text)
}

#[test]
fn each_warning_comes_with_its_key_and_gives_the_figure() {
    for (concern, setting, figure) in [
        (Concern::ShortBleedOut, "rules.down.seconds=15", "57 blocks"),
        (Concern::RisklessRevive, "rules.revive.channel_seconds=0.25", "0.25 s"),
        (Concern::FullHealthRevive, "rules.revive.health_percent=100", "heals to 100"),
        (Concern::OneHitRedown, "rules.revive.health_percent=30", "30 health"),
        (Concern::OneHitRedown, "rules.revive.heal_delay_seconds=5", "3.00 s at 1 health"),
        (Concern::UnlimitedSelfRevives, "rules.self_revive.charges=99", "99"),
        (Concern::UnannouncedNoRevives, "rules.revive.warning_seconds=0", "is 0"),
        (Concern::UnannouncedFinisher, "rules.finisher.windup_seconds=0.1", "0.1"),
    ] {
        assert_eq!(warning(concern, &[]), None);
        let text =
            warning(concern, &[setting]).unwrap_or_else(|| panic!("{setting} gave no warning"));
        assert!(text.contains(figure), "{text}");
    }
}

#[test]
fn a_lone_player_needs_a_kit_that_the_world_supplies() {
    assert!(warning(Concern::SoloNoWayUp, &[]).unwrap().contains("no revive_kit"));
    assert_eq!(warning(Concern::SoloNoWayUp, &[r#"loadout=[{ item = "revive_kit" }]"#]), None);
}

#[test]
fn the_walk_goes_round_walls() {
    let wall = r#"structures=[{ from = [10, 64, -60], to = [10, 66, 60], block = "stone" }]"#;
    assert_eq!(warning(Concern::ShortBleedOut, &["rules.down.seconds=20"]), None);
    assert!(warning(Concern::ShortBleedOut, &["rules.down.seconds=20", wall]).is_some());
}

#[test]
fn the_built_in_worlds_pass_clean_or_say_why_not() {
    for (name, _) in secondwind_worlds::WORLDS {
        for warning in WorldSource::new(name).load().unwrap().warnings() {
            assert!(warning.accepted.is_some(), "{name}: {warning:?}");
        }
    }
}

#[test]
fn a_warning_is_no_failure() {
    let said =
        run(&std::env::temp_dir(), "check flat --set rules.revive.health_percent=100 --json").ok();
    let report: serde_json::Value = serde_json::from_str(&said).unwrap();
    assert_eq!(report["warnings"][0]["concern"], "full_health_revive");
}
