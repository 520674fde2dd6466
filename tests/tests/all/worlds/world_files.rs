//! World files, presets, `--set`, `init` and `check`.

use secondwind::{WorldConfig, WorldSource};
use secondwind_tests::run;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use tempfile::{TempDir, tempdir};

/// Five lines, so that what follows begins on line 6.
const MAP: &str = "name = \"mine\"\nborder = 64\nspawn = [0.5, 64, 0.5]\n\
    terrain = { kind = \"flat\", height = 64 }\n\n";

/// A folder that holds the world `w`, with `rest` after its map.
fn folder_with(rest: &str, presets: &[(&str, &str)]) -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("w/presets")).unwrap();
    fs::write(folder.path().join("w/world.toml"), format!("{MAP}{rest}")).unwrap();
    for (name, text) in presets {
        fs::write(folder.path().join(format!("w/presets/{name}.toml")), text).unwrap();
    }
    folder
}

fn source(world: &Path) -> WorldSource {
    WorldSource::new(world.to_str().unwrap())
}

fn rules(world: &WorldConfig) -> Value {
    serde_json::from_str::<Value>(&world.briefing()).unwrap()["rules"].take()
}

#[test]
fn each_layer_overrides_those_under_it_and_leaves_the_rest() {
    let preset = "extends = \"squad\"\ndown.seconds = 11\nrevive.range = 3\nplayer.reach = 6\nplayer.slots = 9";
    let world = "[rules]\npreset = \"own\"\ndown.seconds = 12\nrevive.range = 4\nplayer.reach = 7";
    let folder = folder_with(world, &[("own", preset)]);
    let scenario = "world = \"w\"\nsteps = []\n[rules]\ndown.seconds = 13\nrevive.range = 5";
    let layered = source(&folder.path().join("w")).overlay("s.toml", scenario);
    let rules = rules(&layered.set("rules.down.seconds=14").load().unwrap());
    assert_eq!(rules["player"]["health"], 100.0, "the default");
    assert_eq!(rules["down"]["crawl_percent"], 25.0, "from squad");
    assert_eq!(rules["player"]["slots"], 9);
    assert_eq!(rules["player"]["reach"], 7.0);
    assert_eq!(rules["revive"]["range"], 5.0);
    assert_eq!(rules["down"]["seconds"], 14.0);
}

#[test]
fn set_takes_bare_words_lists_and_places_in_lists() {
    let settings = ["rules.preset=squad", "rules.down.skip_causes=[lava, void]", "pads[1][0]=7"];
    let world =
        settings.into_iter().fold(WorldSource::new("flat"), WorldSource::set).load().unwrap();
    assert_eq!(rules(&world)["down"]["seconds"], 45.0);
    assert_eq!(rules(&world)["down"]["skip_causes"], json!(["lava", "void"]));
    assert_eq!(json!(world)["pads"][1][0], 7);
}

