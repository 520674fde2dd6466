//! Reports to the Agones sidecar, through the REST API that Agones's `sdk.swagger.json` defines.

use super::agones_list::MatchList;
use super::api::Directory;
use crate::control::Control;
use crate::metrics::Metrics;
use serde_json::json;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use ureq::Agent;

/// Well within the five seconds that Agones allows by default between two health pings.
const PERIOD: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(2);

/// The thread that reports.
pub(crate) struct Agones {
    running: Sender<()>,
    thread: JoinHandle<Sidecar>,
}

impl Agones {
    pub fn start(
        port: u16,
        fingerprint: String,
        metrics: Arc<Metrics>,
        matches: Option<(Control, Directory)>,
    ) -> Self {
        let agent =
            Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT)).build().into();
        let matches = matches.map(|(control, directory)| MatchList::new(port, control, directory));
        let sidecar =
            Sidecar { agent, port, fingerprint, metrics, matches, stage: Stage::Starting };
        let (running, stopped) = mpsc::channel();
        Self { running, thread: thread::spawn(move || sidecar.run(&stopped)) }
    }

    /// Tells Agones that the pod may be deleted, so it must come after the last save.
    pub fn shut_down(self) {
        drop(self.running);
        if let Ok(Err(error)) = self.thread.join().map(|sidecar| sidecar.post("shutdown")) {
            tracing::warn!(%error, "Agones was not told of the shutdown");
        }
    }
}

/// What Agones has been told.
#[derive(PartialEq)]
enum Stage {
    Starting,
    Ready,
    Allocated,
}

struct Sidecar {
    agent: Agent,
    port: u16,
    fingerprint: String,
    metrics: Arc<Metrics>,
    /// Only a server of many matches has one.
    matches: Option<MatchList>,
    stage: Stage,
}

impl Sidecar {
    /// The sidecar may start after the server, so whatever fails is tried again.
    fn run(mut self, stopped: &Receiver<()>) -> Self {
        let mut failing = false;
        loop {
            let outcome = self.report();
            if let Err(error) = &outcome
                && !failing
            {
                tracing::warn!(%error, port = self.port, "cannot reach Agones; trying again");
            }
            failing = outcome.is_err();
            if stopped.recv_timeout(PERIOD) != Err(RecvTimeoutError::Timeout) {
                return self;
            }
        }
    }

    fn report(&mut self) -> Result<(), ureq::Error> {
        // Agones deletes an unhealthy server, and with it all that is unsaved. So failing saves are
        // no reason to withhold this.
        if !self.metrics.has_stalled() {
            self.post("health")?;
        }
        if let Some(list) = &mut self.matches {
            list.update(&self.agent)?;
            // Agones has marked the server as allocated, even though no match came of it.
            if list.take_failure() && list.is_empty() && self.stage == Stage::Ready {
                self.stage = Stage::Allocated;
            }
        }
        if self.stage == Stage::Starting {
            // A matchmaker needs it, to tell clients whom to trust.
            let note = json!({ "key": "fingerprint", "value": self.fingerprint });
            self.agent.put(self.url("metadata/annotation")).send_json(note)?;
            self.post("ready")?;
            self.stage = Stage::Ready;
        }
        // A player who came without a matchmaker must not be scaled away.
        let has_match = self.matches.as_ref().map(|list| !list.is_empty());
        if self.stage == Stage::Ready && has_match.unwrap_or(self.metrics.players.get() > 0) {
            self.post("allocate")?;
            self.stage = Stage::Allocated;
        }
        // With its last match gone it may be scaled away, or allocated afresh, once all is saved.
        if self.stage == Stage::Allocated
            && has_match == Some(false)
            && !self.metrics.are_saves_failing()
            && !self.matches.as_ref().is_some_and(MatchList::is_draining)
        {
            self.post("ready")?;
            self.stage = Stage::Ready;
        }
        Ok(())
    }

    fn post(&self, call: &str) -> Result<(), ureq::Error> {
        self.agent.post(self.url(call)).send_json(json!({}))?;
        Ok(())
    }

    fn url(&self, call: &str) -> String {
        format!("http://localhost:{}/{call}", self.port)
    }
}
