//! Keeps the Agones list `matches` equal to the server's matches, with `--matches` as its capacity.
//!
//! An allocation adds a code to the list, which takes a place at once, so two cannot both get the
//! last. The server starts a match for each new code, and removes the code when that match closes.

use super::directory::Directory;
use super::{AdminError, Control};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeSet;
use ureq::Agent;

pub(super) struct MatchList {
    url: String,
    control: Control,
    directory: Directory,
    /// The codes whose matches have run here. One that is listed and is not among them is new.
    started: BTreeSet<String>,
}

/// A list as the sidecar gives it. It writes 64-bit numbers as text.
#[derive(Default, Deserialize)]
#[serde(default)]
struct List {
    capacity: String,
    values: BTreeSet<String>,
}

impl MatchList {
    pub fn new(port: u16, control: Control, directory: Directory) -> Self {
        let url = format!("http://localhost:{port}/v1beta1/lists/matches");
        Self { url, control, directory, started: BTreeSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.directory.borrow().matches.is_empty()
    }

    pub fn is_draining(&self) -> bool {
        self.directory.borrow().draining
    }

    pub fn update(&mut self, agent: &Agent) -> Result<(), ureq::Error> {
        let list: List = agent.get(&self.url).call()?.body_mut().read_json()?;
        let listing = self.directory.borrow().clone();
        // With no capacity, no allocation picks a server that is draining.
        let capacity = if listing.draining { 0 } else { listing.limit }.to_string();
        if list.capacity != capacity {
            let request = agent.patch(&self.url).query("updateMask", "capacity");
            request.send_json(json!({ "capacity": capacity }))?;
        }
        if listing.draining {
            return Ok(());
        }
        let running: BTreeSet<String> =
            listing.matches.iter().map(|it| it.id.to_string()).collect();
        let url = self.url.clone();
        let call = |verb, code: &str| {
            agent.post(format!("{url}:{verb}")).send_json(json!({ "value": code }))
        };
        self.started.retain(|code| list.values.contains(code));
        self.started.extend(running.iter().cloned());
        for code in list.values.difference(&running) {
            if self.started.contains(code) || !self.start(&listing.worlds[0], code) {
                call("removeValue", code)?;
                self.started.remove(code);
            }
        }
        for code in running.difference(&list.values) {
            call("addValue", code)?;
        }
        Ok(())
    }

    /// Starts the match that an allocation has asked for. Returns whether it runs.
    fn start(&mut self, world: &str, code: &str) -> bool {
        let create = async {
            let id = format!("--id={code}");
            let line = shlex::try_join(["match", "create", world, "--private", &id]);
            self.control
                .command("agones", &line.map_err(|why| AdminError::Refused(why.to_string()))?)
                .await
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let created = runtime
            .map_err(|why| why.to_string())
            .and_then(|runtime| runtime.block_on(create).map_err(|why| why.to_string()));
        // A player's ticket may have started it a moment ago.
        let runs = self.directory.borrow().matches.iter().any(|it| *it.id == *code);
        match created {
            Err(why) if !runs => tracing::warn!(code, why, "cannot start an allocated match"),
            _ => _ = self.started.insert(code.to_owned()),
        }
        runs
    }
}
