//! The self-signed certificate: backups bring it back, and no key is ever overwritten.

use crate::storage::durability::{folder_with, sample, save_in, stop};
use secondwind_tests::{Player, Serve, finish};
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use tempfile::{TempDir, tempdir};

const CHANGED: &str = "another certificate fingerprint";

fn file(folder: &TempDir, name: &str) -> PathBuf {
    folder.path().join("secondwind-data").join(name)
}

fn pair(folder: &TempDir) -> [String; 2] {
    ["cert.pem", "key.pem"].map(|name| fs::read_to_string(file(folder, name)).unwrap())
}

fn mode(file: &Path) -> u32 {
    fs::metadata(file).unwrap().permissions().mode() & 0o777
}

/// The folder of a stopped server that has an account and a `backup.sqlite`, and its fingerprint.
fn played() -> (TempDir, String) {
    let folder = tempdir().unwrap();
    let server = Serve::start(folder.path(), "flat");
    Player::join(&server, "ana");
    server.ctl("backup secondwind-data/backup.sqlite");
    let fingerprint = server.fingerprint.clone();
    stop(server);
    (folder, fingerprint)
}

/// Puts a new pair in the data folder under these names, and returns it.
fn write_pair(folder: &TempDir, [certificate, key]: [&str; 2]) -> [String; 2] {
    let made = rcgen::generate_simple_self_signed(["example.com".to_owned()]).unwrap();
    fs::write(file(folder, certificate), made.cert.pem()).unwrap();
    fs::write(file(folder, key), made.signing_key.serialize_pem()).unwrap();
    [made.cert.pem(), made.signing_key.serialize_pem()]
}

#[test]
fn a_backup_in_a_new_folder_brings_back_the_certificate_and_keeps_its_key_private() {
    let (old, fingerprint) = played();
    assert_eq!(mode(&file(&old, "backup.sqlite")), 0o600);
    let new = folder_with(&file(&old, "backup.sqlite"));
    fs::set_permissions(save_in(new.path()), Permissions::from_mode(0o644)).unwrap();
    let server = Serve::start(new.path(), "flat");
    assert_eq!((&server.fingerprint, pair(&new)), (&fingerprint, pair(&old)));
    Player::join(&server, "ana");
    for name in ["key.pem", "server.save.sqlite", "server.save.sqlite-wal"] {
        assert_eq!(mode(&file(&new, name)), 0o600, "{name}");
    }
    let log = stop(server);
    assert!(!log.contains(CHANGED) && !log.contains("lost"), "{log}");
}

#[test]
fn the_version_2_sample_brings_back_its_certificate() {
    let folder = sample(2);
    let server = Serve::start(folder.path(), "flat");
    assert_eq!(
        server.fingerprint,
        "e9441a9e83f2b8f39b885684cf3e9e65e4930147d35f58b167661510cda6e650"
    );
}

#[test]
fn a_folders_own_pair_wins_over_a_backups_which_is_kept_to_go_back_to() {
    let (old, fingerprint) = played();
    let new = folder_with(&file(&old, "backup.sqlite"));
    let own = write_pair(&new, ["cert.pem", "key.pem"]);
    let server = Serve::start(new.path(), "flat");
    assert_eq!(pair(&new), own);
    server.logged(&["WARN", CHANGED, &fingerprint, &server.fingerprint]);
    let kept = |kind| format!("{kind}-{}.pem", &fingerprint[..16]);
    server.logged(&["WARN", &kept("cert"), &kept("key"), "rename"]);
    assert_eq!(mode(&file(&new, &kept("key"))), 0o600);
    stop(server);

    for kind in ["cert", "key"] {
        fs::rename(file(&new, &kept(kind)), file(&new, &format!("{kind}.pem"))).unwrap();
    }
    assert_eq!(Serve::start(new.path(), "flat").fingerprint, fingerprint);
}

#[test]
fn a_missing_half_of_the_pair_comes_back_from_the_save() {
    let (folder, fingerprint) = played();
    let before = pair(&folder);
    for name in ["cert.pem", "key.pem"] {
        fs::remove_file(file(&folder, name)).unwrap();
        let server = Serve::start(folder.path(), "flat");
        assert_eq!((&server.fingerprint, &pair(&folder)), (&fingerprint, &before));
        stop(server);
    }
}

#[test]
fn half_a_pair_that_the_save_does_not_know_is_never_overwritten() {
    let folder = sample(2);
    let [certificate, key] = write_pair(&folder, ["cert.pem", "key.pem"]);
    let refused = |cause| finish(&mut Serve::command(folder.path(), "flat")).failed(2, cause);
    fs::remove_file(file(&folder, "key.pem")).unwrap();
    refused(&["key.pem", "missing"]);
    assert_eq!(fs::read_to_string(file(&folder, "cert.pem")).unwrap(), certificate);

    fs::remove_file(file(&folder, "cert.pem")).unwrap();
    fs::write(file(&folder, "key.pem"), "not a key").unwrap();
    refused(&["key.pem", "cannot sign"]);
    assert_eq!(fs::read_to_string(file(&folder, "key.pem")).unwrap(), "not a key");

    fs::write(file(&folder, "key.pem"), &key).unwrap();
    Serve::start(folder.path(), "flat").logged(&["WARN", CHANGED]);
    assert_eq!(pair(&folder)[1], key);
}

#[test]
fn an_operators_key_stays_out_of_backups_and_a_start_without_it_warns() {
    let (folder, _) = played();
    let [_, key] = write_pair(&folder, ["own.pem", "own.key"]);
    let own = "flat --cert secondwind-data/own.pem --key secondwind-data/own.key";
    let server = Serve::start(folder.path(), own);
    server.logged(&["WARN", CHANGED]);
    server.ctl("backup own.sqlite");
    stop(server);
    assert!(!stop(Serve::start(folder.path(), own)).contains(CHANGED));

    let backup = folder.path().join("own.sqlite");
    let text = String::from_utf8_lossy(&fs::read(&backup).unwrap()).into_owned();
    assert!(!text.contains(&key) && text.contains(&pair(&folder)[1]));
    let restored = folder_with(&backup);
    Serve::start(restored.path(), "flat").logged(&["WARN", CHANGED]);
}

#[test]
fn a_version_1_save_warns_only_if_its_folder_has_lost_the_certificate() {
    let bare = sample(1);
    Serve::start(bare.path(), "flat").logged(&["WARN", CHANGED]);
    let folder = sample(1);
    write_pair(&folder, ["cert.pem", "key.pem"]);
    assert!(!stop(Serve::start(folder.path(), "flat")).contains(CHANGED));
}
