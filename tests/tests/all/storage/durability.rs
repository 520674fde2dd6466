//! Saves: kills, full disks, damage, backups and old versions.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use rusqlite::{Connection, OpenFlags};
use rustix::process::Signal;
use secondwind::{Admin, AdminError};
use secondwind_protocol::Farewell;
use secondwind_tests::{Player, Serve, finish, run, until};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};
use tempfile::{TempDir, tempdir};

const NAMES: [&str; 4] = ["ana", "bo", "cy", "di"];
const ARROWS_EACH: u64 = 40;
/// Arrows move between players and the ground, and are never made or destroyed.
const CLOSED_WORLD: &str = "flat --frozen --set rules.death.lost_items=drop \
    --set rules.ground.seconds=1000000 --set rules.ground.regrab_seconds=0.1 \
    --set rules.revive.invulnerable_seconds=0";

pub fn save_in(folder: &Path) -> PathBuf {
    folder.join("secondwind-data/server.save.sqlite")
}

/// A folder whose save is a copy of `save`.
pub fn folder_with(save: &Path) -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir(folder.path().join("secondwind-data")).unwrap();
    fs::copy(save, save_in(folder.path())).unwrap();
    folder
}

/// A folder with the committed sample of a version of the format.
pub fn sample(version: u32) -> TempDir {
    let saves = Path::new(env!("CARGO_MANIFEST_DIR")).join("saves");
    folder_with(&saves.join(format!("version-{version}.sqlite")))
}

/// Stops a server cleanly, and returns its log.
pub fn stop(server: Serve) -> String {
    server.signal(Signal::TERM);
    let finished = server.wait();
    assert_eq!(finished.status, Some(0), "{finished:#?}");
    finished.stderr
}

fn downed_listed(server: &Serve) -> Vec<String> {
    serde_json::from_slice(&fs::read(server.data.join("downed-state.json")).unwrap()).unwrap()
}

/// The `n`th of the cells that are changed, one before each `save`.
fn mark(n: u32) -> String {
    format!("{} 70 {}", 20 + n % 400, n / 400)
}

/// Downs, revives and kills players, and has them drop arrows, until the server has gone.
fn make_mischief(admin: &Admin, players: &[Player], mut dice: Pcg32) {
    loop {
        let drop = format!("drop arrow {}", dice.random_range(1..5));
        players.choose(&mut dice).unwrap().client().act(drop.parse().unwrap());
        let line =
            ["damage _ 500", "damage _ 500", "revive _", "kill _"].choose(&mut dice).unwrap();
        let line = line.replace('_', NAMES.choose(&mut dice).unwrap());
        if let Err(AdminError::Unreachable(_)) = admin.command(&line) {
            return;
        }
    }
}

/// Brings everyone to the spawn. The first time, they get their arrows and one goes down.
fn gather(server: &Serve, first_time: bool) -> Vec<Player> {
    server.ctl("tick resume");
    let players: Vec<_> = NAMES.iter().map(|name| Player::knock(server, name)).collect();
    until("all have joined", || players.iter().all(|player| player.client().is_playing()));
    if first_time {
        NAMES.iter().for_each(|name| drop(server.ctl(&format!("give {name} arrow {ARROWS_EACH}"))));
        server.ctl("damage ana 500");
    }
    // `reopen` applies its policy to the players whom the save has online, so they must be saved as
    // such.
    server.ctl("save");
    players
}

