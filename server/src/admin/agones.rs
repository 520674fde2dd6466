//! Reports to the Agones sidecar, through the REST API that Agones's `sdk.swagger.json` defines.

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
    pub fn start(port: u16, fingerprint: String, metrics: Arc<Metrics>) -> Self {
        let agent =
            Agent::config_builder().proxy(None).timeout_global(Some(TIMEOUT)).build().into();
        let sidecar = Sidecar { agent, port, fingerprint, metrics, stage: Stage::Starting };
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
        if !self.metrics.has_stalled() {
            self.post("health")?;
        }
        if self.stage == Stage::Starting {
            // A matchmaker needs it, to tell clients whom to trust.
            let note = json!({ "key": "fingerprint", "value": self.fingerprint });
            self.agent.put(self.url("metadata/annotation")).send_json(note)?;
            self.post("ready")?;
            self.stage = Stage::Ready;
        }
        // A player who came without a matchmaker must not be scaled away.
        if self.stage == Stage::Ready && self.metrics.players.get() > 0 {
            self.post("allocate")?;
            self.stage = Stage::Allocated;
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
