//! One WebSocket. A task on the players' HTTP thread moves its bytes, so the step only has queues
//! to read and write.

use crate::http::Slot;
use crate::rate_limit::RateLimit;
use axum::extract::ws::{CloseFrame, Message, WebSocket as Socket, WebSocketUpgrade};
use axum::response::Response;
use bytes::Bytes;
use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use secondwind_protocol::codec::DecodeError;
use secondwind_protocol::limits::HELLO_FRAME_BYTES;
use secondwind_protocol::{Farewell, Goodbye, Packet};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::{mpsc, oneshot};

/// The first byte of a message names its lane.
const CONTROL: u8 = 0;
const TERRAIN: u8 = 1;
const DATAGRAM: u8 = 2;
/// A WebSocket's close code is this plus the protocol's.
const FIRST_CLOSE_CODE: u16 = 4000;
/// A close frame has room for no longer a reason.
const REASON_BYTES: usize = 123;
/// The longest message from a client.
const MESSAGE_BYTES: usize = 8 * 1024;
/// The first may hold a hello as well.
const FIRST_MESSAGE_BYTES: usize = HELLO_FRAME_BYTES + MESSAGE_BYTES;
/// The most messages from a client that wait for a step. TCP holds back the rest.
const WAITING_MESSAGES: usize = 64;
/// The most bytes that wait to be written. The library answers pings by itself, so without this
/// a client that pings and never reads would make the answers pile up.
const WRITE_BUFFER_BYTES: usize = 2 << 20;
/// The most pings and pongs from a client, which the step never sees and so cannot count.
const PINGS_PER_SECOND: u32 = 20;
const PINGS_AT_ONCE: u32 = 100;
const PING_EVERY: Duration = Duration::from_millis(250);
/// How long the last messages have to leave, once the server has ended the connection.
const LINGER: Duration = Duration::from_secs(2);

/// Hands new WebSockets to the game's thread.
pub(crate) type WebArrivals = mpsc::Sender<WebSocket>;

/// The step's end of a WebSocket. Dropping it ends the task.
pub(crate) struct WebSocket {
    /// `None` on the server's own machine.
    pub(super) from: Option<IpAddr>,
    /// Whether there is a file descriptor to spare for it. If not, it has to be refused.
    pub(super) can_stay: bool,
    incoming: mpsc::Receiver<(Packet, Instant)>,
    outgoing: mpsc::UnboundedSender<Message>,
    health: Arc<Mutex<Health>>,
    _in_use: oneshot::Sender<()>,
}

/// How well the client keeps up.
#[derive(Clone, Copy, Default)]
pub(super) struct Health {
    /// The bytes that the system has not taken yet.
    pub backlog_bytes: usize,
    /// Smoothed, from pings.
    pub round_trip: Option<Duration>,
    /// When the ping that has not been answered was sent.
    pub pinged_at: Option<Instant>,
}

impl WebSocket {
    pub(super) fn health(&self) -> Health {
        *self.health.lock()
    }

    /// Hands over what has arrived so far, and when. The last packet of all is a close.
    pub(super) fn receive(&mut self, mut deliver: impl FnMut(Packet, Instant)) {
        for _ in 0..self.incoming.len() {
            if let Ok((packet, arrived)) = self.incoming.try_recv() {
                deliver(packet, arrived);
            }
        }
    }

    /// Queues a packet without waiting.
    pub(super) fn send(&self, packet: Packet) {
        let message = encode(packet);
        self.health.lock().backlog_bytes += payload_bytes(&message);
        // If the task has ended, its close is waiting in `incoming`.
        let _ = self.outgoing.send(message);
    }
}

/// Answers an HTTP request for a WebSocket, and then carries that for as long as it lasts.
pub(crate) fn accept(
    upgrade: WebSocketUpgrade,
    from: Option<IpAddr>,
    slot: Slot,
    arrivals: WebArrivals,
) -> Response {
    upgrade
        .read_buffer_size(MESSAGE_BYTES)
        .max_frame_size(FIRST_MESSAGE_BYTES)
        .max_message_size(FIRST_MESSAGE_BYTES)
        .max_write_buffer_size(WRITE_BUFFER_BYTES)
        .on_upgrade(move |socket| carry(socket, from, slot, arrivals))
}

async fn carry(socket: Socket, from: Option<IpAddr>, slot: Slot, arrivals: WebArrivals) {
    let (deliver, incoming) = mpsc::channel(WAITING_MESSAGES);
    let (outgoing, to_send) = mpsc::unbounded_channel();
    let (in_use, let_go) = oneshot::channel();
    let health = Arc::<Mutex<Health>>::default();
    let can_stay = slot.become_stream().is_ok();
    let end =
        WebSocket { from, can_stay, incoming, outgoing, health: health.clone(), _in_use: in_use };
    if let Err(refused) = arrivals.try_send(end) {
        let goodbye = Goodbye::new(Farewell::Full, "the server is taking nobody just now");
        refused.into_inner().send(Packet::Close(goodbye));
    }
    let (sink, stream) = socket.split();
    let both_ways =
        async { tokio::join!(read(stream, deliver, &health), write(sink, to_send, &health)) };
    let deadline = async {
        let _ = let_go.await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        _ = both_ways => {}
        () = deadline => {}
        () = slot.evicted() => {}
    }
}

