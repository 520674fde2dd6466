//! A save's files being deleted, replaced, damaged and locked, with the server up and down.

use crate::storage::durability::{folder_with, sample, save_in, stop};
use rusqlite::Connection;
use rustix::process::Signal;
use secondwind_tests::{Serve, finish, run, until};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::{TempDir, tempdir};

const WORLD: &str = "flat --frozen";

type Harm = fn(&Path);

fn log_of(save: &Path) -> PathBuf {
    save.with_extension("sqlite-wal")
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

/// Each file in `folder` whose name starts with `prefix`, and its bytes.
fn files(folder: &Path, prefix: &str) -> BTreeMap<String, Vec<u8>> {
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name());
    let names = names.map(|name| name.into_string().unwrap()).filter(|n| n.starts_with(prefix));
    names.map(|name| (name.clone(), fs::read(folder.join(name)).unwrap_or_default())).collect()
}

/// Places the `n`th of a row of blocks, and saves.
fn build(server: &Serve, n: u32) {
    server.ctl(&format!("setblock {n} 70 0 dirt"));
    server.ctl("tick step 1");
    assert_eq!(server.ctl("save"), "saved");
}

/// How many blocks of that row stand.
fn built(server: &Serve) -> usize {
    (0..).take_while(|n| server.state(&format!("blocks.{n},70,0")) == "dirt").count()
}

/// A server that has built one block.
fn started() -> (TempDir, Serve) {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), WORLD);
    build(&server, 0);
    (folder, server)
}

fn kill(server: Serve) {
    server.signal(Signal::KILL);
    assert_eq!(server.wait().status, None);
}

const LOG_HARMS: [Harm; 4] = [
    |log| fs::remove_file(log).unwrap(),
    |log| edit(log, Vec::clear),
    |log| edit(log, |all| all.truncate(1000)),
    |log| edit(log, |all| all[..100].fill(0xff)),
];

#[test]
fn a_save_that_is_deleted_or_emptied_under_the_server_is_written_again() {
    let harms: [Harm; 4] = [
        |save| fs::remove_file(save).unwrap(),
        |save| fs::remove_file(log_of(save)).unwrap(),
        |save| fs::rename(save, save.with_file_name("moved")).unwrap(),
        |save| edit(save, Vec::clear),
    ];
    for harm in harms {
        let (folder, server) = started();
        harm(&save_in(folder.path()));
        build(&server, 1);
        server.logged(&["ERROR", "server.save.sqlite", "written again"]);
        kill(server);
        assert_eq!(built(&Serve::start(folder.path(), WORLD)), 2);
    }
}

#[test]
fn a_file_that_replaces_the_save_under_the_server_is_kept_beside_it() {
    let replacements: [fn(&Path, &Path); 2] = [
        |other, save| fs::rename(other, save).unwrap(),
        |other, save| fs::write(save, fs::read(other).unwrap()).unwrap(),
    ];
    for replace in replacements {
        let (folder, server) = started();
        let other = sample(1);
        let bytes = fs::read(save_in(other.path())).unwrap();
        replace(&save_in(other.path()), &save_in(folder.path()));
        build(&server, 1);
        server.logged(&["ERROR", "server.save.sqlite.aside-1"]);
        let aside = files(&server.data, "server.save.sqlite.aside");
        assert!(aside.into_values().eq([bytes]), "the other file was changed");
        stop(server);
        assert_eq!(built(&Serve::start(folder.path(), WORLD)), 2);
    }
}

#[test]
fn a_data_folder_that_is_removed_comes_back_with_its_world_and_certificate() {
    let (folder, server) = started();
    let fingerprint = server.fingerprint.clone();
    server.signal(Signal::STOP);
    fs::remove_dir_all(&server.data).unwrap();
    server.signal(Signal::CONT);
    stop(server);
    let server = Serve::start(folder.path(), WORLD);
    assert_eq!((built(&server), &server.fingerprint), (1, &fingerprint));
}