/// Starts a frozen server on the save in `folder`, and checks that its state is that of one tick.
/// Also returns how many stones stand.
fn reopen(folder: &Path, on_disconnect: &str) -> (Serve, usize) {
    let items = "SELECT total(value ->> '$.stack.count') FROM games WHERE kind = 'item'";
    // A connection that can only read leaves the files as the kill left them.
    let save = Connection::open_with_flags(save_in(folder), OpenFlags::SQLITE_OPEN_READ_ONLY);
    let lying = save.unwrap().query_row(items, [], |row| row.get::<_, f64>(0)).unwrap() as u64;

    let policy = format!("{CLOSED_WORLD} --set rules.down.on_disconnect={on_disconnect}");
    let server = Serve::start(folder, &policy);
    let players = server.state("players");
    let held = NAMES.map(|name| players[name]["items"]["arrow"].as_u64().unwrap_or(0));
    assert_eq!(held.iter().sum::<u64>() + lying, 4 * ARROWS_EACH, "{held:?} and {lying} lying");

    let count = |block: &str, y| {
        let cells = (-2..=2).flat_map(|x| (-2..=2).map(move |z| format!("blocks.{x},{y},{z}")));
        cells.filter(|cell| server.state(cell) == block).count()
    };
    let downed = NAMES.iter().filter(|&name| players[name]["state"] == "downed").count();
    let buried = if on_disconnect == "keep_body" { downed } else { 0 };
    let stones = count("gravestone", 64) + count("gravestone", 65);
    assert_eq!((stones, count("bedrock", 317)), (buried, buried), "stones and floors");
    (server, stones)
}

/// `SECONDWIND_KILLS` says how often, and `SECONDWIND_SEED` when.
#[test]
fn a_busy_server_that_is_killed_loses_nothing_saved_and_doubles_nothing() {
    let setting = |name, usual: u64| std::env::var(name).map_or(usual, |n| n.parse().unwrap());
    let (kills, seed) = (setting("SECONDWIND_KILLS", 4), setting("SECONDWIND_SEED", 0));
    let (folder, mut dice) = (tempdir().unwrap(), Pcg32::seed_from_u64(seed));
    let mut server = Serve::start(folder.path(), CLOSED_WORLD);
    let (mut marks, mut stones) = (0, 0);
    for kill in 0..kills {
        let (players, admin, first_mark) = (gather(&server, kill == 0), server.admin(), marks);
        let mischief = Pcg32::from_rng(&mut dice);
        thread::scope(|scope| {
            scope.spawn(|| make_mischief(&admin, &players, mischief));
            scope.spawn(|| {
                while admin.command(&format!("setblock {} dirt", mark(marks))).is_ok()
                    && admin.command("save").is_ok()
                {
                    marks += 1;
                }
            });
            // A commit takes a small part of a tick, so half the kills are aimed just after a down.
            thread::sleep(Duration::from_millis(dice.random_range(100..600)));
            if dice.random() {
                let name = NAMES.choose(&mut dice).unwrap();
                let _ = admin.command(&format!("damage {name} 500"));
                thread::sleep(Duration::from_micros(dice.random_range(0..2000)));
            }
            server.signal(Signal::KILL);
        });
        assert_eq!(server.wait().status, None);
        let reopened = reopen(folder.path(), ["keep_body", "die_on_return"][kill as usize % 2]);
        (server, stones) = (reopened.0, stones + reopened.1);
        for n in first_mark..marks {
            let block = server.state(&format!("blocks.{}", mark(n).replace(' ', ",")));
            assert_eq!(block, "dirt", "save {n} was lost in kill {kill}");
        }
    }
    let players = server.state("players");
    let downs: u64 = NAMES.iter().map(|name| players[name]["downs"].as_u64().unwrap()).sum();
    println!("{kills} kills, {marks} finished saves, {downs} downs, {stones} stones restored");
    assert!(downs > 0, "even the first down was lost");
}

#[test]
fn a_backup_under_load_opens_whole_and_never_overwrites() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), CLOSED_WORLD);
    let (players, admin) = (gather(&server, true), server.admin());
    let backups = thread::scope(|scope| {
        scope.spawn(|| make_mischief(&admin, &players, Pcg32::seed_from_u64(0)));
        let backups = [0, 1, 2, 2].map(|n| {
            let _ = admin.command(&format!("setblock {} dirt", mark(n)));
            run(folder.path(), &format!("ctl backup {n}.sqlite"))
        });
        server.signal(Signal::KILL);
        backups
    });
    let [made @ .., again] = backups;
    again.failed(1, &["2.sqlite", "never overwrites"]);
    for (n, backup) in (0..).zip(made) {
        backup.ok();
        let restored = folder_with(&folder.path().join(format!("{n}.sqlite")));
        let (server, _) = reopen(restored.path(), "keep_body");
        let block = |n| server.state(&format!("blocks.{}", mark(n).replace(' ', ",")));
        assert_eq!([block(n), block(n + 1)], ["dirt", "air"]);
    }
}

