//! `secondwind-sim conform`, with the Rust client and with adapters that are broken.

use secondwind_tests::{Finished, finish, program};
use serde_json::Value;
use tempfile::tempdir;

fn conform(flags: &[&str], command: &[&str]) -> Finished {
    finish(program("secondwind-sim").arg("conform").args(flags).arg("--").args(command))
}

#[test]
fn the_rust_client_passes_every_case() {
    let folder = tempdir().unwrap();
    let junit = folder.path().join("results.xml");
    let adapter = program("secondwind-sim").get_program().to_str().unwrap().to_owned();
    let flags = ["--json", "--junit", junit.to_str().unwrap()];
    let results: Value =
        serde_json::from_str(&conform(&flags, &[&adapter, "adapter"]).ok()).unwrap();
    let cases = results["cases"].as_array().unwrap().len();
    assert!(cases >= 40 && results["passed"] == cases, "{results:#}");
    assert_eq!(std::fs::read_to_string(junit).unwrap().matches("<testcase ").count(), cases);
}

#[test]
fn an_adapter_that_does_not_introduce_itself_gets_no_grade() {
    for (script, cause) in [
        ("echo oh no >&2; exit 3", "stderr: oh no"),
        ("echo hello", "not JSON"),
        (
            r#"echo '{"adapter": 1, "lacks": ["predicton"]}'"#,
            "expected one of `quic`, `prediction`",
        ),
    ] {
        conform(&[], &["sh", "-c", script]).failed(1, &["first line", cause]);
    }
    conform(&[], &["./no-such-adapter"]).failed(1, &["cannot run ./no-such-adapter"]);
    conform(&["--case", "lgoin"], &["true"]).failed(1, &["`lgoin`"]);
}

#[test]
fn a_client_is_told_what_it_skipped_and_what_it_failed() {
    let adapter = ["sh", "-c", r#"echo '{"adapter": 1, "lacks": ["rounds"]}'; read action"#];
    let ran = conform(&["--case", "rounds", "--case", "login-says-hello"], &adapter);
    assert_eq!(ran.status, Some(1));
    for words in [
        "FAIL login-says-hello",
        "sent:     adapter < connect",
        "expected: a hello",
        "seen:     the adapter failed: it ended",
        "0 passed, 1 failed, 3 skipped: 3 for rounds",
    ] {
        assert!(ran.stdout.contains(words), "no {words:?} in {}", ran.stdout);
    }
    assert_eq!(conform(&["--case", "rounds"], &adapter).status, Some(1), "nothing was tested");
}
