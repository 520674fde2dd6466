//! Any bytes on any lane, in either direction of a game that is being played.
//!
//! The input is a byte that picks the rules, then records: a lane, a length, and that many bytes.
//! The clients speak the latest version, and the host also has a player who speaks version 1.

#![no_main]

use secondwind_fuzz::Session;
use secondwind_protocol::{
    Column, Datagram, Hello, InputBatch, Inputs, Message, Packet, Request, RequestFrame, Snapshot,
    TerrainUpdate, Version, codec,
};
use secondwind_sim::Action;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, mut rest)) = data.split_first() else { return };
    let mut session = Session::new(choice);
    session.clients[0].1.act("behave squad".parse::<Action>().unwrap());
    let old = session.host.connect();
    let hello = Hello { version: Version::V1.number(), name: "old".into(), secret: [7; 32] };
    session.host.receive(old, Packet::Control(codec::frame(&hello).into()));
    session.step();

    while let [lane, len, tail @ ..] = rest {
        let bytes;
        (bytes, rest) = tail.split_at(tail.len().min(usize::from(*len)));
        decode_as_everything(bytes);

        let raw = || bytes.to_vec().into();
        let framed = || [&(bytes.len() as u32).to_le_bytes(), bytes].concat().into();
        let Session { host, clients: [(_, ana), (bo, _)] } = &mut session;
        match lane % 12 {
            0 => host.receive(*bo, Packet::Control(framed())),
            1 => host.receive(*bo, Packet::Control(raw())),
            2 => host.receive(*bo, Packet::Datagram(raw())),
            3 => {
                let stranger = host.connect();
                host.receive(stranger, Packet::Control(framed()));
            }
            4 => ana.receive(Packet::Control(framed())),
            5 => ana.receive(Packet::Control(raw())),
            6 => ana.receive(Packet::Terrain(framed())),
            7 => ana.receive(Packet::Terrain(raw())),
            8 => ana.receive(Packet::Datagram(raw())),
            9 => host.receive(old, Packet::Control(framed())),
            10 => host.receive(old, Packet::Datagram(raw())),
            _ => session.step(),
        }
    }
    session.step();
    session.step();
});

fn decode_as_everything(bytes: &[u8]) {
    for version in [Version::V1, Version::V2] {
        let _ = Hello::decode_for(version, bytes);
        let _ = version.decode::<Column>(bytes);
        let _ = Column::decompress_for(version, bytes);
    }
    let _ = Version::V2.decode::<RequestFrame>(bytes);
    let _ = Version::V2.decode::<InputBatch>(bytes);
    let _ = Version::V2.decode::<Message>(bytes);
    let _ = Version::V2.decode::<TerrainUpdate>(bytes);
    let _ = Datagram::decode(bytes);

    let _ = codec::decode::<Request>(bytes);
    let _ = codec::decode::<Inputs>(bytes);
    let _ = Message::decode(bytes);
    let _ = TerrainUpdate::decode(bytes);
    let _ = Snapshot::decode(bytes);
}