#[test]
fn a_server_that_has_lost_its_folder_to_another_fails_and_leaves_that_one_alone() {
    let (folder, first) = started();
    first.signal(Signal::STOP);
    fs::remove_dir_all(&first.data).unwrap();
    let second = Serve::start(folder.path(), WORLD);
    first.signal(Signal::TERM);
    first.signal(Signal::CONT);
    first.wait().failed(1, &["the last save failed", "another server"]);
    assert_eq!(built(&second), 0);
    build(&second, 0);
    assert!(!stop(second).contains("ERROR"));
}

#[test]
fn after_a_kill_the_main_file_alone_has_all_that_was_saved() {
    let (folder, server) = started();
    kill(server);
    let copy = folder_with(&save_in(folder.path()));
    let server = Serve::start(copy.path(), WORLD);
    server.logged(&["WARN", "-wal file is missing"]);
    assert_eq!(built(&server), 1);

    for harm in LOG_HARMS {
        let (folder, server) = started();
        kill(server);
        harm(&log_of(&save_in(folder.path())));
        let server = Serve::start(folder.path(), WORLD);
        assert_eq!(built(&server), 1);
        assert!(!stop(server).contains("lost"));
    }
}

#[test]
fn state_that_was_only_in_a_log_that_is_harmed_is_reported_as_lost() {
    let harms = LOG_HARMS.map(Some).into_iter().chain([None]);
    for harm in harms {
        let (folder, server) = started();
        let save = save_in(folder.path());
        // Another program's read keeps the main file from being brought up to date.
        let reader = Connection::open_with_flags(&save, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY);
        let reader = reader.unwrap();
        reader.execute_batch("BEGIN; PRAGMA schema_version").unwrap();
        build(&server, 1);
        kill(server);
        drop(reader);
        if let Some(harm) = harm {
            harm(&log_of(&save));
        }
        let server = Serve::start(folder.path(), WORLD);
        let outcome = (built(&server), stop(server).contains("state has been lost"));
        assert_eq!(outcome, if harm.is_some() { (1, true) } else { (2, false) });
    }
}

#[test]
fn a_version_1_save_that_lived_in_a_log_that_has_gone_is_reported_as_lost() {
    let folder = sample(1);
    let db = Connection::open(save_in(folder.path())).unwrap();
    db.execute_batch("DELETE FROM rows; PRAGMA journal_mode = WAL").unwrap();
    drop(db);
    Serve::start(folder.path(), WORLD).logged(&["WARN", "state has been lost", "-wal"]);
}

#[test]
fn a_missing_save_is_reported_and_its_log_is_kept() {
    let (folder, server) = started();
    kill(server);
    let save = save_in(folder.path());
    let log = fs::read(log_of(&save)).unwrap();
    fs::remove_file(&save).unwrap();
    let server = Serve::start(folder.path(), WORLD);
    server.logged(&["WARN", "the save is missing", "server.save.sqlite.aside-1-wal"]);
    assert!(fs::read(server.data.join("server.save.sqlite.aside-1-wal")).unwrap() == log);
    assert_eq!(built(&server), 0);

    stop(server);
    fs::remove_file(&save).unwrap();
    Serve::start(folder.path(), WORLD).logged(&["WARN", "the save is missing"]);
}

#[test]
fn a_refused_save_keeps_every_byte_of_its_log_and_index() {
    fn restore(save: &Path, name: &str) {
        fs::copy(save.with_file_name(name), save).unwrap();
    }
    let cases: [(Harm, &str, &str); 6] = [
        (|save| edit(save, Vec::clear), "", "damaged"),
        (|save| edit(save, |all| all.truncate(1)), "", "damaged"),
        (|save| edit(save, |all| all.fill(b'x')), "", "damaged"),
        (|save| restore(save, "backup"), "", "-wal file beside it"),
        (|save| restore(save, "older"), "", "-wal file beside it"),
        (|_| {}, "--set seed=99", "change it back"),
    ];
    for (harm, setting, cause) in cases {
        let (folder, server) = started();
        let (data, save) = (server.data.clone(), save_in(folder.path()));
        server.ctl("backup secondwind-data/backup");
        fs::copy(&save, data.join("older")).unwrap();
        // A log goes on from the commit before it, so it takes two to leave that copy behind.
        build(&server, 1);
        build(&server, 2);
        kill(server);
        harm(&save);
        let before = files(&data, "server");
        assert!(
            before.contains_key("server.save.sqlite-wal")
                && before.contains_key("server.save.sqlite-shm")
        );
        let mut start = Serve::command(folder.path(), &format!("flat {setting}"));
        finish(&mut start).failed(2, &["server.save.sqlite", cause]);
        assert!(files(&data, "server") == before, "it was changed: {cause}");
    }
}