#[test]
fn a_version_1_save_opens_with_its_downed_player() {
    opens_with_its_downed_player(1);
}

#[test]
fn a_version_2_save_opens_with_its_downed_player() {
    opens_with_its_downed_player(2);
}

#[test]
fn a_version_3_save_opens_with_its_downed_player() {
    opens_with_its_downed_player(3);
}

fn opens_with_its_downed_player(version: u32) {
    let folder = sample(version);
    let server =
        Serve::start(folder.path(), "flat --frozen --set rules.down.on_disconnect=keep_body");
    let ana = server.state("players.ana");
    assert_eq!((&ana["state"], &ana["seconds_left"]), (&json!("downed"), &json!(50.0)));
    assert_eq!((&ana["items"]["arrow"], &ana["durability"]["sword"]), (&json!(9), &json!(100)));
    assert_eq!(server.state("blocks.10,64,10"), "gravestone");
    assert_eq!(server.state("blocks.3,64,3"), "dirt");
    assert_eq!(server.state("npcs.bruin.health"), 35.0);
    server.ctl("save");
    assert_eq!(downed_listed(&server).len(), 1);

    server.ctl("tick resume");
    let bo = Player::join(&server, "bo");
    bo.sees("players.ana.state", "downed");
    bo.act("rescue ana").unwrap();
    until("the list is empty", || downed_listed(&server).is_empty());
    assert_eq!(server.state("players.ana.state"), "alive");
}

#[test]
fn a_damaged_or_newer_save_is_refused_and_left_as_it_is() {
    fn sql(file: &Path, statement: &str) {
        Connection::open(file).unwrap().execute_batch(statement).unwrap();
    }
    fn bytes(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
        let mut bytes = fs::read(file).unwrap();
        change(&mut bytes);
        fs::write(file, bytes).unwrap();
    }
    type Harm = fn(&Path);
    let cases: [(Harm, &str); 8] = [
        (|file| bytes(file, Vec::clear), "damaged"),
        (|file| bytes(file, |all| all.truncate(all.len() / 2)), "damaged"),
        (|file| bytes(file, |all| all[..16].fill(b'x')), "damaged"),
        (|file| bytes(file, |all| all[4096..8192].fill(0xff)), "damaged"),
        (|file| sql(file, "PRAGMA application_id = 7"), "not a Secondwind save"),
        (
            |file| sql(file, "UPDATE rows SET value = '{}' WHERE shelf = 'player'"),
            "damaged: player",
        ),
        (|file| sql(file, "PRAGMA user_version = 99"), "version 99, newer"),
        (|file| sql(file, "UPDATE rows SET value = replace(value, 'flat', 'hills')"), "terrain"),
    ];
    for (harm, cause) in cases {
        let folder = sample(1);
        let file = save_in(folder.path());
        sql(&file, "PRAGMA journal_mode = WAL");
        harm(&file);
        let before = fs::read(&file).unwrap();
        finish(&mut Serve::command(folder.path(), "flat"))
            .failed(2, &["server.save.sqlite", cause]);
        assert!(fs::read(&file).unwrap() == before, "it was changed: {cause}");
    }
}

#[test]
fn a_folder_in_use_is_refused_and_its_server_plays_on() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    finish(&mut Serve::command(folder.path(), "arena")).failed(1, &["secondwind-data", "in use"]);
    assert_eq!(server.ctl("save"), "saved");
}

