//! Data folders from when each world had a save of its own, and backups of any version.

use super::durability::stop;
use rusqlite::Connection;
use secondwind_protocol::Farewell;
use secondwind_sim::Identity;
use secondwind_tests::{Player, Serve, finish, until, wire};
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::{TempDir, tempdir};

/// The samples are of `flat`. Under another name it is another world, with the same terrain.
const YARD: &str = "flat --set name=yard";
/// The SHA-256 of the secret of [`stranger`].
const STRANGERS: &str = "8c0cc17a04942cc4f8e0fe0b302606d3108860c126428ba2ceeb5f9ed41c2b05";

/// Puts a sample in a data folder as a world's save, and changes it with `sql`. In the samples, ana
/// is down with 9 arrows, bo is an operator, and mallory is banned.
fn put(folder: &TempDir, world: &str, version: u32, sql: &str) -> PathBuf {
    let file = folder.path().join(format!("secondwind-data/{world}.sqlite"));
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("saves");
    fs::copy(samples.join(format!("version-{version}.sqlite")), &file).unwrap();
    // This is what a server's commits leave.
    Connection::open(&file)
        .unwrap()
        .execute_batch(&format!("PRAGMA journal_mode = WAL; {sql}"))
        .unwrap();
    if version == 2 {
        fs::write(file.with_added_extension("last"), "0").unwrap();
    }
    file
}

fn access(json: &str) -> String {
    format!("UPDATE rows SET value = json_patch(value, '{json}') WHERE shelf = 'access';")
}

fn stranger(server: &Serve, name: &str) -> Player {
    Player::on(wire::dial(server, &server.fingerprint).unwrap(), &Identity::new(name, [9; 32]))
}

fn refusal(server: &Serve, name: &str) -> String {
    Player::knock(server, name).goodbye().text
}

#[test]
fn another_world_in_the_same_folder_has_the_same_accounts_and_bans() {
    for flags in ["", "--matches 2"] {
        let folder = tempdir().unwrap();
        let server = Serve::start(folder.path(), &format!("flat {flags}"));
        Player::join(&server, "ana");
        for line in ["op ana", "ban cy", "allowlist on"] {
            server.ctl(line);
        }
        server.ctl("stop");
        let server = Serve::start(folder.path(), &format!("arena {flags}"));
        assert_eq!(stranger(&server, "ana").goodbye().why, Farewell::WrongSecret);
        assert!(
            refusal(&server, "cy").contains("banned")
                && refusal(&server, "di").contains("allowlist")
        );
        Player::join(&server, "ana").act("say /bans").unwrap();
    }
}

