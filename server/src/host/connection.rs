//! One connection, where a client's bytes are limited and decoded. Nothing else reads them.

use super::session::Session;
use super::ticket::Claims;
use crate::address::Address;
use crate::rate_limit::RateLimit;
use secondwind_protocol::codec::{self, DecodeError, Frames, flat};
use secondwind_protocol::{
    Farewell, Goodbye, Hello, InputBatch, Packet, Profile, RequestFrame, TICK, TICKS_PER_SECOND,
    VERSION, limits,
};
use std::time::Duration;

/// How many datagrams a client may send on average. It needs only one a tick.
const DATAGRAMS_PER_SECOND: u32 = 400;
/// How many it may send at once.
const DATAGRAM_BURST: u32 = 2000;

/// A connection, which has a session once its hello has been accepted.
#[derive(Debug)]
pub(super) struct Connection {
    address: Option<Address>,
    frames: Frames,
    silence: Silence,
    requests: RateLimit,
    datagrams: RateLimit,
    session: Option<Box<Session>>,
}

/// A message from a client's control stream.
pub(super) enum ClientMessage {
    Hello(Box<Greeting>),
    /// `None` is a request that this server is too old to know.
    Request(Option<RequestFrame>),
}

/// All that a client's first frame says.
pub(super) struct Greeting {
    pub hello: Hello,
    pub profile: Profile,
    /// What their ticket says, once it has been checked.
    pub claims: Option<Claims>,
}

impl Connection {
    pub fn new(address: Option<Address>) -> Self {
        Self {
            address,
            frames: Frames::new(limits::CLIENT_FRAME_BYTES),
            silence: Silence::default(),
            requests: RateLimit::new(limits::REQUESTS_PER_SECOND, limits::REQUEST_BURST),
            datagrams: RateLimit::new(DATAGRAMS_PER_SECOND, DATAGRAM_BURST),
            session: None,
        }
    }

    /// Where it comes from, if the driver has said.
    pub fn address(&self) -> Option<Address> {
        self.address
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

    /// Takes a datagram, or buffers bytes of the control stream for [`Self::next_message`].
    pub fn receive(&mut self, packet: Packet) -> Result<(), Goodbye> {
        match packet {
            Packet::Control(bytes) => self.frames.push(&bytes),
            Packet::Datagram(bytes) => self.receive_datagram(&bytes)?,
            Packet::Terrain(_) => {
                return Err(Goodbye::new(Farewell::Malformed, "only the server sends terrain"));
            }
            Packet::Close(goodbye) => return Err(goodbye),
        }
        Ok(())
    }

    /// The next message that has arrived whole: a hello until there is a session, then requests.
    pub fn next_message(&mut self) -> Result<Option<ClientMessage>, Goodbye> {
        let Some(frame) = self.frames.pop().map_err(malformed)? else { return Ok(None) };
        self.requests.spend("requests")?;
        self.silence = Silence::default();
        let message = match &self.session {
            None => ClientMessage::Hello(Box::new(decode_hello(&frame)?)),
            Some(_) => ClientMessage::Request(codec::decode(&frame).map_err(malformed)?),
        };
        Ok(Some(message))
    }

    fn receive_datagram(&mut self, bytes: &[u8]) -> Result<(), Goodbye> {
        self.datagrams.spend("datagrams")?;
        // A datagram can overtake the hello.
        let Some(session) = &mut self.session else { return Ok(()) };
        let datagram = codec::decode::<InputBatch>(bytes).map_err(malformed)?;
        self.silence = Silence::default();
        datagram.map_or(Ok(()), |datagram| session.receive_inputs(&datagram))
    }

    /// Counts the real time between two steps. It comes before the packets that arrived in it.
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.silence.time = self.silence.time.saturating_add(elapsed);
        // The step itself refills for one tick. While it was late, nobody could be heard.
        self.refill(elapsed.saturating_sub(TICK), false);
    }

    /// Refills the rate limits and counts one more step of silence, which may be one too many.
    ///
    /// Every step refills for a whole tick however soon it comes, because a client in lockstep
    /// sends as fast as the game is stepped.
    pub fn begin_step(&mut self, time_runs: bool) -> Result<(), Goodbye> {
        let heard = !std::mem::replace(&mut self.silence.since_last_step, true);
        self.refill(TICK, heard);
        if time_runs || self.session.is_none() {
            self.silence.steps = self.silence.steps.saturating_add(1);
        }
        let (what, seconds) = match self.session {
            Some(_) => ("nothing was heard", limits::SILENCE_SECONDS),
            None => ("there was no hello", limits::HELLO_SECONDS),
        };
        if self.silence.has_lasted(seconds) {
            return Err(Goodbye::new(Farewell::Silent, format!("{what} for {seconds} s")));
        }
        Ok(())
    }

    fn refill(&mut self, span: Duration, heard: bool) {
        self.requests.refill(span, heard);
        self.datagrams.refill(span, heard);
    }
}

/// How long it is since a client was last heard from, or since it connected.
#[derive(Debug, Default)]
struct Silence {
    time: Duration,
    /// For a player, only the steps in which game time ran.
    steps: u32,
    since_last_step: bool,
}

impl Silence {
    /// Real time must have passed, so that a rush of steps drops nobody. So must that much time's
    /// worth of steps, so that neither does a stall, nor a driver in lockstep that takes its time.
    fn has_lasted(&self, seconds: u32) -> bool {
        self.time >= Duration::from_secs(seconds.into()) && self.steps > seconds * TICKS_PER_SECOND
    }
}

/// The version is read on its own first, since the rest of another version's hello may differ.
fn decode_hello(frame: &[u8]) -> Result<Greeting, Goodbye> {
    let version: u32 = flat::take(&mut &*frame).map_err(malformed)?;
    if version != VERSION {
        let why = format!(
            "this server speaks protocol version {VERSION}, and the client version {version}"
        );
        return Err(Goodbye::new(Farewell::WrongVersion, why));
    }
    let (hello, profile) = Hello::decode(frame).map_err(malformed)?;
    Ok(Greeting { hello, profile, claims: None })
}

fn malformed(error: DecodeError) -> Goodbye {
    Goodbye::new(Farewell::Malformed, error)
}
