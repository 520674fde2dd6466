//! A server and its clients in one thread, with every packet in the test's hands.

use crate::Pure;
use secondwind::{ConnId, Settings};
use secondwind_protocol::{EntityId, Event, Packet, TICK};
use secondwind_sim::{ActionError, Client, Identity, View};
use std::collections::{BTreeMap, VecDeque};

/// Unlike the test bed, it never waits for the network, and each player has a delay of their own.
pub struct Lockstep {
    /// The server.
    pub server: Pure,
    /// Everything that has happened.
    pub events: Vec<Event>,
    /// All that the server has recorded.
    pub recording: Vec<u8>,
    seats: BTreeMap<String, Seat>,
}

struct Seat {
    conn: ConnId,
    client: Client,
    /// What the server sent on each of the last few ticks, oldest first.
    in_flight: VecDeque<Vec<Packet>>,
    delay: usize,
    /// What the client has sent while it is held back, or `None` while it is not.
    held_back: Option<Vec<Packet>>,
}

impl Lockstep {
    /// The `flat` world with these settings, and these players in it.
    pub fn new(settings: &[&str], players: &[&str]) -> Self {
        Self::with(Pure::flat(settings), players)
    }

    /// A server with these settings, which records, and these players in it.
    pub fn with(mut settings: Settings, players: &[&str]) -> Self {
        settings.record = true;
        let server = Pure::new(settings);
        let mut game =
            Self { server, events: Vec::new(), recording: Vec::new(), seats: BTreeMap::new() };
        for name in players {
            game.join(&Identity::new(name, [0; 32]));
        }
        game
    }

    /// Logs in, and runs until the terrain has come.
    pub fn join(&mut self, identity: &Identity) {
        let (conn, client) = (self.server.connect(None), Client::new(identity, 0));
        let seat = Seat { conn, client, in_flight: VecDeque::new(), delay: 0, held_back: None };
        self.seats.insert(identity.name().to_owned(), seat);
        self.run(4);
    }

    /// Makes all that a player is sent come this many ticks late, and tells the server so.
    pub fn delay(&mut self, name: &str, ticks: u32) {
        let seat = self.seats.get_mut(name).unwrap();
        seat.delay = ticks as usize;
        self.server.set_round_trip(seat.conn, TICK * ticks);
    }

    /// Keeps back the datagrams that a player sends, or lets them all arrive.
    pub fn hold_inputs(&mut self, name: &str, hold: bool) {
        let seat = self.seats.get_mut(name).unwrap();
        for packet in
            std::mem::replace(&mut seat.held_back, hold.then(Vec::new)).unwrap_or_default()
        {
            self.server.receive(seat.conn, packet);
        }
    }

    /// Runs this many ticks.
    pub fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            for Seat { conn, client, held_back, .. } in self.seats.values_mut() {
                client.tick();
                for packet in client.transmit() {
                    match (&packet, &mut *held_back) {
                        (Packet::Datagram(_), Some(held_back)) => held_back.push(packet),
                        _ => self.server.receive(*conn, packet),
                    }
                }
            }
            let step = self.server.step();
            for (_, reply) in step.replies {
                reply.unwrap();
            }
            self.events.extend(step.events.into_iter().map(|stamped| stamped.event));
            self.recording.extend(step.recording);
            for seat in self.seats.values_mut() {
                let own = step.packets.iter().filter(|(to, _)| *to == seat.conn);
                seat.in_flight.push_back(own.map(|(_, packet)| packet.clone()).collect());
                let arrived = seat.in_flight.len().saturating_sub(seat.delay);
                for packet in seat.in_flight.drain(..arrived).flatten() {
                    seat.client.receive(packet);
                }
            }
        }
    }

    /// Gives these commands, and runs one tick.
    pub fn command(&mut self, lines: &[&str]) {
        for line in lines {
            self.server.submit(line);
        }
        self.run(1);
    }

    /// Begins an action, spelled as in a scenario, and runs one tick.
    pub fn act(&mut self, name: &str, action: &str) {
        self.client(name).act(action.parse().unwrap());
        self.run(1);
    }

    /// How a player's latest action to have ended did so.
    pub fn result(&mut self, name: &str) -> Option<Result<(), ActionError>> {
        self.client(name).take_finished().pop().map(|(_, result)| result)
    }

    /// A player's client.
    pub fn client(&mut self, name: &str) -> &mut Client {
        &mut self.seats.get_mut(name).unwrap().client
    }

    /// What a player knows.
    pub fn view(&self, name: &str) -> &View {
        self.seats[name].client.view()
    }

    /// A player's id.
    pub fn id(&self, name: &str) -> EntityId {
        self.view(name).me().unwrap().id
    }

    /// A number of the server's state.
    pub fn number(&self, path: &str) -> f64 {
        self.server.lookup(path).unwrap().as_f64().unwrap()
    }
}
