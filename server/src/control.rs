//! How other threads reach the one that runs the server.

use crate::command::{BadCommand, Command};
use crate::host::Host;
use crate::router::Look;
use secondwind_protocol::{Name, Tick};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot, watch};

/// How many calls may wait for the tick's thread. More wait in their own.
const WAITING_CALLS: usize = 64;

/// The result of an admin command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[non_exhaustive]
pub struct Answer {
    /// A string is text for people. Anything else is data.
    pub result: Value,
    /// The game is frozen, so the command has not run yet: it waits for the next tick.
    pub queued: bool,
    /// The game's time when it answered.
    #[schema(value_type = u64)]
    pub tick: Tick,
    /// The id of the newest event by then, or 0.
    pub last_event: u64,
}

/// Why an admin command had no [`Answer`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AdminError {
    /// The command is wrong, or cannot be carried out now.
    #[error("{0}")]
    Refused(String),
    /// The server is not running, does not answer or does not take the token.
    #[error("{0}")]
    Unreachable(String),
}

impl From<BadCommand> for AdminError {
    fn from(bad: BadCommand) -> Self {
        Self::Refused(bad.to_string())
    }
}

/// Where the answer to a command goes.
pub(crate) type AnswerSender = oneshot::Sender<Result<Answer, String>>;

/// Something that another thread asks of the server's.
pub(crate) enum Call {
    Command { by: String, command: Command, reply_to: AnswerSender },
    Look(Look),
}

/// A call, after the code of the match that it is for, if it names one.
pub(crate) type Addressed = (Option<Name>, Call);

/// How a server is to end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Stop,
    Crash,
}

/// Commands a server that runs in this process, from any thread.
#[derive(Clone, Debug)]
pub struct Control {
    calls: mpsc::Sender<Addressed>,
    match_code: Option<Name>,
    halt: watch::Sender<Option<Halt>>,
}

impl Control {
    pub(crate) fn new() -> (Self, mpsc::Receiver<Addressed>) {
        let (calls, called) = mpsc::channel(WAITING_CALLS);
        (Self { calls, match_code: None, halt: watch::Sender::new(None) }, called)
    }

    /// A handle whose commands and looks go to one match of a server that has many.
    #[must_use]
    pub fn in_match(&self, code: &str) -> Self {
        Self { match_code: Some(code.into()), ..self.clone() }
    }

    /// Runs an admin command, which is logged as done by `by`. Any executor can await it.
    pub async fn command(&self, by: &str, line: &str) -> Result<Answer, AdminError> {
        self.run(by, Command::parse(line)?).await
    }

    /// Runs a command that needs no parsing, such as a [`hooks::Command`](crate::hooks::Command).
    pub async fn run(&self, by: &str, command: impl Into<Command>) -> Result<Answer, AdminError> {
        let (reply_to, answer) = oneshot::channel();
        self.call(Call::Command { by: by.into(), command: command.into(), reply_to }, answer).await
    }

    /// Asks the server to save, tell its clients and stop. It does not wait for that.
    pub fn stop(&self) {
        self.halt(Halt::Stop);
    }

    /// Whether the server has been asked to stop, or has stopped.
    pub fn is_stopping(&self) -> bool {
        self.halt.borrow().is_some()
    }

    /// Runs `look` between two ticks. The game waits for it, so it must be quick.
    pub async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&Host) -> T + Send + 'static,
    ) -> Result<T, AdminError> {
        let (reply_to, answer) = oneshot::channel();
        self.call(Call::Look(Box::new(|host| _ = reply_to.send(host.map(look)))), answer).await
    }

    async fn call<T>(
        &self,
        call: Call,
        answer: oneshot::Receiver<Result<T, String>>,
    ) -> Result<T, AdminError> {
        // A call that cannot be sent is dropped here, and so has no answer.
        let is_sent = self.calls.send((self.match_code.clone(), call)).await.is_ok();
        match (answer.await, &self.match_code) {
            (Ok(answer), _) => answer.map_err(AdminError::Refused),
            (Err(_), Some(code)) if is_sent && !self.is_stopping() => {
                Err(AdminError::Refused(format!("the match `{code}` has ended")))
            }
            (Err(_), _) => Err(AdminError::Unreachable("the server has stopped".into())),
        }
    }

    /// Tells the server how to end. Only the first call counts.
    pub(crate) fn halt(&self, how: Halt) {
        self.halt.send_modify(|order| *order = order.or(Some(how)));
    }

    pub(crate) async fn halted(&self) -> Halt {
        let mut orders = self.halt.subscribe();
        match orders.wait_for(Option::is_some).await {
            Ok(order) => order.unwrap_or(Halt::Stop),
            Err(_) => Halt::Stop,
        }
    }
}
