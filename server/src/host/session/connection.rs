//! One connection, where a client's bytes are limited and decoded. Nothing else reads them.

use crate::rate_limit::RateLimit;
use bytes::BytesMut;
use secondwind_protocol::codec::{DecodeError, Frames};
use secondwind_protocol::{
    Farewell, Goodbye, Hello, InputBatch, Packet, Profile, TICK, TICKS_PER_SECOND, VERSION, limits,
};
use std::time::Duration;

/// How many datagrams a client may send on average. It needs only one a tick.
const DATAGRAMS_PER_SECOND: u32 = 400;
/// How many datagrams a client may send at once.
const DATAGRAM_BURST: u32 = 2000;

/// The receiving end of a connection. The server reads the hello, and a match reads the rest.
#[derive(Clone, Debug)]
pub struct Connection {
    frames: Frames,
    has_said_hello: bool,
    silence: Silence,
    requests: RateLimit,
    datagrams: RateLimit,
}

/// How long it is since a client was last heard from, or since it connected.
#[derive(Clone, Debug, Default)]
struct Silence {
    time: Duration,
    /// For a player, only the steps in which game time ran.
    steps: u32,
    since_last_step: bool,
}

impl Default for Connection {
    fn default() -> Self {
        Self {
            frames: Frames::new(limits::HELLO_FRAME_BYTES),
            has_said_hello: false,
            silence: Silence::default(),
            requests: RateLimit::new(limits::REQUESTS_PER_SECOND, limits::REQUEST_BURST),
            datagrams: RateLimit::new(DATAGRAMS_PER_SECOND, DATAGRAM_BURST),
        }
    }
}

impl Connection {
    /// A connection on which requests come from the start.
    pub(crate) fn past_hello() -> Self {
        let frames = Frames::new(limits::CLIENT_FRAME_BYTES);
        Self { frames, has_said_hello: true, ..Self::default() }
    }

    /// Decodes a datagram, or buffers bytes of the control stream until their frame is whole.
    pub fn receive(&mut self, packet: Packet) -> Result<Option<InputBatch>, Goodbye> {
        match packet {
            Packet::Control(bytes) => self.frames.push(&bytes),
            Packet::Datagram(bytes) => {
                self.datagrams.spend("datagrams")?;
                // A datagram can overtake the hello.
                if self.has_said_hello {
                    self.silence = Silence::default();
                    return InputBatch::decode(&bytes).map(Some).map_err(malformed);
                }
            }
            Packet::Terrain(_) => {
                return Err(Goodbye::new(Farewell::Malformed, "only the server sends terrain"));
            }
            Packet::Close(goodbye) => return Err(goodbye),
        }
        Ok(None)
    }

    /// The first frame, once it has arrived whole.
    pub fn hello(&mut self) -> Result<Option<(Hello, Profile)>, Goodbye> {
        let Some(frame) = self.next_frame()? else { return Ok(None) };
        let version = Hello::version_in(&frame).map_err(malformed)?;
        if version != VERSION {
            let why = format!(
                "this server speaks protocol version {VERSION}, and the client version {version}"
            );
            return Err(Goodbye::new(Farewell::WrongVersion, why));
        }
        self.has_said_hello = true;
        self.frames.set_limit(limits::CLIENT_FRAME_BYTES);
        Hello::decode(&frame).map(Some).map_err(malformed)
    }

    /// The next frame that has arrived whole.
    pub(super) fn next_frame(&mut self) -> Result<Option<BytesMut>, Goodbye> {
        let Some(frame) = self.frames.pop().map_err(malformed)? else { return Ok(None) };
        self.requests.spend("requests")?;
        self.silence = Silence::default();
        Ok(Some(frame))
    }

    /// Counts the real time between two steps. It comes before the packets that arrived in it.
    pub fn pass_time(&mut self, elapsed: Duration) {
        self.silence.time = self.silence.time.saturating_add(elapsed);
        // The step itself refills for one tick. While the step was late, nobody could be heard.
        if elapsed > TICK {
            self.refill(elapsed - TICK, false);
        }
    }

    /// Refills the rate limits and counts one more step of silence, which may be one too many.
    ///
    /// Every step refills for a whole tick however soon it comes, because a client in lockstep
    /// sends as fast as the game is stepped.
    pub fn begin_step(&mut self, time_runs: bool) -> Result<(), Goodbye> {
        let heard = !std::mem::replace(&mut self.silence.since_last_step, true);
        self.refill(TICK, heard);
        self.silence.steps = self.silence.steps.saturating_add(time_runs.into());
        let (what, seconds) = if self.has_said_hello {
            ("nothing was heard", limits::SILENCE_SECONDS)
        } else {
            ("there was no hello", limits::HELLO_SECONDS)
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

impl Silence {
    /// Real time must have passed, so that a rush of steps drops nobody. So must that much time's
    /// worth of steps, so that neither a stall nor a slow driver in lockstep drops anybody.
    fn has_lasted(&self, seconds: u32) -> bool {
        self.time >= Duration::from_secs(seconds.into()) && self.steps > seconds * TICKS_PER_SECOND
    }
}

pub(super) fn malformed(error: DecodeError) -> Goodbye {
    Goodbye::new(Farewell::Malformed, error)
}
