//! One connection, where a client's bytes are limited and decoded. Nothing else reads them.

use super::rate_limit::RateLimit;
use super::session::Session;
use secondwind_protocol::codec::{self, DecodeError, Frames};
use secondwind_protocol::{
    Farewell, Goodbye, Hello, Inputs, Request, TICKS_PER_SECOND, VERSION, limits,
};

/// How many datagrams a client may send on average. It needs only one a tick.
const DATAGRAMS_PER_SECOND: u32 = 400;
/// How many it may send at once.
const DATAGRAM_BURST: u32 = 2000;

/// A connection, which has a session once its hello has been accepted.
#[derive(Debug)]
pub(super) struct Connection {
    frames: Frames,
    /// Steps since it was last heard from, or since it connected if it has not logged in.
    silent_steps: u32,
    requests: RateLimit,
    datagrams: RateLimit,
    session: Option<Box<Session>>,
}

/// A message from a client's control stream.
pub(super) enum ClientMessage {
    Hello(Hello),
    Request(Request),
}

impl Connection {
    pub fn new() -> Self {
        Self {
            frames: Frames::new(limits::CLIENT_FRAME_BYTES),
            silent_steps: 0,
            requests: RateLimit::new(limits::REQUESTS_PER_SECOND, limits::REQUEST_BURST),
            datagrams: RateLimit::new(DATAGRAMS_PER_SECOND, DATAGRAM_BURST),
            session: None,
        }
    }

    pub fn session(&self) -> Option<&Session> {
        self.session.as_deref()
    }

    pub fn session_mut(&mut self) -> Option<&mut Session> {
        self.session.as_deref_mut()
    }

    pub fn start_session(&mut self, session: Session) {
        self.session = Some(Box::new(session));
    }

    /// Buffers bytes of the control stream, for [`Self::next_message`].
    pub fn receive_control(&mut self, bytes: &[u8]) {
        self.frames.push(bytes);
    }

    /// The next message that has arrived whole: a hello until there is a session, then requests.
    pub fn next_message(&mut self) -> Result<Option<ClientMessage>, Goodbye> {
        let Some(frame) = self.frames.pop().map_err(malformed)? else { return Ok(None) };
        self.requests.spend("requests")?;
        self.silent_steps = 0;
        let message = match self.session {
            None => ClientMessage::Hello(decode_hello(&frame)?),
            Some(_) => ClientMessage::Request(codec::decode(&frame).map_err(malformed)?),
        };
        Ok(Some(message))
    }

    pub fn receive_datagram(&mut self, bytes: &[u8]) -> Result<(), Goodbye> {
        self.datagrams.spend("datagrams")?;
        // A datagram can overtake the hello.
        let Some(session) = &mut self.session else { return Ok(()) };
        let datagram: Inputs = codec::decode(bytes).map_err(malformed)?;
        self.silent_steps = 0;
        session.receive_inputs(&datagram)
    }

    /// Refills the rate limits and counts one more step of silence, which may be one too many.
    ///
    /// A player's silence is counted only while game time runs, so that a driver in lockstep can
    /// take as long as it likes.
    pub fn begin_step(&mut self, time_runs: bool) -> Result<(), Goodbye> {
        self.requests.refill();
        self.datagrams.refill();
        if time_runs || self.session.is_none() {
            self.silent_steps += 1;
        }
        let (what, seconds) = match self.session {
            Some(_) => ("nothing was heard", limits::SILENCE_SECONDS),
            None => ("there was no hello", limits::HELLO_SECONDS),
        };
        if self.silent_steps > seconds * TICKS_PER_SECOND {
            return Err(Goodbye::new(Farewell::Silent, format!("{what} for {seconds} s")));
        }
        Ok(())
    }
}

/// The version is read on its own first, since the rest of another version's hello may differ.
fn decode_hello(frame: &[u8]) -> Result<Hello, Goodbye> {
    let version: u32 = codec::take(&mut &*frame).map_err(malformed)?;
    if version != VERSION {
        let why = format!(
            "this server speaks protocol version {VERSION}, and the client version {version}"
        );
        return Err(Goodbye::new(Farewell::WrongVersion, why));
    }
    codec::decode(frame).map_err(malformed)
}

fn malformed(error: DecodeError) -> Goodbye {
    Goodbye::new(Farewell::Malformed, error)
}
