//! The upward half of the control lane: numbering requests, and knowing which are still open.

use secondwind_protocol::movement::Input;
use secondwind_protocol::{Hello, Outcome, Request, Tick, Ticks, codec};

/// How long a refused request is left alone by whoever keeps wanting it.
const RETRY: Ticks = Ticks(20);

/// What a bot wants on one tick. A timed request is held for as long as it goes on being wanted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Intent {
    pub input: Option<Input>,
    pub request: Option<Request>,
}

impl Intent {
    pub const WAIT: Intent = Intent { input: None, request: None };

    pub fn go(input: Input) -> Self {
        Self { input: Some(input), request: None }
    }

    pub fn ask(request: Request) -> Self {
        Self { input: None, request: Some(request) }
    }
}

#[derive(Debug)]
pub(crate) struct Requests {
    /// Bytes for the control lane.
    pub unsent: Vec<u8>,
    /// The number of the latest request.
    pub count: u32,
    /// Those with no outcome yet.
    open: Vec<(u32, Request)>,
    /// The last one refused, and when it is worth another try.
    refused: Option<(Request, Tick)>,
}

impl Requests {
    pub fn new(hello: &Hello) -> Self {
        Self { unsent: codec::frame(hello), count: 0, open: Vec::new(), refused: None }
    }

    /// Queues `request`, and returns its number.
    pub fn send(&mut self, request: Request) -> u32 {
        self.unsent.extend(codec::frame(&request));
        self.count += 1;
        self.open.push((self.count, request));
        self.count
    }

    /// The timed request being held.
    pub fn held(&self) -> Option<&Request> {
        self.open.iter().rev().map(|(_, request)| request).find(|request| is_timed(request))
    }

    /// Sends at most one request, so that `wanted` and nothing else is under way. It waits for
    /// each answer, which keeps a bot far below the rate limit however often it asks.
    pub fn pursue(&mut self, wanted: Option<Request>, now: Tick) {
        let unanswered = self.open.iter().any(|(_, request)| !is_timed(request));
        let too_soon =
            |(request, retry): &(_, Tick)| Some(request) == wanted.as_ref() && now < *retry;
        if !unanswered && wanted.as_ref() != self.held() && !self.refused.iter().any(too_soon) {
            self.send(wanted.unwrap_or(Request::Release));
        }
    }

    pub fn close(&mut self, number: u32, outcome: Outcome, now: Tick) {
        let closed = self.open.extract_if(.., |(open, _)| *open == number).next();
        if let (Some((_, request)), Outcome::Refused(_)) = (closed, outcome) {
            self.refused = Some((request, now + RETRY));
        }
    }

    /// Lets the next action ask for anything, whatever the last one was refused.
    pub fn forget_refusal(&mut self) {
        self.refused = None;
    }
}

fn is_timed(request: &Request) -> bool {
    use Request::{Break, Drag, Finish, Revive, Use};
    matches!(request, Break(_) | Use(..) | Revive(_) | Finish(_) | Drag(_))
}