#[test]
fn a_locked_save_exits_1_and_opens_once_it_is_free() {
    let (folder, server) = started();
    stop(server);
    let other = Connection::open(save_in(folder.path())).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    finish(&mut Serve::command(folder.path(), WORLD)).failed(1, &["server.save.sqlite", "locked"]);
    drop(other);
    assert_eq!(built(&Serve::start(folder.path(), WORLD)), 1);
}

#[test]
fn a_first_write_that_fails_exits_1() {
    let no_room = ["sh", "-c", r#"trap '' XFSZ && ulimit -f 0 && exec "$@""#, "sh"];
    for (folder, file) in [(tempdir().unwrap(), "server.save.sqlite"), (sample(1), "key.pem")] {
        finish(&mut Serve::wrapped(&no_room, folder.path(), WORLD)).failed(1, &[file]);
        assert!(!stop(Serve::start(folder.path(), WORLD)).contains("lost"));
    }
}

#[test]
fn a_failed_backup_names_the_file_that_was_asked_for() {
    let (folder, server) = started();
    let failed = run(folder.path(), "ctl backup nowhere/copy.sqlite");
    assert!(!failed.stderr.contains(".draft"), "{}", failed.stderr);
    failed.failed(1, &["nowhere/copy.sqlite", "No such file"]);
    assert!(files(&server.data, ".draft").is_empty());
}

#[test]
fn the_draft_of_a_backup_that_is_killed_goes_at_the_next_start() {
    let (folder, server) = started();
    let (admin, backups) = (server.admin(), folder.path().join("backups"));
    fs::create_dir(&backups).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let back_up = |n| admin.command(&format!("backup backups/{n}")).is_ok();
            (0..).take_while(|&n| back_up(n)).count()
        });
        until("the server is caught with a draft", || {
            let deadline = std::time::Instant::now() + std::time::Duration::from_millis(200);
            while files(&backups, ".draft").is_empty() && std::time::Instant::now() < deadline {}
            server.signal(Signal::STOP);
            let stopped = rustix::process::WaitOptions::UNTRACED;
            let pid = rustix::process::Pid::from_child(&server.child);
            rustix::process::waitpid(Some(pid), stopped).unwrap();
            let caught = !files(&backups, ".draft").is_empty();
            server.signal(if caught { Signal::KILL } else { Signal::CONT });
            caught
        });
    });
    server.wait();
    // This draft may be a backup that another server is still writing.
    fs::write(backups.join(".draft-other"), "").unwrap();
    let server = Serve::start(folder.path(), WORLD);
    assert!(files(&backups, ".draft").into_keys().eq([".draft-other"]));
    until("its own folder has no draft", || files(&server.data, ".draft").is_empty());
}

#[test]
fn a_save_that_is_a_link_is_written_where_it_leads() {
    let (folder, server) = started();
    stop(server);
    let (link, real) = (save_in(folder.path()), folder.path().join("elsewhere.sqlite"));
    fs::rename(&link, &real).unwrap();
    std::os::unix::fs::symlink(&real, &link).unwrap();
    let server = Serve::start(folder.path(), WORLD);
    fs::remove_file(log_of(&real)).unwrap();
    build(&server, 1);
    stop(server);
    assert!(link.is_symlink());
    assert_eq!(built(&Serve::start(folder.path(), WORLD)), 2);
}
