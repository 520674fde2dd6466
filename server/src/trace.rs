//! The lines of a trace: one player's packets, decoded, as JSON.
//!
//! No line holds bytes that could not be decoded, since a confused client may put its secret anywhere.

use secondwind_protocol::codec::{self, DecodeError, Frames};
use secondwind_protocol::limits::SERVER_FRAME_BYTES;
use secondwind_protocol::{
    Datagram, Goodbye, Hello, InputBatch, Message, Packet, Profile, RequestFrame, TerrainUpdate,
};
use serde::Serialize;
use serde_json::{Value, json};

const LEFT_OUT: &str = "(left out)";

/// The first frame of a connection.
pub fn hello(Hello { version, name, .. }: &Hello, profile: &Profile) -> Value {
    let mut profile = profile.clone();
    profile.ticket = profile.ticket.map(|_| LEFT_OUT.into());
    let hello = json!({ "version": version, "name": name, "secret": LEFT_OUT, "profile": profile });
    json!({ "from": "client", "lane": "control", "hello": hello })
}

/// Any later frame from the client, and the number that the server gives it.
pub fn request(number: u32, frame: &[u8]) -> Value {
    let decoded = codec::decode::<RequestFrame>(frame);
    let mut line = line("client", "control", frame.len(), "request", decoded);
    line["number"] = number.into();
    line
}

/// A datagram from the client.
pub fn inputs(datagram: &[u8]) -> Value {
    line("client", "datagram", datagram.len(), "inputs", InputBatch::decode(datagram).map(Some))
}

/// Inputs that the server will never apply.
pub fn dropped(first: u32, last: u32, why: &str) -> Value {
    json!({ "dropped": { "first": first, "last": last, "why": why } })
}

/// The end of a connection.
pub fn close(is_from_client: bool, goodbye: &Goodbye) -> Value {
    let from = if is_from_client { "client" } else { "server" };
    json!({ "from": from, "close": { "why": goodbye.why.to_string(), "text": goodbye.text } })
}

/// A line for each frame or datagram in a packet from the server.
pub fn sent(packet: &Packet) -> Vec<Value> {
    match packet {
        Packet::Control(bytes) => each_frame(bytes, |frame| {
            line("server", "control", frame.len(), "message", codec::decode::<Message>(frame))
        }),
        Packet::Terrain(bytes) => each_frame(bytes, |frame| {
            let update = codec::decode(frame).map(|update| match update {
                // A column's blocks would be most of the file.
                Some(TerrainUpdate::Column(at, _)) => Some(json!({ "Column": at })),
                other => other.map(|update| json!(update)),
            });
            line("server", "terrain", frame.len(), "update", update)
        }),
        Packet::Datagram(bytes) => {
            let (key, value) = match Datagram::decode(bytes) {
                Ok(Some(Datagram::Snapshot(head, entities))) => {
                    let mut snapshot = json!(head);
                    snapshot["entities"] = json!(entities);
                    ("snapshot", Ok(Some(snapshot)))
                }
                Ok(Some(Datagram::Cues(cues))) => ("cues", Ok(Some(json!(cues)))),
                Ok(Some(Datagram::Teammates(mates))) => ("teammates", Ok(Some(json!(mates)))),
                other => ("datagram", other.map(|_| None)),
            };
            vec![line("server", "datagram", bytes.len(), key, value)]
        }
        Packet::Close(goodbye) => vec![close(false, goodbye)],
    }
}

fn each_frame(bytes: &[u8], describe: impl Fn(&[u8]) -> Value) -> Vec<Value> {
    let mut frames = Frames::new(SERVER_FRAME_BYTES);
    frames.push(bytes);
    std::iter::from_fn(|| frames.pop().ok()?).map(|frame| describe(&frame)).collect()
}

fn line(
    from: &str,
    lane: &str,
    bytes: usize,
    key: &str,
    decoded: Result<Option<impl Serialize>, DecodeError>,
) -> Value {
    let mut line = json!({ "from": from, "lane": lane, "bytes": bytes });
    match decoded {
        Ok(Some(value)) => line[key] = json!(value),
        Ok(None) => line["unknown"] = key.into(),
        Err(error) => line["malformed"] = error.to_string().into(),
    }
    line
}
