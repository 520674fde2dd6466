//! What the fuzz targets share: a game to feed, and a mutation that finds overflows.

use secondwind::{ServerCore, Settings, World, WorldSource};
use secondwind_sim::{Client, Identity};
use std::sync::LazyLock;

/// A small world under each kind of rules, with someone to fight and something to use.
static WORLDS: LazyLock<[World; 3]> = LazyLock::new(|| {
    let content = r#"
        border = 16
        pads = []
        duel_room = [[8.5, 64, 8.5], [10.5, 64, 8.5]]
        spawns = [{ npc = "bear", at = [4.5, 64, 4.5], tag = "bruno" }]
        loadout = [{ item = "sword" }, { item = "bandage", count = 3 }, { item = "stone" }]
    "#;
    ["gravestone", "squad", "casualty"].map(|preset| {
        let flat = WorldSource::new("flat").overlay("fuzz", content);
        World::load(flat.set(&format!("rules.preset={preset}"))).unwrap()
    })
});

/// A server, and the clients of ana and bo, who have joined it.
pub struct Session {
    pub server: ServerCore,
    pub clients: [(secondwind::ConnId, Client); 2],
}

impl Session {
    /// `choice` picks the rules.
    pub fn new(choice: u8) -> Self {
        let world = WORLDS[usize::from(choice) % WORLDS.len()].clone();
        let mut server = ServerCore::new(Settings::new(world)).unwrap();
        let clients = ["ana", "bo"]
            .map(|name| (server.connect(None), Client::new(&Identity::new(name, [7; 32]), 0)));
        let mut session = Self { server, clients };
        while !session.clients.iter().all(|(_, client)| client.is_playing()) {
            session.step();
        }
        session
    }

    /// One step of the server and one tick of each client, over a perfect link.
    pub fn step(&mut self) {
        for (conn, client) in &mut self.clients {
            client.tick();
            client.transmit().into_iter().for_each(|packet| self.server.receive(*conn, packet));
        }
        for (to, packet) in self.server.step().packets {
            if let Some((_, client)) = self.clients.iter_mut().find(|(conn, _)| *conn == to) {
                client.receive(packet);
            }
        }
    }
}

/// The numbers at which arithmetic goes wrong.
const EDGES: &str = "0 1 -1 255 319 320 511 512 -513 65535 1000000 1999999 2147483647 \
    -2147483648 4294967294 4294967295 9007199254740991 9223372036854775807 \
    18446744073709551614 18446744073709551615 1e-300 1e9 -1e9 1e18 1.7e308 -1.7e308";

/// Half the time swaps one number in a text for an edge, which keeps the text well formed and so
/// gets past the parser. Otherwise mutates as libFuzzer would.
pub fn mutate_text(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let (text, seed) = (&data[..size], seed as usize);
    let numeric = |byte: &u8| byte.is_ascii_digit() || b".-".contains(byte);
    let begins = |&at: &usize| numeric(&text[at]) && b" :,[=".contains(&text[at - 1]);
    let starts: Vec<usize> = (1..size).filter(begins).collect();
    if seed.is_multiple_of(2) || starts.is_empty() {
        return libfuzzer_sys::fuzzer_mutate(data, size, max_size);
    }
    let edges: Vec<&str> = EDGES.split(' ').collect();
    let (edge, start) = (edges[seed / 2 % edges.len()], starts[seed / 64 % starts.len()]);
    let end = start + text[start..].iter().take_while(|byte| numeric(byte)).count();
    let changed = [&text[..start], edge.as_bytes(), &text[end..]].concat();
    let size = changed.len().min(max_size);
    data[..size].copy_from_slice(&changed[..size]);
    size
}
