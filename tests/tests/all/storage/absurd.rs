//! A save or a recording whose numbers are absurd is refused or harmless. Fuzzing found these.

use rusqlite::Connection;
use secondwind::{RestoreError, Save, ServerSave, Settings};
use secondwind_sim::{Client, Identity};
use secondwind_tests::Pure;
use std::path::Path;

const WHOLE: [&str; 3] = ["2147483647", "4294967295", "18446744073709551615"];
const FRACTIONAL: [&str; 3] = ["1e9", "1.7e308", "-1.7e308"];

/// Between them, these add to every count that the committed save has.
const COMMANDS: [&str; 9] = [
    "damage bo 500",
    "revive bo",
    "damage bruin 500",
    "give bo bandage 3",
    "summon bear 3 64 3",
    "stage next",
    "kill bo",
    "stats",
    "state",
];

fn committed_save() -> Save {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("flat.sqlite");
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("saves/version-1.sqlite");
    std::fs::copy(original, &copy).unwrap();
    let db = Connection::open(copy).unwrap();
    let mut query = db.prepare("SELECT * FROM rows WHERE shelf NOT LIKE 'acc%'").unwrap();
    let mut save = Save::default();
    for row in query.query_map([], |row| row.try_into()).unwrap() {
        let (kind, key, value): (String, String, String) = row.unwrap();
        save.set(kind.parse().unwrap(), key, Some(value));
    }
    save
}

fn world() -> Settings {
    Pure::flat(&["rules.round.enabled=true"])
}

/// Lets bo join and runs every command. Returns how many events there were.
fn play(world: Settings, save: &Save) -> Result<usize, RestoreError> {
    let mut server = Pure::restore(world, ServerSave::of_game("flat", save.clone()))?;
    let conn = server.connect(None);
    let hello = Client::new(&Identity::new("bo", [7; 32]), 0).transmit();
    hello.into_iter().for_each(|packet| server.receive(conn, packet));
    let events = COMMANDS.map(|line| {
        server.submit(line);
        server.step().events.len()
    });
    Ok(events.iter().sum())
}

#[test]
fn any_one_number_of_a_save_may_be_absurd() {
    let (world, save) = (world(), committed_save());
    let (mut played, mut refused) = (0, 0);
    for (kind, key, row) in save.rows() {
        let row = row.unwrap();
        for (at, _) in row.match_indices([':', ',', '[']) {
            let (before, rest) = row.split_at(at + 1);
            let after = rest.trim_start_matches(|char: char| char.is_ascii_digit() || char == '.');
            let edges = match &rest[..rest.len() - after.len()] {
                "" => continue,
                number if number.contains('.') => FRACTIONAL,
                _ => WHOLE,
            };
            for edge in edges {
                println!("{kind} {key}: …{}{edge}", &before[at.saturating_sub(30)..]);
                let mut save = save.clone();
                save.set(kind, key.into(), Some(format!("{before}{edge}{after}")));
                match play(world.clone(), &save) {
                    Ok(events) => played += usize::from(events > 0),
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(played > 100 && refused > 50, "{played} played, and {refused} were refused");
}

#[test]
fn a_save_with_no_room_to_count_on_is_refused_with_the_cause() {
    let save = committed_save();
    let (kind, _, row) = save.rows().find(|row| row.1 == "world").unwrap();
    for (was, absurd) in [
        (r#""tick":215"#, r#""tick":18446744073709551615"#),
        (r#""last_id":4"#, r#""last_id":4294967295"#),
        (r#""stage":0"#, r#""stage":4294967295"#),
    ] {
        let mut save = save.clone();
        save.set(kind, "world".into(), Some(row.unwrap().replace(was, absurd)));
        let error = play(world(), &save).unwrap_err().to_string();
        assert!(error.contains("the save is damaged") && error.contains("impossible"), "{error}");
    }
}
