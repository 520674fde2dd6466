//! The client's half of the control lane: numbering requests, and knowing which are still open.

use secondwind_protocol::{Outcome, Request, RequestFrame, Tick, Ticks, codec};

/// How long [`Requests::pursue`] waits before it sends a refused request again.
const RETRY: Ticks = Ticks(20);

#[derive(Clone, Debug)]
pub(crate) struct Requests {
    /// Bytes for the control lane.
    pub unsent: Vec<u8>,
    /// The number of the latest request.
    pub count: u32,
    /// The stamp for the next requests: see [`Self::stamp`].
    saw: Option<f64>,
    after_input: u32,
    /// The requests that have no outcome yet, with their numbers.
    open: Vec<(u32, Request)>,
    /// The last request that was refused, and when it is worth another try.
    refused: Option<(Request, Tick)>,
}

impl Requests {
    /// A lane that begins with the frame `hello`.
    pub fn new(hello: Vec<u8>) -> Self {
        Self { unsent: hello, count: 0, saw: None, after_input: 0, open: Vec::new(), refused: None }
    }

    /// Stamps the requests that follow, for lag compensation. `saw` is the moment at which the
    /// player saw other bodies, and `after_input` is the last input that moved the player's own.
    pub fn stamp(&mut self, saw: Option<f64>, after_input: u32) {
        self.saw = saw;
        self.after_input = after_input;
    }

    /// Queues `request`, and returns its number.
    pub fn send(&mut self, request: Request) -> u32 {
        let mut frame = RequestFrame::from(request.clone());
        if depends_on_place(&request) {
            frame.saw = self.saw;
            frame.after_input = self.after_input;
        }
        self.unsent.extend(codec::frame(&frame));
        self.count += 1;
        self.open.push((self.count, request));
        self.count
    }

    /// The request with this number, if it has no outcome yet.
    pub fn open(&self, number: u32) -> Option<&Request> {
        self.open.iter().find(|(open, _)| *open == number).map(|(_, request)| request)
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

    /// Lets the next action ask for anything, even the request that was just refused.
    pub fn forget_refusal(&mut self) {
        self.refused = None;
    }
}

fn is_timed(request: &Request) -> bool {
    use Request::{Break, Drag, Finish, Revive, Use};
    matches!(request, Break(_) | Use(..) | Revive(_) | Finish(_) | Drag(_))
}

/// Whether a request does no harm if the server carries it out twice.
pub(crate) fn is_repeatable(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        Release
            | Break(_)
            | Revive(_)
            | Finish(_)
            | Drag(_)
            | GiveUp
            | Equip(_)
            | Option(..)
            | Follow(_)
            | Ready(_)
            | ChooseTeam(_)
            | ChooseClass(_)
            | Lead(_)
    )
}

fn depends_on_place(request: &Request) -> bool {
    is_timed(request)
        || matches!(request, Request::Place(..) | Request::Strike(_) | Request::Shoot(_))
}
