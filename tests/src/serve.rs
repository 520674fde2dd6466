//! A real `secondwind serve` process.

use crate::{Finished, program, until};
use rustix::process::{Pid, Signal, kill_process};
use secondwind::Admin;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::NamedTempFile;

/// A server that is ready, on loopback ports of its own. Dropping it kills it.
pub struct Serve {
    /// The process.
    pub child: Child,
    /// Where players connect.
    pub quic: SocketAddr,
    /// Where HTTP is served.
    pub http: SocketAddr,
    /// Where the players' page is served, if it is.
    pub play: Option<SocketAddr>,
    /// Its certificate's fingerprint, in hex.
    pub fingerprint: String,
    /// Its data folder.
    pub data: PathBuf,
    stdout: BufReader<ChildStdout>,
    log: NamedTempFile,
}

impl Serve {
    /// Runs `secondwind serve` in `folder` with the words of `args`. Its data folder is the default
    /// one, so `ctl` finds it from `folder`.
    pub fn start(folder: &Path, args: &str) -> Self {
        Self::spawn(&mut Self::command(folder, args))
    }

    /// The command that [`start`](Self::start) runs.
    pub fn command(folder: &Path, args: &str) -> Command {
        Self::wrapped(&[], folder, args)
    }

    /// The server's command as the last arguments of the command `wrapper`, which must `exec` them.
    pub fn wrapped(wrapper: &[&str], folder: &Path, args: &str) -> Command {
        let server = program::path("secondwind").to_str().unwrap();
        let mut words = [wrapper, &[server, "serve", "--admin=127.0.0.1:0"]].concat();
        if !args.contains("--bind") {
            words.push("--bind=127.0.0.1:0");
        }
        let mut command = program::isolated(Command::new(words[0]));
        command.args(&words[1..]).args(args.split_whitespace()).current_dir(folder);
        command
    }

    /// Starts `command`, and waits for its `ready` line.
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut child =
            command.stdout(Stdio::piped()).stderr(log.reopen().unwrap()).spawn().unwrap();
        let (mut stdout, mut line) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        stdout.read_line(&mut line).unwrap();
        let words: Vec<&str> = line.trim_end().split([' ', '=']).collect();
        let (words, play) = match words[..] {
            [ref words @ .., "play", play] => (words, Some(play.parse().unwrap())),
            ref words => (words, None),
        };
        let ["ready", "quic", quic, "admin", http, "fingerprint", fingerprint] = words[..] else {
            let _ = (child.kill(), child.wait());
            panic!("not ready: {line}\n{}", std::fs::read_to_string(log).unwrap());
        };
        let (quic, http) = (quic.parse().unwrap(), http.parse().unwrap());
        let data = command.get_current_dir().unwrap().join("secondwind-data");
        Self { child, quic, http, play, fingerprint: fingerprint.into(), data, stdout, log }
    }

    /// A client of its admin API.
    pub fn admin(&self) -> Admin {
        Admin::open(&self.data).unwrap()
    }

    /// The result of an admin command that must succeed.
    #[track_caller]
    pub fn ctl(&self, line: &str) -> Value {
        match self.admin().command(line) {
            Ok(answer) => answer.result,
            Err(error) => panic!("`{line}`: {error}\n{}", self.log()),
        }
    }

    /// The value at a state path.
    #[track_caller]
    pub fn state(&self, path: &str) -> Value {
        self.ctl(&format!("state {path}"))
    }

    /// The admin token.
    pub fn token(&self) -> String {
        std::fs::read_to_string(self.data.join("admin.token")).unwrap()
    }

    /// The status and body of a GET with the token.
    pub fn get(&self, path: &str) -> (u16, String) {
        let request = http_agent().get(format!("http://{}{path}", self.http));
        let request = request.header("Authorization", format!("Bearer {}", self.token()));
        let mut response = request.call().unwrap();
        (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
    }

    /// One sample of `/metrics`, named without the prefix, or 0 if there is none yet.
    pub fn metric(&self, name: &str) -> f64 {
        let (text, name) = (self.get("/metrics").1, format!("secondwind_{name} "));
        text.lines().find_map(|line| line.strip_prefix(&name)).map_or(0.0, |n| n.parse().unwrap())
    }

    /// All that it has written to standard error.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&std::fs::read(&self.log).unwrap()).into_owned()
    }

    /// Waits for a line of the log that has all of `words`, and returns it.
    #[track_caller]
    pub fn logged(&self, words: &[&str]) -> String {
        let has_all = |line: &&str| words.iter().all(|word| line.contains(word));
        let find = || self.log().lines().find(has_all).map(str::to_owned);
        until(&format!("the log has {words:?}"), || find().is_some());
        find().unwrap()
    }

    /// Sends it a signal.
    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Waits for it to exit. The output is what followed the `ready` line.
    pub fn wait(mut self) -> Finished {
        until("the server exits", || self.child.try_wait().unwrap().is_some());
        let mut stdout = String::new();
        self.stdout.read_to_string(&mut stdout).unwrap();
        Finished { status: self.child.wait().unwrap().code(), stdout, stderr: self.log() }
    }
}

impl Drop for Serve {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
        if std::thread::panicking() {
            eprintln!("the server's log:\n{}", self.log());
        }
    }
}

/// An HTTP client that uses no proxy, and takes any status for an answer.
pub fn http_agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_global(Some(crate::PATIENCE)).build().into()
}