#[test]
fn each_worlds_save_is_taken_in_once_and_one_backup_restores_them_all() {
    for version in [1, 2] {
        let folder = tempdir().unwrap();
        let flat = put(&folder, "flat", version, "");
        let no_arrows = r#"UPDATE rows SET value = replace(value, '"arrow"', '"dirt"');"#;
        put(&folder, "yard", version, &(access(r#"{"banned":["eve"]}"#) + no_arrows));
        let before = fs::read(&flat).unwrap();
        let server = Serve::start(folder.path(), "flat --frozen");
        server.logged(&["yard.sqlite", "now in server.save.sqlite"]);
        assert!(
            refusal(&server, "mallory").contains("banned")
                && refusal(&server, "eve").contains("banned")
        );
        server.ctl("unban eve");
        stop(server);
        assert!(
            !flat.exists() && fs::read(flat.with_added_extension("migrated-1")).unwrap() == before
        );

        let server = Serve::start(folder.path(), "flat --frozen");
        assert_eq!(server.ctl("bans"), "1 banned, 0 muted\nmallory is banned");
        server.ctl("backup all");
        // A backup may be put back under the save's own name, or under a world's.
        for name in ["server.save.sqlite", "flat.sqlite"] {
            let new = tempdir().unwrap();
            fs::create_dir(new.path().join("secondwind-data")).unwrap();
            fs::copy(folder.path().join("all"), new.path().join("secondwind-data").join(name))
                .unwrap();
            for (world, item) in [("flat", "arrow"), (YARD, "dirt")] {
                let restored = Serve::start(new.path(), &format!("{world} --frozen"));
                assert_eq!(restored.state(&format!("players.ana.items.{item}")), 9);
                assert_eq!(restored.fingerprint, server.fingerprint);
                assert!(refusal(&restored, "mallory").contains("banned"));
            }
        }
    }
}

#[test]
fn two_people_with_one_name_each_keep_their_player() {
    let folder = tempdir().unwrap();
    put(&folder, "flat", 2, "");
    let other_bo = format!(
        "UPDATE rows SET value = json_set(value, '$.secret_sha256', '{STRANGERS}', '$.uuid',
            '00000000-0000-4000-8000-000000000001') WHERE key = 'bo';
         UPDATE rows SET value = json_set(value, '$.health', 33.0) WHERE shelf = 'player' AND key = '2';"
    );
    put(&folder, "yard", 2, &(other_bo + &access(r#"{"operators":[]}"#)));
    // The operator keeps the name, even from the world that is being served.
    let server = Serve::start(folder.path(), YARD);
    server.logged(&[
        "WARN",
        "two people are called bo",
        "flat.sqlite keeps",
        "yard.sqlite is now bo-2",
    ]);
    let (operator, other) = (Player::join(&server, "bo"), stranger(&server, "bo"));
    until("both play", || other.client().is_playing());
    assert_eq!(other.client().view().me().map(|me| me.name.to_string()).unwrap(), "bo-2");
    assert_eq!(
        [server.state("players.bo-2.health"), server.state("players.bo.health")],
        [33.0, 100.0]
    );
    assert!(operator.act("say /bans").is_ok() && other.act("say /bans").is_err());
}

#[test]
fn a_player_who_was_called_server_gets_another_name() {
    let folder = tempdir().unwrap();
    let rename = r#"UPDATE rows SET key = 'Server' WHERE key = 'ana';
        UPDATE rows SET value = replace(value, '"ana"', '"Server"');"#;
    put(&folder, "flat", 2, rename);
    let server = Serve::start(folder.path(), "flat --set rules.down.on_disconnect=keep_body");
    Player::join(&server, "Server").sees("players.Server-2.items.arrow", 9);
}

#[test]
fn nobody_whom_one_worlds_allowlist_shut_out_is_let_in() {
    let folder = tempdir().unwrap();
    put(&folder, "flat", 2, &access(r#"{"allowed":["cy","di"]}"#));
    put(&folder, "yard", 2, &access(r#"{"allowlist_on":true,"allowed":["cy"]}"#));
    let server = Serve::start(folder.path(), "flat");
    server.logged(&["WARN", "yard.sqlite shut out di"]);
    assert!(
        refusal(&server, "di").contains("allowlist")
            && refusal(&server, "ana").contains("allowlist")
    );
    for name in ["bo", "cy"] {
        Player::join(&server, name);
    }
}

#[test]
fn the_matches_of_an_old_save_come_back_without_the_players_whose_accounts_were_deleted() {
    let folder = tempdir().unwrap();
    let with_match = r#"
        INSERT INTO rows SELECT 'match', '7/' || shelf || '/' || key, value FROM rows WHERE shelf NOT LIKE 'acc%';
        INSERT INTO rows VALUES ('match', '7', '{"id":"den","world":"WORLD","entry":"by_code"}');
        INSERT INTO rows SELECT 'account', 'Bo', value FROM rows WHERE key = 'bo';
        DELETE FROM rows WHERE key = 'ana';"#;
    for world in ["flat", "yard"] {
        put(&folder, world, 2, &with_match.replace("WORLD", world));
    }
    let server = Serve::start(folder.path(), "flat --matches 3");
    server.logged(&["WARN", "code den is taken", "now den-2"]);
    assert_eq!(server.ctl("match run den state blocks.3,64,3"), "dirt");
    // An old save may have two names that differ only by case.
    for name in ["bo", "Bo"] {
        Player::join_with(&server, name, |it| it.in_match("den"));
    }
    Player::join_with(&server, "ana", |it| it.in_match("den")).sees("players.ana.items.arrow", 0);
}

#[test]
fn a_backup_in_the_data_folder_is_not_taken_for_a_world() {
    let folder = tempdir().unwrap();
    put(&folder, "flat", 2, "");
    let backup = put(&folder, "monday", 2, &access(r#"{"operators":["ana"]}"#));
    fs::remove_file(backup.with_added_extension("last")).unwrap();
    let server = Serve::start(folder.path(), "flat");
    server.logged(&["WARN", "monday.sqlite", "taken for a backup"]);
    assert!(backup.exists() && server.admin().command("deop ana").is_err());
}

#[test]
fn a_migration_that_is_refused_or_cut_short_changes_nothing_twice() {
    let folder = tempdir().unwrap();
    let flat = put(&folder, "flat", 2, "");
    let before = fs::read(&flat).unwrap();
    let start = |world| finish(&mut Serve::command(folder.path(), world));
    start("flat --set seed=9").failed(2, &["flat.sqlite", "change it back"]);
    assert!(fs::read(&flat).unwrap() == before);

    let server = Serve::start(folder.path(), "flat");
    server.ctl("unban mallory");
    stop(server);
    fs::write(&flat, before).unwrap();
    start("flat").failed(2, &["flat.sqlite", "a second one"]);
    // This is what a kill leaves between the commit and the renaming.
    let save = Connection::open(flat.with_file_name("server.save.sqlite")).unwrap();
    save.execute("INSERT INTO imported VALUES ('flat.sqlite')", []).unwrap();
    drop(save);
    assert_eq!(Serve::start(folder.path(), "flat").ctl("bans"), "0 banned, 0 muted");
    assert!(!flat.exists());
}

#[test]
fn a_ban_keeps_out_every_spelling_and_address_that_it_kept_out_before() {
    let folder = tempdir().unwrap();
    let ban = |name, address| {
        access(&format!(r#"{{"bans":{{"{name}":{{"reason":"","address":"{address}"}}}}}}"#))
    };
    let no_ana = "DELETE FROM rows WHERE shelf = 'account' AND key = 'ana';";
    put(&folder, "flat", 2, &(ban("ANA", "192.0.2.1") + no_ana));
    put(&folder, "yard", 2, &ban("ANA", "192.0.2.2"));
    let server = Serve::start(folder.path(), "flat --frozen");
    assert!(refusal(&server, "ana").contains("banned"));
    let bans = server.ctl("bans").to_string();
    assert!(bans.contains("192.0.2.1") && bans.contains("192.0.2.2"), "{bans}");
}

#[test]
fn a_changed_seed_is_refused_for_a_match_of_a_folder_too() {
    let folder = tempdir().unwrap();
    let world = secondwind::init_world(&folder.path().join("w"), "flat", None).unwrap();
    let server = Serve::start(folder.path(), "flat --matches 2");
    server.ctl("match create w --id den");
    stop(server);
    set_seed(&world, 9);
    finish(&mut Serve::command(folder.path(), "flat --matches 2")).failed(2, &["den", "seed"]);
}

fn set_seed(world: &Path, seed: u64) {
    let text = fs::read_to_string(world).unwrap().replace("\nseed =", "\n# seed =");
    fs::write(world, format!("seed = {seed}\n{text}")).unwrap();
}