#[test]
fn a_bom_crlf_and_a_decimal_point_change_nothing() {
    let folder = folder_with("seed = 7\n[rules]\ndown.seconds = 30\nplayer.slots = 9\n", &[]);
    let file = folder.path().join("w/world.toml");
    let clean = source(&file).load().unwrap();
    let text = fs::read_to_string(&file).unwrap().replace("= 30", "= 30.0").replace("= 9", "= 9.0");
    fs::write(&file, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    assert_eq!(source(&file).load().unwrap(), clean);
}

#[test]
fn a_bad_world_names_the_file_the_line_the_key_and_what_is_allowed() {
    let cases: &[(&str, &[&str])] = &[
        (
            "[rules]\ndown.secnds = 3",
            &["world.toml:7: rules.down.secnds", "mean `seconds`", "limbo"],
        ),
        ("[rules]\n\ndown.seconds = \"3\"", &["world.toml:8: rules.down.seconds", "from 0 to"]),
        ("[rules.revive]\nhealth_percent = 101", &[":7: rules.revive.health_percent", "0 to 100"]),
        ("[rules]\ndown.seconds = nan", &[":7: rules.down.seconds"]),
        ("[rules]\nrevive.by = \"all\"", &[":7: rules.revive.by", "anyone, team, nobody"]),
        ("[rules]\nrevive.by = 3", &[":7: rules.revive.by", "anyone, team, nobody"]),
        ("[rules]\ndown = 3", &[":7: rules.down", "a table"]),
        ("[rules]\npreset = \"sqad\"", &[":7: rules.preset", "squad-heroic"]),
        ("[rules]\npreset = \"../world\"", &[":7: rules.preset", "letters"]),
        ("pads = [\n[1, 64, 1],\n[1, 64, 1, 1]]", &[":8: pads[1]", "a list of 3"]),
        ("[[spawns]]\nnpc = \"bear\"", &[":6: spawns[0]", "`at` is missing"]),
        ("[[spawns]]\nat = [0, 64, 0]\nnpc = \"boar\"", &[":8: spawns[0].npc", "bear"]),
        ("[npcs.\"a b\"]\nhealth = 1", &[":6: npcs.a b", "letters"]),
        ("border = 3", &["world.toml:6", "duplicate key", "border = 3"]),
        (
            "[rules]\npreset = \"gravestone\"\ndown.crawl_percent = 5",
            &[":8: rules.down.crawl_percent", "preset gravestone>:2: rules.down.limbo"],
        ),
    ];
    for (rest, words) in cases {
        run(folder_with(rest, &[]).path(), "check w").failed(2, words);
    }
}

#[test]
fn a_fault_in_any_other_layer_is_blamed_on_that_layer() {
    let presets =
        [("a", "extends = \"b\""), ("b", "\nextends = \"a\""), ("c", "\n\ndown.limbo = 1")];
    let folder = folder_with("", &presets);
    let check = |args: &str| run(folder.path(), &format!("check w {args}"));
    check("--set rules.preset=a").failed(2, &["b.toml:2", "a extends b extends a"]);
    check("--set rules.preset=c").failed(2, &["c.toml:3: rules.down.limbo", "boolean"]);
    check("--set rules.down.seconds=-1").failed(2, &["--set: rules.down.seconds", "from 0 to"]);
    check("--set rules.down.seconds").failed(2, &["KEY=VALUE"]);
    check("--set spawn[3]=1").failed(2, &["a list of 3"]);
    run(folder.path(), "serve nowhere").failed(2, &["nowhere", "graveyard"]);
    assert!(!folder.path().join("secondwind-data").exists());
    let overlaid = WorldSource::new("flat").overlay("s.toml", "steps = []\nsede = 1").load();
    assert!(overlaid.unwrap_err().to_string().starts_with("s.toml:2: sede: unknown key"));
}

#[test]
fn a_file_over_a_mebibyte_or_a_chain_of_over_16_presets_is_refused() {
    let full = "#".repeat((1 << 20) - MAP.len());
    run(folder_with(&full, &[]).path(), "check w").ok();
    run(folder_with(&(full + "#"), &[]).path(), "check w").failed(2, &["limit of 1048576 bytes"]);

    let folder = folder_with("", &[("p0", "")]);
    for n in 1..=16 {
        let file = folder.path().join(format!("w/presets/p{n}.toml"));
        fs::write(file, format!("extends = \"p{}\"", n - 1)).unwrap();
    }
    run(folder.path(), "check w --set rules.preset=p15").ok();
    run(folder.path(), "check w --set rules.preset=p16").failed(2, &["over 16 deep"]);
}

#[test]
fn init_copies_each_world_exactly_and_its_commented_rules_are_those_in_force() {
    for world in ["graveyard", "outpost", "prison", "arena", "flat", "ridge", "island"] {
        let folder = tempdir().unwrap();
        run(folder.path(), &format!("init copy --from {world}")).ok();
        let file = folder.path().join("copy/world.toml");
        let original = WorldSource::new(world).set("name=copy").load().unwrap();
        assert_eq!(source(&file).load().unwrap(), original);

        let text = fs::read_to_string(&file).unwrap();
        let (map, listed) = text.split_once("[rules]\n").unwrap();
        let rules = listed.lines().map(|line| line.trim_start_matches("# "));
        let rules =
            rules.filter(|line| line.split(' ').nth(1) == Some("=") && !line.starts_with("preset"));
        fs::write(&file, format!("{map}[rules]\n{}", rules.collect::<Vec<_>>().join("\n")))
            .unwrap();
        assert_eq!(source(&file).load().unwrap(), original, "{world} without its preset");
    }
}

#[test]
fn init_takes_a_folders_presets_along_and_never_overwrites() {
    let folder = folder_with("[rules]\npreset = \"own\"", &[("own", "down.seconds = 11")]);
    run(folder.path(), "init copy --from w").ok();
    assert_eq!(
        rules(&source(&folder.path().join("copy")).load().unwrap())["down"]["seconds"],
        11.0
    );
    run(folder.path(), "init w").failed(2, &["world.toml", "already exists"]);
    assert!(fs::read_to_string(folder.path().join("w/world.toml")).unwrap().starts_with(MAP));
}

#[test]
fn import_takes_the_plugins_settings_and_the_right_respawn_point() {
    let folder = tempdir().unwrap();
    let import = |name: &str, json: &str| {
        fs::write(folder.path().join("config.json"), json).unwrap();
        run(folder.path(), &format!("init {name} --from flat --import config.json"))
    };
    let rules_of = |name| rules(&source(&folder.path().join(name)).load().unwrap());

    let one = r#"{"downedSeconds": 90, "healPercent": 50.0, "healDelaySeconds": 1.5,
        "respawnPoints": {"default": [1, 64, 2.5]}}"#;
    import("one", &format!("\u{feff}{one}")).ok();
    let rules = rules_of("one");
    assert_eq!(rules["down"]["seconds"], 90.0);
    assert_eq!(rules["revive"]["health_percent"], 50.0);
    assert_eq!(rules["revive"]["heal_delay_seconds"], 1.5);
    assert_eq!(rules["death"]["respawn_point"], json!([1.0, 64.0, 2.5]));

    let two = r#"{"respawnPoints": {"east": [9, 64, 0], "west": [-9, 64, 0]}}"#;
    import("west", two).ok();
    assert_eq!(rules_of("west")["death"]["respawn_point"], json!([-9.0, 64.0, 0.0]));
    import("north", two).failed(2, &["east", "west"]);
    import("north", "{\n\"healPercent\": 250}")
        .failed(2, &["config.json:2: healPercent", "0 to 100"]);
    import("north", "{\"seconds\": 1}").failed(2, &["none of the keys"]);
    assert!(!folder.path().join("north").exists());
}

