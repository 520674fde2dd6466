//! Builds and runs the workspace's programs.

use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// Cargo builds a package's programs only for that package's own tests, so these ask for them.
static PROGRAMS: LazyLock<BTreeMap<String, PathBuf>> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    // Naming a test gives the dependencies the features that they have just been built with.
    cargo.args(["build", "--workspace", "--bins", "--test", "all"]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.args(cfg!(not(debug_assertions)).then_some("--release"));
    // Build scripts watch what cargo sets for a test, and would all run again.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    let built = finish(cargo.current_dir(env!("CARGO_MANIFEST_DIR")));
    assert_eq!(built.status, Some(0), "{}", built.stderr);
    let messages = built.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let artifact = |message: Value| {
        Some((message["target"]["name"].as_str()?.into(), message["executable"].as_str()?.into()))
    };
    messages.filter_map(artifact).collect()
});

/// `secondwind` or `secondwind-sim`, freshly built, without the caller's settings for it.
pub fn program(name: &str) -> Command {
    isolated(Command::new(path(name)))
}

pub(crate) fn path(name: &str) -> &'static Path {
    &PROGRAMS[name]
}

pub(crate) fn isolated(mut command: Command) -> Command {
    for setting in ["RUST_LOG", "SECONDWIND_DATA", "AGONES_SDK_HTTP_PORT"] {
        command.env_remove(setting);
    }
    command.stdin(Stdio::null());
    command
}

/// The exit status and the output of a program that has ended.
#[derive(Debug)]
pub struct Finished {
    /// Its exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Finished {
    /// Asserts that it succeeded, and gives its output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }

    /// Asserts that it exited with `status`, and said each of `words` on standard error.
    #[track_caller]
    pub fn failed(self, status: i32, words: &[&str]) {
        assert_eq!(self.status, Some(status), "{self:#?}");
        for word in words {
            assert!(self.stderr.contains(word), "no {word:?} in: {}", self.stderr);
        }
    }
}

/// Runs `command` to its end.
pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs `secondwind` in `folder`, with the words of `line`.
pub fn run(folder: &Path, line: &str) -> Finished {
    finish(program("secondwind").current_dir(folder).args(line.split_whitespace()))
}
