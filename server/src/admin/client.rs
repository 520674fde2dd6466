//! The other end of the HTTP API.

use super::api::Order;
use super::failure::Failure;
use super::{token, watchdog};
use crate::control::{AdminError, Answer};
use crate::store::folder::{ADMIN_ADDR, ADMIN_TOKEN};
use secondwind_protocol::event::Record;
use std::fmt::Display;
use std::io::{BufRead, BufReader, ErrorKind};
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;
use ureq::http::{Response, StatusCode};
use ureq::{Agent, Body};

/// A blocking client for a server that runs on this machine.
///
/// It waits for as long as a command takes, but gives up on a server that shows no sign of life
/// for 7 seconds.
#[derive(Clone)]
pub struct Admin {
    agent: Agent,
    addr: SocketAddr,
    authorization: String,
    match_code: Option<String>,
}

impl Admin {
    /// Reads the address and the token from the server's data folder.
    pub fn open(data: &Path) -> Result<Self, AdminError> {
        let unreadable = |name: &str, error: &dyn Display| {
            let folder = data.display();
            let file = data.join(name);
            let why =
                format!("no running server was found in {folder} ({}: {error})", file.display());
            AdminError::Unreachable(why)
        };
        let addr = std::fs::read_to_string(data.join(ADMIN_ADDR))
            .map_err(|error| unreadable(ADMIN_ADDR, &error))?;
        let addr = addr.trim().parse().map_err(|error| unreadable(ADMIN_ADDR, &error))?;
        let token = token::read(&data.join(ADMIN_TOKEN))
            .map_err(|error| unreadable(ADMIN_TOKEN, &error))?;
        // The token goes to that address alone: through no proxy, and after no redirect.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(5)));
        let agent = watchdog::agent(config.build(), addr);
        Ok(Self { agent, addr, authorization: format!("Bearer {token}"), match_code: None })
    }

    /// A client whose commands go to one match of a server that has many.
    #[must_use]
    pub fn in_match(&self, code: &str) -> Self {
        Self { match_code: Some(code.to_owned()), ..self.clone() }
    }

    /// Runs an admin command, and waits for its answer.
    pub fn command(&self, line: &str) -> Result<Answer, AdminError> {
        let request = self.agent.post(format!("http://{}/api/command", self.addr));
        let request = request.header("Authorization", &self.authorization);
        let request = request.query_pairs(self.match_code.iter().map(|code| ("match", code)));
        let body = self.body(request.send_json(Order { command: line.to_owned() }))?;
        serde_json::from_reader(BufReader::new(body.into_reader()))
            .map_err(|error| no_answer(self.addr, error))
    }

    /// The events after the one with the id `after`, as they happen, until the server stops. Ids
    /// count from 1. If the server no longer keeps the next event, or falls silent, that is an error.
    /// On a server of many they are those of all matches, and each has a `match` field.
    pub fn events(
        &self,
        mut after: u64,
    ) -> Result<impl Iterator<Item = Result<(u64, Record), AdminError>> + Send + use<>, AdminError>
    {
        let addr = self.addr;
        let request = self.agent.get(format!("http://{addr}/api/events"));
        let request = request.header("Authorization", &self.authorization);
        let body = self.body(request.header("Last-Event-ID", after).call())?;
        let mut parse = move |line: &str| match line.split_once(": ")? {
            ("id", id) => {
                let expected = after.saturating_add(1);
                after = id.parse().ok()?;
                if after == expected {
                    return None;
                }
                Some(Err(no_answer(addr, format!("event {expected} is no longer kept"))))
            }
            ("data", json) => {
                let record = serde_json::from_str(json).map_err(|error| no_answer(addr, error));
                Some(record.map(|record| (after, record)))
            }
            _ => None,
        };
        let mut lines = Some(BufReader::new(body.into_reader()).lines());
        Ok(std::iter::from_fn(move || {
            loop {
                match lines.as_mut()?.next()? {
                    Ok(line) => {
                        if let Some(item) = parse(&line) {
                            return Some(item);
                        }
                    }
                    Err(error) => {
                        lines = None;
                        // A stream that breaks in any other way has ended with its server.
                        let silent = error.kind() == ErrorKind::TimedOut;
                        return silent.then(|| Err(no_answer(addr, error)));
                    }
                }
            }
        }))
    }

    fn body(&self, response: Result<Response<Body>, ureq::Error>) -> Result<Body, AdminError> {
        let (head, mut body) = response.map_err(|error| no_answer(self.addr, error))?.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        match (head.status, body.read_json()) {
            (
                StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE,
                Ok(Failure { error, .. }),
            ) => Err(AdminError::Refused(error)),
            (status, Ok(Failure { error, .. })) if status == StatusCode::SERVICE_UNAVAILABLE => {
                Err(no_answer(self.addr, format!("{status}: {error}")))
            }
            (status, _) => Err(no_answer(self.addr, status)),
        }
    }
}

fn no_answer(addr: SocketAddr, why: impl Display) -> AdminError {
    AdminError::Unreachable(format!("no answer from the server at {addr}: {why}"))
}