#[test]
fn import_judges_only_the_values_that_it_uses() {
    for bad in ["null", r#""here""#, r#"{"x": 1}"#, "[1]", "[1e999, 0, 0]", r#""\ud800""#] {
        let folder = tempdir().unwrap();
        let points = format!(r#"{{"east": {bad}, "west": [-9, 64, 0]}}"#);
        let config = format!(r#"{{"other": {bad}, "respawnPoints": {points}}}"#);
        fs::write(folder.path().join("config.json"), config).unwrap();
        let import = |name| run(folder.path(), &format!("init {name} --import config.json"));
        import("west").ok();
        let rules = rules(&source(&folder.path().join("west")).load().unwrap());
        assert_eq!(rules["death"]["respawn_point"], json!([-9.0, 64.0, 0.0]));
        import("east").failed(2, &["config.json:1: respawnPoints"]);
    }
}

#[test]
fn a_world_that_would_not_fit_in_a_frame_is_refused() {
    let items: String = (0..3000).map(|n| format!("items.thing{n} = {{}}\n")).collect();
    let pads = format!("pads = [{}]", "[1, 64, 1], ".repeat(257));
    let stage = format!("stages = [{{ name = '{:x<257}', phases = [] }}]", "");
    for (rest, key) in [(items, "items"), (pads, "pads"), (stage, "stages[0].name")] {
        run(folder_with(&rest, &[]).path(), "check w").failed(2, &[key, "most"]);
    }
}

#[test]
fn a_copy_never_keeps_the_name_and_so_the_save_of_its_source() {
    let folder = tempdir().unwrap();
    let copy = folder.path().join("my wörld");
    secondwind::init_world(&copy, "flat", None).unwrap();
    assert_eq!(source(&copy).load().unwrap().name(), "my_w_rld_");
}