/// Makes every write beyond the first `bytes` of a file fail for `server`, or lifts the limit. It
/// stands in for a full disk, which only a privileged test could make.
#[cfg(target_os = "linux")]
fn limit_file_size(server: &Serve, bytes: Option<u64>) {
    use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
    let maximum = getrlimit(Resource::Fsize).maximum;
    let limit = Rlimit { current: bytes.or(maximum), maximum };
    prlimit(Some(Pid::from_child(&server.child)), Resource::Fsize, limit).unwrap();
}

#[cfg(not(target_os = "linux"))]
fn limit_file_size(_: &Serve, _: Option<u64>) {}

#[test]
fn a_full_disk_is_reported_and_nothing_is_lost_once_there_is_room() {
    if !cfg!(target_os = "linux") {
        return secondwind_tests::skip_without("Linux", "the full-disk test");
    }
    // Unless this signal is ignored, a write beyond the limit kills the server rather than fails.
    let wrapper = ["sh", "-c", r#"trap '' XFSZ && exec "$@""#, "sh"];
    let folder = tempdir().unwrap();
    let server = Serve::spawn(&mut Serve::wrapped(&wrapper, folder.path(), "flat"));
    let ana = Player::join(&server, "ana");
    server.ctl("save");

    // Every commit adds to SQLite's write-ahead log, so none fits once that file cannot grow.
    let log_bytes = fs::metadata(server.data.join("server.save.sqlite-wal")).unwrap().len();
    limit_file_size(&server, Some(log_bytes));
    server.ctl("fill 20 70 20 90 70 90 dirt");
    server.ctl("damage ana 500");
    let refusal = server.admin().command("save").unwrap_err().to_string();
    assert!(refusal.contains("disk I/O error"), "{refusal}");
    server.logged(&["ERROR", "cannot save", "disk I/O error"]);
    assert!(server.metric("save_failures_total") > 0.0);
    assert_eq!([server.get("/healthz").0, server.get("/livez").0], [503, 200]);
    assert!(downed_listed(&server).is_empty());
    ana.sees("players.ana.state", "downed");
    server.ctl("setblock 20 70 20 stone");

    limit_file_size(&server, None);
    server.logged(&["saving works again"]);
    assert_eq!(server.get("/healthz").0, 200);
    assert_eq!(downed_listed(&server).len(), 1);
    server.ctl("backup copy.sqlite");
    server.signal(Signal::TERM);
    assert_eq!(ana.goodbye().why, Farewell::Stopping);
    server.wait().ok();
    let restored = folder_with(&folder.path().join("copy.sqlite"));
    let server = Serve::start(restored.path(), "flat");
    let kept =
        ["blocks.20,70,20", "blocks.90,70,90", "players.ana.state"].map(|path| server.state(path));
    assert_eq!(kept, ["stone", "dirt", "downed"]);
}

#[test]
fn while_saves_fail_an_empty_server_stays_up_and_a_backup_has_what_is_unsaved() {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat --stop-when-empty 0");
    let (admin, ana) = (server.admin(), Player::join(&server, "ana"));
    // With a file in the data folder's place, nothing at all can be written there.
    until("the folder is a file", || {
        let _ = fs::remove_dir_all(&server.data);
        fs::write(&server.data, "").is_ok()
    });
    admin.command("give ana arrow 7").unwrap();
    admin.command("save").unwrap_err();
    ana.client().quit();
    until("ana has left", || admin.command("list").unwrap().result == "0 online");
    admin.command("setblock 20 70 20 stone").unwrap();
    admin.command("backup copy.sqlite").unwrap();

    let restored = folder_with(&folder.path().join("copy.sqlite"));
    let copy = Serve::start(restored.path(), "flat");
    assert_eq!(copy.state("blocks.20,70,20"), "stone");
    assert_eq!(copy.state("players.ana.items.arrow"), 7);
    assert_eq!(copy.fingerprint, server.fingerprint);
    fs::remove_file(&server.data).unwrap();
    server.wait().ok();
}
