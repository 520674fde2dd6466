//! A saved world follows its file, but for what play has changed.

use secondwind::{Save, ServerSave, WorldSource};
use secondwind_tests::Pure;
use serde_json::{Value, json};

const WALL: &str = "structures=[{from=[2,64,2],to=[9,66,2],block='wood'}]";
const MOVED_WALL: &str = "structures=[{from=[2,64,5],to=[9,66,5],block='wood'}]";
const THREE_POSTS: &str = "spawns=[{npc='dummy',tag='kept',at=[5,64,9]},\
    {npc='dummy',tag='killed',at=[6,64,9]},{npc='dummy',tag='gone',at=[7,64,9],respawn_seconds=1}]";
const OTHER_POSTS: &str = "spawns=[{npc='dummy',tag='new',at=[4,64,9]},\
    {npc='dummy',tag='kept',at=[5,64,9]},{npc='dummy',tag='killed',at=[6,64,9]}]";
const ARROWS: &str = "supplies=[{item='arrow',at=[20,64,0]},{item='bow',at=[24,64,0]}]";
const BULLETS: &str = "supplies=[{item='bullet',at=[22,64,0]},{item='bow',at=[24,64,0]}]";

fn command(server: &mut Pure, line: &str) -> Value {
    let id = server.submit(line);
    let mut replies = (0..9).flat_map(|_| server.step().replies);
    replies.find(|(answered, _)| *answered == id).unwrap().1.unwrap()
}

fn reload(server: &mut Pure, keys: &[&str]) -> Value {
    let world = keys.iter().fold(WorldSource::new("flat"), |world, key| world.set(key));
    server.edited_world = Some(world);
    command(server, "reload")
}

fn restart(server: &mut Pure, keys: &[&str]) {
    command(server, "save");
    *server = Pure::restore(Pure::flat(keys), server.save()).unwrap();
    server.step();
}

/// The two ways in which a game meets a changed file.
const WAYS: [fn(&mut Pure, &[&str]); 2] =
    [restart, |server, keys| assert_eq!(reload(server, keys), "reloaded")];

fn blocks<const N: usize>(server: &Pure, cells: [&str; N]) -> [Value; N] {
    cells.map(|cell| server.lookup(&format!("blocks.{cell}")).unwrap())
}

fn npcs(server: &Pure) -> Vec<String> {
    let mut names: Vec<_> =
        server.lookup("npcs").unwrap().as_object().unwrap().keys().cloned().collect();
    names.sort();
    names
}

fn items(server: &Pure) -> Vec<Value> {
    let save = server.host().game().save();
    let rows = save.rows().filter(|(kind, ..)| kind.to_string() == "item");
    let item = |row: &str| serde_json::from_str::<Value>(row).unwrap()["stack"]["item"].take();
    rows.map(|(.., row)| item(row.unwrap())).collect()
}

#[test]
fn only_the_cells_that_play_changed_stay_when_the_map_changes() {
    for change in WAYS {
        let mut server = Pure::new(Pure::flat(&[WALL]));
        for edit in ["3 64 5 dirt", "4 64 5 dirt", "4 64 5 air", "3 63 5 air"] {
            command(&mut server, &format!("setblock {edit}"));
        }
        change(&mut server, &[MOVED_WALL]);
        let cells = ["3,64,5", "3,63,5", "4,64,5", "8,65,5", "8,65,2"];
        assert_eq!(blocks(&server, cells), ["dirt", "air", "wood", "wood", "air"]);
    }
}

#[test]
fn changed_spawns_and_supplies_are_followed_and_the_rest_stay_as_play_left_them() {
    for change in WAYS {
        let mut server = Pure::new(Pure::flat(&[THREE_POSTS, ARROWS]));
        for line in
            ["damage kept 30", "kill killed", "kill gone", "summon dummy 1 64 1 --tag guest"]
        {
            command(&mut server, line);
        }
        for _ in 0..2 {
            change(&mut server, &[OTHER_POSTS, BULLETS]);
            (0..30).for_each(|_| drop(server.step()));
            assert_eq!(npcs(&server), ["guest", "kept", "new"]);
            assert_eq!(server.lookup("npcs.kept.health").unwrap(), 70.0);
            assert_eq!(items(&server), ["bow", "bullet"]);
        }
    }
}

/// A game's rows as the last release wrote them, with one block of dirt in a whole section.
fn as_released(game: &Save, section: &[Value]) -> Save {
    let mut old = Save::default();
    for (kind, key, row) in game.rows() {
        let mut row: Value = serde_json::from_str(row.unwrap()).unwrap();
        match &*kind.to_string() {
            "placed" => continue,
            "npc" => row["origin"] = json!({ "world": row["origin"]["placed"]["respawn"] }),
            "section" => row = section.iter().map(|block| json!([block, 1])).collect(),
            _ => {}
        }
        old.set(kind, key.into(), Some(row.to_string()));
    }
    old
}

#[test]
fn a_released_save_opens_whole_and_follows_later_changes() {
    let keys = [WALL, THREE_POSTS, ARROWS];
    let mut server = Pure::new(Pure::flat(&keys));
    for line in ["setblock 3 64 5 dirt", "setblock 3 64 2 air", "kill killed"] {
        command(&mut server, line);
    }
    let section = |server: &Pure| -> Vec<Value> {
        let cell = |at| format!("blocks.{},{},{}", at % 16, 64 + at / 256, at / 16 % 16);
        (0..4096).map(|at| server.lookup(&cell(at)).unwrap()).collect()
    };
    let before = section(&server);
    let old = ServerSave::of_game("flat", as_released(&server.host().game().save(), &before));

    let mut server = Pure::restore(Pure::flat(&keys), old).unwrap();
    server.step();
    assert_eq!(section(&server), before);
    assert_eq!(npcs(&server), ["gone", "kept"]);
    assert_eq!(items(&server), ["arrow", "bow"]);

    restart(&mut server, &[MOVED_WALL, OTHER_POSTS, BULLETS]);
    assert_eq!(blocks(&server, ["3,64,5", "8,65,5", "8,65,2"]), ["dirt", "wood", "air"]);
    assert_eq!(npcs(&server), ["kept", "new"]);
    assert_eq!(items(&server), ["bow", "bullet"]);
}

#[test]
fn a_reload_names_what_it_could_not_bring_about_at_once() {
    let mut server = Pure::new(Pure::flat(&[THREE_POSTS]));
    let reply = reload(&mut server, &[THREE_POSTS, "npcs.dummy.health=5"]);
    assert_eq!(reply, "reloaded, but NPCs that are alive keep their health");

    let folder = tempfile::tempdir().unwrap();
    let world = secondwind::init_world(&folder.path().join("w"), "outpost", None).unwrap();
    let server = secondwind_tests::Serve::start(folder.path(), "w");
    let _ana = secondwind_tests::Player::join(&server, "ana");
    let text = std::fs::read_to_string(&world).unwrap();
    std::fs::write(&world, text.replace("\"raider\"", "\"guard\"").replace("480", "9")).unwrap();
    let reply = server.ctl("reload").to_string();
    assert!(reply.contains("phases that have begun") && reply.contains("a loadout"), "{reply}");
}

#[test]
fn a_spawn_that_was_removed_under_the_last_release_goes_too() {
    let mut server = Pure::new(Pure::flat(&[THREE_POSTS]));
    server.step();
    let old = ServerSave::of_game("flat", as_released(&server.host().game().save(), &[]));
    let mut server = Pure::restore(Pure::flat(&[]), old).unwrap();
    server.step();
    assert!(npcs(&server).is_empty());
}
