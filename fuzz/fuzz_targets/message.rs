//! Any bytes on any lane, in either direction of a game that is being played.
//!
//! The input is a byte that picks the rules, then records: a lane, a length, and that many bytes.

#![no_main]

use secondwind_fuzz::Session;
use secondwind_protocol::{
    Column, Datagram, Hello, InputBatch, Message, Packet, RequestFrame,
    TerrainUpdate, codec,
};
use secondwind_sim::Action;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&choice, mut rest)) = data.split_first() else { return };
    let mut session = Session::new(choice);
    session.clients[0].1.act("behave squad".parse::<Action>().unwrap());
    session.step();

    while let [lane, len, tail @ ..] = rest {
        let bytes;
        (bytes, rest) = tail.split_at(tail.len().min(usize::from(*len)));
        decode_as_everything(bytes);

        let raw = || bytes.to_vec().into();
        let framed = || [&(bytes.len() as u32).to_le_bytes(), bytes].concat().into();
        let Session { server, clients: [(_, ana), (bo, _)] } = &mut session;
        match lane % 10 {
            0 => server.receive(*bo, Packet::Control(framed())),
            1 => server.receive(*bo, Packet::Control(raw())),
            2 => server.receive(*bo, Packet::Datagram(raw())),
            3 => {
                let stranger = server.connect(None);
                server.receive(stranger, Packet::Control(framed()));
            }
            4 => ana.receive(Packet::Control(framed())),
            5 => ana.receive(Packet::Control(raw())),
            6 => ana.receive(Packet::Terrain(framed())),
            7 => ana.receive(Packet::Terrain(raw())),
            8 => ana.receive(Packet::Datagram(raw())),
            _ => session.step(),
        }
    }
    session.step();
    session.step();
});

fn decode_as_everything(bytes: &[u8]) {
    let _ = Hello::decode(bytes);
    let _ = Column::decompress(bytes);
    let _ = Datagram::decode(bytes);
    let _ = codec::decode::<Column>(bytes);
    let _ = codec::decode::<RequestFrame>(bytes);
    let _ = codec::decode::<InputBatch>(bytes);
    let _ = codec::decode::<Message>(bytes);
    let _ = codec::decode::<TerrainUpdate>(bytes);
}