/// Reads to the very end, because closing a socket with bytes unread could lose its goodbye.
async fn read(
    mut stream: SplitStream<Socket>,
    deliver: mpsc::Sender<(Packet, Instant)>,
    health: &Mutex<Health>,
) {
    let mut pings = RateLimit::new(PINGS_PER_SECOND, PINGS_AT_ONCE);
    let mut last_ping = Instant::now();
    let mut longest = FIRST_MESSAGE_BYTES;
    let goodbye = loop {
        let packet = match stream.next().await {
            Some(Ok(Message::Binary(bytes))) if bytes.len() > longest => {
                malformed("length", &format!("{} is over the limit of {longest}", bytes.len()))
            }
            Some(Ok(Message::Binary(bytes))) => {
                longest = MESSAGE_BYTES;
                decode(&bytes)
            }
            Some(Ok(Message::Text(_))) => malformed("opcode", "it is text, and must be binary"),
            Some(Ok(message @ (Message::Ping(_) | Message::Pong(_)))) => {
                if matches!(message, Message::Pong(_)) {
                    health.lock().note_pong();
                }
                pings.refill(last_ping.elapsed(), true);
                last_ping = Instant::now();
                match pings.spend("pings") {
                    Ok(()) => continue,
                    Err(goodbye) => Packet::Close(goodbye),
                }
            }
            Some(Ok(Message::Close(frame))) => break goodbye_in(frame),
            Some(Err(error)) => break Goodbye::new(Farewell::Lost, error),
            None => break Goodbye::new(Farewell::Lost, "the connection broke"),
        };
        let _ = deliver.send((packet, Instant::now())).await;
    };
    let _ = deliver.send((Packet::Close(goodbye), Instant::now())).await;
    // The library sends its answer to a close frame on the next read.
    stream.next().await;
}

/// Writes until the step lets go of the connection, or the socket fails.
async fn write(
    mut sink: SplitSink<Socket, Message>,
    mut to_send: mpsc::UnboundedReceiver<Message>,
    health: &Mutex<Health>,
) -> Result<(), axum::Error> {
    let mut last_ping = Instant::now();
    while let Some(message) = to_send.recv().await {
        let bytes = payload_bytes(&message);
        let is_last = matches!(message, Message::Close(_));
        sink.feed(message).await?;
        health.lock().backlog_bytes -= bytes;
        if !is_last && last_ping.elapsed() >= PING_EVERY && health.lock().pinged_at.is_none() {
            last_ping = Instant::now();
            health.lock().pinged_at = Some(last_ping);
            sink.feed(Message::Ping(Bytes::new())).await?;
        }
        if to_send.is_empty() {
            sink.flush().await?;
        }
    }
    Ok(())
}

impl Health {
    fn note_pong(&mut self) {
        if let Some(sample) = self.pinged_at.take().map(|at| at.elapsed()) {
            self.round_trip = Some(self.round_trip.map_or(sample, |old| (old * 7 + sample) / 8));
        }
    }
}

fn payload_bytes(message: &Message) -> usize {
    if let Message::Binary(bytes) = message { bytes.len() } else { 0 }
}

fn encode(packet: Packet) -> Message {
    let (lane, bytes) = match packet {
        Packet::Control(bytes) => (CONTROL, bytes),
        Packet::Terrain(bytes) => (TERRAIN, bytes),
        Packet::Datagram(bytes) => (DATAGRAM, bytes),
        Packet::Close(Goodbye { why, text }) => {
            let reason = text[..text.floor_char_boundary(REASON_BYTES)].into();
            return Message::Close(Some(CloseFrame {
                code: FIRST_CLOSE_CODE + why as u16,
                reason,
            }));
        }
    };
    Message::Binary([&[lane], &*bytes].concat().into())
}

fn decode(message: &Bytes) -> Packet {
    match message.first() {
        Some(&CONTROL) => Packet::Control(message.slice(1..)),
        Some(&DATAGRAM) => Packet::Datagram(message.slice(1..)),
        Some(lane) => malformed("lane", &format!("it is {lane}, and a client's is 0 or 2")),
        None => malformed("lane", "the message is empty"),
    }
}

fn malformed(field: &str, why: &str) -> Packet {
    let error = DecodeError::in_field(format_args!("WebSocket.{field}"), 0, why);
    Packet::Close(Goodbye::new(Farewell::Malformed, error))
}

/// A browser that closes a tab gives a code of its own, which counts as quitting.
fn goodbye_in(frame: Option<CloseFrame>) -> Goodbye {
    let Some(CloseFrame { code, reason }) = frame else { return Goodbye::new(Farewell::Quit, "") };
    let ours = code.checked_sub(FIRST_CLOSE_CODE).and_then(|code| Farewell::from_repr(code.into()));
    Goodbye::new(ours.unwrap_or(Farewell::Quit), reason.as_str())
}
