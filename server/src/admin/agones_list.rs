//! Keeps the Agones list `matches` full but for the server's free matches.
//!
//! An allocation adds a code to the list, which takes a place at once, so two cannot both get the
//! last. The server starts a match for each new code, and removes the code when that match closes.
//!
//! Places that the server cannot use, as while it drains, are taken up with fillers. Lowering the
//! capacity would be plainer, but some versions of Agones refuse that unless they have a list
//! called `players`.

use super::api::Directory;
use crate::command::Command;
use crate::control::Control;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeSet;
use ureq::Agent;

/// How a filler begins. No code has a space in it.
const FILLER: &str = "unavailable ";
/// Agones allows no list to be longer.
const MOST_VALUES: usize = 1000;

pub(super) struct MatchList {
    url: String,
    control: Control,
    directory: Directory,
    /// The listed values that the server knows of. Any other is a new allocation's code.
    known: BTreeSet<String>,
    is_refused: bool,
    /// Whether an allocation has failed to start its match.
    has_failed_start: bool,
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
        Self {
            url,
            control,
            directory,
            known: BTreeSet::new(),
            is_refused: false,
            has_failed_start: false,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.directory.borrow().matches.is_empty()
    }

    pub fn is_draining(&self) -> bool {
        self.directory.borrow().draining
    }

    /// Whether an allocation has failed to start its match since the last call.
    pub fn take_failure(&mut self) -> bool {
        std::mem::take(&mut self.has_failed_start)
    }

    /// A sidecar that refuses the list's calls is reported, and does not stop the server's others.
    pub fn update(&mut self, agent: &Agent) -> Result<(), ureq::Error> {
        match self.exchange(agent) {
            Err(ureq::Error::StatusCode(status)) => {
                if !std::mem::replace(&mut self.is_refused, true) {
                    tracing::warn!(
                        status,
                        "Agones refused a call on the list `matches`; does the fleet declare it?"
                    );
                }
                Ok(())
            }
            outcome => outcome.inspect(|()| self.is_refused = false),
        }
    }

    fn exchange(&mut self, agent: &Agent) -> Result<(), ureq::Error> {
        let list: List = agent.get(&self.url).call()?.body_mut().read_json()?;
        self.known.retain(|code| list.values.contains(code));
        for code in list.values.iter().filter(|value| !value.starts_with(FILLER)) {
            if self.known.insert(code.clone()) {
                self.start(code);
            }
        }
        let wanted = self.wanted(list.capacity.parse().unwrap_or(0));
        let call = |verb, value: &str| {
            agent.post(format!("{}:{verb}", self.url)).send_json(json!({ "value": value }))
        };
        for value in list.values.difference(&wanted) {
            call("removeValue", value)?;
            self.known.remove(value);
        }
        for value in wanted.difference(&list.values) {
            self.known.insert(value.clone());
            call("addValue", value)?;
        }
        Ok(())
    }

    /// The running matches' codes, and fillers for all other places but the free ones.
    fn wanted(&self, capacity: usize) -> BTreeSet<String> {
        let capacity = capacity.min(MOST_VALUES);
        let listing = self.directory.borrow();
        let codes = listing.matches.iter().map(|it| it.id.to_string());
        let unusable = capacity.saturating_sub(listing.matches.len() + listing.free);
        let fillers = (1..=unusable).map(|number| format!("{FILLER}{number}"));
        codes.chain(fillers).take(capacity).collect()
    }

    /// Starts the match that an allocation has asked for.
    fn start(&mut self, code: &str) {
        let world = self.directory.borrow().worlds[0].clone();
        let create = async {
            let id = format!("--id={code}");
            let command = Command::from_words(&["match", "create", &world, "--private", &id])?;
            let created = self.control.run("agones", command).await;
            // The match may be in the save, or a ticket may have started it. A look wakes it.
            self.control.in_match(code).look(|_| ()).await.or(created.map(drop))
        };
        let runtime = tokio::runtime::Builder::new_current_thread().build();
        let created = runtime
            .map_err(|why| why.to_string())
            .and_then(|runtime| runtime.block_on(create).map_err(|why| why.to_string()));
        if let Err(why) = created {
            tracing::warn!(code, why, "cannot start an allocated match");
            self.has_failed_start = true;
        }
    }
}
